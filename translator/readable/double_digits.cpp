#include "translator/readable/double_digits.h"

#include <fmt/core.h>
#include <spirv/unified1/GLSL.std.450.h>

#include <algorithm>
#include <array>
#include <bit>

#include "translator/format/digits.h"
#include "translator/readable/value_text.h"

// Both kinds of digits come from a binary fraction of several words, the least significant first.
// Multiplying it by a power of ten carries the next digits out at the top.

namespace clprintf2vk {
namespace {

using spirv::CodeValue;
using spirv::Id;
using spv::Op;

constexpr uint32_t kHalf = 0x80000000;

/// The bits that this many decimal digits take, rounded up.
uint32_t BitsOfDigits(uint32_t digits) { return (digits * 3322 + 999) / 1000; }

/// Adds a word to a pair whose sum cannot overflow.
void Accumulate(CodeValue::Wide& pair, CodeValue addend) {
  pair.low = pair.low + addend;
  pair.high = pair.high + (pair.low < addend).Resize(32);
}

CodeWords Multiply(const CodeWords& left, const CodeWords& right) {
  CodeWords product;
  for (size_t j = 0; j < right.size(); ++j) {
    CodeValue carry;
    for (size_t i = 0; i < left.size(); ++i) {
      CodeValue::Wide part = left[i].MultiplyWide(right[j]);
      if (i > 0) Accumulate(part, carry);
      if (j > 0) Accumulate(part, product[i + j]);
      product.resize(std::max(product.size(), i + j + 1));
      product[i + j] = part.low;
      carry = part.high;
    }
    product.push_back(carry);
  }
  return product;
}

/// Multiplies a fraction, and takes the whole part off it.
CodeValue TakeWholePart(CodeWords& fraction, CodeValue factor) {
  fraction = Multiply(fraction, {factor});
  const CodeValue whole = fraction.back();
  fraction.pop_back();
  return whole;
}

/// The high word of (high:low) << count, for a count below 32.
CodeValue ShiftLeftInto(CodeValue high, CodeValue low, CodeValue count) {
  const CodeValue carried = low >> 1 >> (count.Like(31) - count);
  return high << count | carried;
}

/// Appends `count` more digits of the fraction, and rounds to the last of them, a tie to even. Only
/// the top `known_bits` of what remains tell a tie. Returns whether it rounded up.
CodeValue AppendRounded(std::vector<DigitGroup>& groups, CodeWords fraction, uint32_t count,
                        uint32_t known_bits) {
  while (count > 0) {
    const uint32_t digits = std::min(count, kGroupDigits);
    groups.push_back({TakeWholePart(fraction, fraction[0].Like(kPowersOfTen[digits])), digits});
    count -= digits;
  }
  CodeValue beyond_half = groups.back().value & 1;
  beyond_half = beyond_half | fraction.back() << 1;
  for (uint32_t i = 1; i < fraction.size() && 32 * i < known_bits; ++i) {
    const CodeValue word = fraction[fraction.size() - 1 - i];
    beyond_half = beyond_half | (known_bits < 32 * (i + 1) ? word >> (32 - known_bits % 32) : word);
  }
  const CodeValue is_past_half = beyond_half.IsNonZero();
  const CodeValue rounds_up = (fraction.back() >= kHalf) & is_past_half;

  CodeValue carries = rounds_up;
  for (size_t i = groups.size(); i-- > 0;) {
    CodeValue& value = groups[i].value;
    value = value + carries.Resize(32);
    if (i == 0) break;
    carries = value.Equals(kPowersOfTen[groups[i].digits]);
    value = carries.Select(0, value);
  }
  return rounds_up;
}

/// Row `index` of a table of constants. A private array would be filled anew by each invocation.
CodeWords LookUp(std::span<const spirv::Words> table, CodeValue index) {
  std::vector<CodeWords> rows;
  for (const spirv::Words& constants : table) {
    CodeWords& row = rows.emplace_back();
    for (const uint32_t constant : constants) row.push_back(index.Like(constant));
  }
  for (uint32_t step = 1; step < rows.size(); step *= 2) {
    const CodeValue is_set = (index & step).IsNonZero();
    for (size_t i = 0; i + step < rows.size(); i += size_t{2} * step) {
      for (size_t j = 0; j < rows[i].size(); ++j) {
        rows[i][j] = is_set.Select(rows[i + step][j], rows[i][j]);
      }
    }
  }
  return rows[0];
}

/// The leading `size` words of 5^power from its highest bit, plus `excess` in the last place.
spirv::Words LeadingWordsOfFive(int32_t power, size_t size, uint32_t excess) {
  // Two spare words, and the top bits of a third, keep the truncations out of the result.
  spirv::Words words(size + 3);
  words.back() = 1;
  const auto scale = [&](uint64_t factor) {
    uint64_t carry = 0;
    for (uint32_t& word : words) word = carry = word * factor + (carry >> 32);
  };
  for (int32_t i = 0; i < std::abs(power); ++i) {
    scale(power > 0 ? 5 : 8);
    const uint64_t divisor = power > 0 ? 4 : 5;
    // Each step takes the top word from 1 to at most 2, which one more halving undoes.
    for (const uint64_t by : {divisor, uint64_t{2}}) {
      if (by == 2 && words.back() < 2) break;
      uint64_t rest = 0;
      for (size_t j = words.size(); j-- > 0;) {
        rest = rest % by << 32 | words[j];
        words[j] = rest / by;
      }
    }
  }
  scale(kHalf);
  words.erase(words.begin(), words.begin() + 3);
  uint64_t carry = excess;
  for (uint32_t& word : words) {
    carry += word;
    word = carry;
    carry >>= 32;
  }
  return words;
}

/// The powers of ten that scale a double are 10^(kLowestScale + kScaleStep * row + column).
constexpr int32_t kScaleStep = 14;
constexpr int32_t kLowestScale = -22 * kScaleStep;
constexpr int32_t kScaleRows = 46;

CodeValue FloorOfLog2OfFiveTo(CodeValue power) { return (power * 1217359).ShiftRightSigned(19); }

/// Finds n such that the magnitude over 10^n lies from 0.1 to 2. Returns a quarter of that as a
/// fraction of `size` + 1 words, then n. It is never too small, and too large by less than one part
/// in 2^(32 * size - 3).
CodeWords ScaleToUnit(const DoubleFields& value, uint32_t size) {
  const NormalDouble normal = NormalDouble::Normalize(value);
  const CodeValue power = (normal.exponent * 78913).ShiftRightSigned(18) + 1;  // log10(2) * 2^18
  const CodeValue index = power.Like(-kLowestScale) - power;
  const CodeValue row = (index * 4682) >> 16;  // Divides by kScaleStep.
  const CodeValue row_start = row * kScaleStep;
  const CodeValue column = index - row_start;

  std::vector<spirv::Words> columns(kScaleStep);
  for (int32_t i = 0; i < kScaleStep; ++i) {
    const auto exact = static_cast<uint32_t>(kPowersOfFive[i]);
    columns[i] = {exact << std::countl_zero(exact)};
  }
  std::vector<spirv::Words> rows(kScaleRows);
  for (int32_t i = 0; i < kScaleRows; ++i) {
    rows[i] = LeadingWordsOfFive(kLowestScale + kScaleStep * i, size, 2);
  }

  // The powers of two in the three factors come to between -5 and -1. The significand has room for
  // a shift that leaves the product's point on a word boundary.
  CodeValue shift = normal.exponent - power + 12;
  shift = shift + FloorOfLog2OfFiveTo(column);
  shift = shift + FloorOfLog2OfFiveTo(row_start - static_cast<uint32_t>(-kLowestScale));
  CodeWords product{normal.low << shift, ShiftLeftInto(normal.high, normal.low, shift)};
  product = Multiply(product, LookUp(columns, column));
  product = Multiply(product, LookUp(rows, row));
  product.erase(product.begin(), product.begin() + 2);
  product.push_back(power);
  return product;
}

}  // namespace

DoubleFields::DoubleFields(CodeValue low_word, CodeValue high_word)
    : low(low_word),
      high(high_word),
      is_negative(high >= kHalf),
      biased_exponent(high >> 20 & 0x7FF),
      high_fraction(high & 0xFFFFF),
      is_finite(biased_exponent < 0x7FF),
      is_zero((high << 1 | low).Equals(0)) {}

NormalDouble NormalDouble::AssumeNormal(const DoubleFields& value) {
  return {value.low, value.high_fraction | 1 << 20, value.biased_exponent - DoubleFields::kBias};
}

NormalDouble NormalDouble::Normalize(const DoubleFields& value) {
  spirv::Code& code = *value.low.code;
  auto [low, high, exponent] = AssumeNormal(value);
  const CodeValue is_subnormal = value.biased_exponent.Equals(0);
  high = is_subnormal.Select(value.high_fraction, high);
  const CodeValue is_short = high.Equals(0);
  const CodeValue highest = is_short.Select(low, high);
  const Id set = code.module().Import("GLSL.std.450");
  const CodeValue top{&code, code.Uint(Op::OpExtInst, {set, GLSLstd450FindUMsb, highest.id})};
  const CodeValue shift = is_short.Select(52, 20) - top;
  exponent = exponent - shift;
  exponent = exponent + is_subnormal.Resize(32);

  const CodeValue is_far = shift >= 32;
  const CodeValue near = shift & 31;
  const CodeValue moved_low = low << near;
  return {is_far.Select(0, moved_low), is_far.Select(moved_low, ShiftLeftInto(high, low, near)),
          exponent};
}

FixedDigits::FixedDigits(const DoubleFields& value, uint32_t precision)
    : in_range(value.biased_exponent < DoubleFields::kBias + kFixedRangeBits) {
  // An eighth of the magnitude becomes two whole words and a fraction. That is long enough to lose
  // bits only of values that round to zero, as subnormals do.
  const uint32_t size = (57 + BitsOfDigits(precision) + 31) / 32;
  const CodeValue low = value.low << 11;
  const CodeValue top = value.high << 11 | kHalf;
  const CodeValue high = value.low >> 21 | top;
  const CodeValue biased = in_range.Select(value.biased_exponent, 0);
  const CodeValue shift = biased.Like(DoubleFields::kBias + 63 + 3) - biased;
  const CodeValue right = shift & 31;
  const CodeValue left = right.Like(31) - right;
  const CodeValue carried = high << 1 << left;
  const std::array moved{high >> right, low >> right | carried, low << 1 << left};
  const CodeValue skipped = shift >> 5;
  CodeWords fraction(size + 2, high.Like(0));
  for (uint32_t first = 0; first < fraction.size(); ++first) {
    const CodeValue starts_here = skipped.Equals(first);
    for (uint32_t i = 0; i < moved.size() && first + i < fraction.size(); ++i) {
      CodeValue& word = fraction[fraction.size() - 1 - first - i];
      word = starts_here.Select(moved[i], word);
    }
  }
  CodeValue::Wide upper{fraction[size], fraction[size + 1]};
  fraction.resize(size);
  const CodeValue eights = DivideWide(upper, kPowersOfTen[kGroupDigits + 1] / 8);

  // The first group starts as the magnitude modulo 40, and gives up its tens after the rounding.
  const uint32_t digits = std::min(precision, kFirstFractionDigits);
  const uint64_t unit = kPowersOfTen[digits];
  const CodeValue forties = eights / 5;
  const CodeValue start = (eights - forties * 5) * (8 * unit);
  groups = {{start + TakeWholePart(fraction, start.Like(8 * unit)), digits + 1}};
  AppendRounded(groups, fraction, precision - digits, 32 * size);
  const CodeValue more_tens = groups[0].value / (10 * unit);
  groups[0].value = groups[0].value - more_tens * (10 * unit);
  const CodeValue tens = (forties << 2) + more_tens;
  const CodeValue carries = tens.Equals(kPowersOfTen[kGroupDigits]);
  middle = carries.Select(0, tens);
  highest = upper.low + carries.Resize(32);
}

SignificantDigits::SignificantDigits(const DoubleFields& value, uint32_t count,
                                     SharedFunctions& functions) {
  // The scaling is not exact, so what follows the last digit is known to this many bits at least.
  // Solving for the significand at each exponent and count finds no double that comes that
  // close to a tie without being one.
  constexpr uint32_t kKnownBits = 72;
  const uint32_t size = (kKnownBits + BitsOfDigits(count) + 3 + 31) / 32;
  CodeWords fraction = functions.Call(
      fmt::format("scale {}", size), std::array{value.low, value.high},
      [&](const CodeWords& words) { return ScaleToUnit({words[0], words[1]}, size); });
  exponent = fraction.back();
  fraction.pop_back();

  const CodeValue is_below_one = fraction.back() < kHalf / 2;
  const CodeValue has_digits = value.is_finite & !value.is_zero;
  const uint32_t digits = std::min(count, kGroupDigits);
  const uint32_t lowest = kPowersOfTen[digits - 1];
  const CodeValue factor = has_digits.Select(is_below_one.Select(40 * lowest, 4 * lowest), 0);
  groups = {{TakeWholePart(fraction, factor), digits}};
  rounded_up = AppendRounded(groups, fraction, count - digits, kKnownBits);

  overflowed = groups[0].value.Equals(10 * lowest);
  groups[0].value = overflowed.Select(lowest, groups[0].value);
  exponent = exponent - is_below_one.Resize(32);
  exponent = has_digits.Select(exponent + overflowed.Resize(32), 0);
}

}  // namespace clprintf2vk
