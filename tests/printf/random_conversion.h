#pragma once

#include <bit>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <random>
#include <string>
#include <string_view>
#include <vector>

#include "clprintf2vk/reflection.h"

// Random printf conversions, each with the text that the C library gives for it.

namespace clprintf2vk {

template <typename... Args>
std::string CPrintf(const std::string& format, Args... args) {
  std::string text(std::snprintf(nullptr, 0, format.c_str(), args..., 0), '\0');
  std::snprintf(text.data(), text.size() + 1, format.c_str(), args..., 0);
  return text;
}

inline double HalfValue(uint64_t bits) {
  const int exponent = static_cast<int>(bits >> 10 & 31);
  const int fraction = static_cast<int>(bits & 1023);
  const double magnitude = exponent == 31  ? (fraction != 0 ? NAN : INFINITY)
                           : exponent == 0 ? std::ldexp(fraction, -24)
                                           : std::ldexp(1024 + fraction, exponent - 25);
  return std::copysign(magnitude, (bits & 0x8000) != 0 ? -1.0 : 1.0);
}

struct RandomConversion {
  std::string format;
  PrintOperand operand;
  std::vector<uint64_t> values;  ///< Each component's bits.
  std::string expected;

  /// The operand as a record holds it.
  void AppendWords(std::vector<uint32_t>& words) const {
    for (const uint64_t value : values) {
      words.push_back(static_cast<uint32_t>(value));
      if (operand.bits > 32) words.push_back(static_cast<uint32_t>(value >> 32));
    }
  }
};

class ConversionGenerator {
 public:
  explicit ConversionGenerator(uint64_t seed) : random_(seed) {}

  uint32_t Below(size_t limit) { return static_cast<uint32_t>(random_() % limit); }
  bool OneIn(uint32_t count) { return Below(count) == 0; }

  /// A valid conversion of an integer or a float, or of a vector of them.
  RandomConversion Next() {
    RandomConversion result;
    PrintOperand& operand = result.operand;
    const bool is_float = OneIn(2);
    const char letter = is_float ? "fFeEgGaAfeg"[Below(11)] : "diouxX"[Below(6)];
    operand.kind = is_float ? PrintOperand::Kind::kFloat : PrintOperand::Kind::kInteger;
    operand.bits = is_float ? 16 << Below(3) : 8 << Below(4);
    operand.components = OneIn(6) ? std::array{2, 3, 4, 8, 16}[Below(5)] : 1;

    const std::string prefix = NextPrefix();
    std::string length = std::array{"hh", "h", "hl", "l"}[std::countr_zero(operand.bits) - 3];
    if (operand.components == 1 && is_float) length = OneIn(8) ? "l" : "";
    if (operand.components == 1 && !is_float && operand.bits >= 32) {
      length = operand.bits == 64 ? std::array{"l", "ll", "z", "t", "j"}[Below(5)]
                                  : std::array{"", "", "", "h", "hh"}[Below(5)];
    }
    const std::string size = operand.components > 1 ? "v" + std::to_string(operand.components) : "";
    result.format = prefix + size + length + letter;

    const std::string c_format = prefix + (is_float || length == "hl" ? "" : length) + letter;
    for (uint32_t i = 0; i < operand.components; ++i) {
      const uint64_t bits = is_float ? NextFloat(operand.bits) : NextInteger(operand.bits);
      result.values.push_back(bits);
      if (i > 0) result.expected += ',';
      result.expected += is_float             ? CPrintf(c_format, ValueOf(bits, operand.bits))
                         : operand.bits == 64 ? CPrintf(c_format, bits)
                                              : CPrintf(c_format, static_cast<uint32_t>(bits));
    }
    return result;
  }

  /// `%`, flags, width and precision.
  std::string NextPrefix() {
    std::string prefix = "%";
    while (OneIn(3)) prefix += "-+ #0"[Below(5)];
    if (OneIn(3)) prefix += std::to_string(1 + Below(30));
    if (OneIn(2)) prefix += OneIn(10) ? "." : "." + std::to_string(Below(OneIn(20) ? 400 : 22));
    return prefix;
  }

  uint64_t NextInteger(uint32_t bits) {
    uint64_t value = random_();
    if (!OneIn(3)) value >>= Below(64);
    if (OneIn(4)) {
      value = 1;
      const uint64_t base = OneIn(2) ? 10 : 2;
      for (uint32_t i = Below(base == 10 ? 20 : 64); i > 0; --i) value *= base;
      value -= Below(2);
    }
    return (OneIn(3) ? 0 - value : value) & ~uint64_t{0} >> (64 - bits);
  }

  /// Favours what rounding gets wrong: ties, their neighbours, and values just below a power of
  /// ten.
  uint64_t NextFloat(uint32_t bits) {
    if (bits == 16 || OneIn(5)) return random_() >> (64 - bits);
    double value = 0;
    const double power = std::pow(10.0, static_cast<int>(Below(45)) - 22);
    switch (Below(6)) {
      case 0:
        value = std::array<double, 7>{0, INFINITY, NAN, 5e-324, 1e-45, 1.797e308, 1}[Below(7)];
        break;
      case 1: value = Below(100000) / 1024.0; break;
      case 2: value = (Below(2000) + 0.5) * power; break;
      case 3: value = power * (1 - 0.5 * std::pow(0.1, Below(17))); break;
      case 4: value = power; break;
      default: value = power * std::ldexp(static_cast<double>(random_()), -64); break;
    }
    if (OneIn(3)) value = -value;
    const uint64_t encoded = bits == 64 ? std::bit_cast<uint64_t>(value)
                                        : std::bit_cast<uint32_t>(static_cast<float>(value));
    return OneIn(4) ? encoded ^ 1 : encoded;
  }

  static double ValueOf(uint64_t bits, uint32_t width) {
    if (width == 16) return HalfValue(bits);
    return width == 32 ? std::bit_cast<float>(static_cast<uint32_t>(bits))
                       : std::bit_cast<double>(bits);
  }

 private:
  std::mt19937_64 random_;
};

}  // namespace clprintf2vk
