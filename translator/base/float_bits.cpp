#include "clprintf2vk/float_bits.h"

#include <bit>
#include <cmath>

namespace clprintf2vk {
namespace {

constexpr uint64_t kHalfSign = 0x8000;
constexpr uint64_t kHalfInfinity = 0x7C00;
constexpr uint64_t kHalfNan = 0x7E00;

double HalfValue(uint64_t bits) {
  const uint64_t exponent = bits >> 10 & 31;
  const uint64_t fraction = bits & 1023;
  const uint64_t wide_exponent = exponent == 31 ? 2047 : exponent - 15 + 1023;
  const double magnitude = exponent == 0
                               ? static_cast<double>(fraction) * 0x1p-24
                               : std::bit_cast<double>(wide_exponent << 52 | fraction << 42);
  return (bits & kHalfSign) != 0 ? -magnitude : magnitude;
}

uint64_t HalfBits(double value) {
  const uint64_t sign = std::signbit(value) ? kHalfSign : 0;
  if (std::isnan(value)) return sign | kHalfNan;
  const double magnitude = std::fabs(value);
  if (magnitude >= 0x1p16) return sign | kHalfInfinity;
  // The significand's leading one, and any carry out of it, add themselves to the exponent.
  const int exponent = magnitude < 0x1p-14 ? -14 : std::ilogb(magnitude);
  return sign | (((exponent + 14) << 10) + std::lrint(std::ldexp(magnitude, 10 - exponent)));
}

}  // namespace

double FloatValue(uint64_t bits, uint32_t width) {
  if (width == 64) return std::bit_cast<double>(bits);
  if (width == 32) return std::bit_cast<float>(static_cast<uint32_t>(bits));
  return HalfValue(bits);
}

uint64_t FloatBits(double value, uint32_t width) {
  if (width == 64) return std::bit_cast<uint64_t>(value);
  if (width == 32) return std::bit_cast<uint32_t>(static_cast<float>(value));
  return HalfBits(value);
}

}  // namespace clprintf2vk
