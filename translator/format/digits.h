#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>

// Decimal digits, made eight at a time in one register. Each writer returns the end of its text,
// and may store up to seven bytes past it.

namespace clprintf2vk {

static_assert(std::endian::native == std::endian::little);

template <size_t kCount>
constexpr std::array<uint64_t, kCount> PowersOf(uint64_t base) {
  std::array<uint64_t, kCount> powers{1};
  for (size_t i = 1; i < kCount; ++i) powers[i] = powers[i - 1] * base;
  return powers;
}

inline constexpr auto kPowersOfTen = PowersOf<20>(10);
inline constexpr auto kPowersOfFive = PowersOf<28>(5);
inline constexpr const char* kHexDigits = "0123456789abcdef";

namespace digits {

inline constexpr uint64_t kGroup = 100'000'000;

/// For each number below 10,000, one digit's value in each byte, the most significant first.
inline constexpr auto kFourDigits = [] {
  std::array<uint32_t, 10000> table{};
  for (uint32_t i = 0; i < table.size(); ++i) {
    table[i] = i / 1000 | i / 100 % 10 << 8 | i / 10 % 10 << 16 | i % 10 << 24;
  }
  return table;
}();

/// Likewise for eight digits.
inline uint64_t Spread(uint32_t group) {
  return kFourDigits[group / 10000] | uint64_t{kFourDigits[group % 10000]} << 32;
}

/// Writes the last `count` of eight digits, at least one.
inline char* Store(char* out, uint64_t spread, size_t count) {
  const uint64_t text = (spread | 0x3030303030303030) >> (64 - 8 * count);
  std::memcpy(out, &text, sizeof text);
  return out + count;
}

/// It branches on the length, which a flood's lines mostly share. The processor then goes on to the
/// next value at once, where a computed length would keep it waiting.
inline char* StoreWithoutZeros(char* out, uint64_t group) {
  for (size_t count = 1; count < 8; ++count) {
    if (group < kPowersOfTen[count]) return Store(out, Spread(group), count);
  }
  return Store(out, Spread(group), 8);
}

}  // namespace digits

inline char* WriteDecimal(char* out, uint64_t value) {
  using namespace digits;
  if (value < kGroup) return StoreWithoutZeros(out, value);
  const uint64_t high = value / kGroup;
  out = high < kGroup ? StoreWithoutZeros(out, high)
                      : Store(StoreWithoutZeros(out, high / kGroup), Spread(high % kGroup), 8);
  return Store(out, Spread(value % kGroup), 8);
}

/// Writes a value below 10^count with leading zeros, for a count from 1 to 20.
inline char* WriteDigits(char* out, uint64_t value, size_t count) {
  using namespace digits;
  if (count <= 8) return Store(out, Spread(value), count);
  const uint64_t high = value / kGroup;
  out = count <= 16
            ? Store(out, Spread(high), count - 8)
            : Store(Store(out, Spread(high / kGroup), count - 16), Spread(high % kGroup), 8);
  return Store(out, Spread(value % kGroup), 8);
}

inline char* WriteHexByte(char* out, uint8_t byte) {
  out[0] = kHexDigits[byte >> 4];
  out[1] = kHexDigits[byte & 15];
  return out + 2;
}

}  // namespace clprintf2vk
