#include "tests/maths/numbers.h"

#include <algorithm>
#include <cmath>

namespace clprintf2vk::maths {

Exact RoundToInteger(Exact value, Rounding rounding) {
  switch (rounding) {
    case Rounding::kNearestEven: return std::rint(value);
    case Rounding::kTowardZero: return std::trunc(value);
    case Rounding::kTowardPositive: return std::ceil(value);
    case Rounding::kTowardNegative: return std::floor(value);
  }
  return kNan;
}

Exact FloatFormat::Decode(Bits bits) const {
  const Bits binade = Bits{1} << (precision - 1);
  const int field = static_cast<int>((bits & Mask(width - 1)) / binade);
  const Bits fraction = bits % binade;
  Exact magnitude = fraction == 0 ? kInfinity : kNan;
  if (field <= 2 * max_exponent) {
    magnitude = std::ldexp(static_cast<Exact>(field == 0 ? fraction : binade + fraction),
                           std::max(field, 1) - max_exponent - (precision - 1));
  }
  return SignExtend(bits, width) < 0 ? -magnitude : magnitude;
}

Bits FloatFormat::Encode(Exact value, Rounding rounding) const {
  const Bits binade = Bits{1} << (precision - 1);
  const Bits infinity = (2 * max_exponent + 1) * binade;
  const Bits sign = std::signbit(value) ? Bits{1} << (width - 1) : 0;
  if (std::isnan(value)) return infinity + binade / 2;
  if (std::isinf(value)) return sign | infinity;

  // Anything beyond the last binade rounds as a number just below its end does.
  const Exact limit = Largest() + Ulp(Largest()) * 0.75L;
  value = std::clamp(value, -limit, limit);
  const Exact ulp = Ulp(value);
  const auto steps = static_cast<Bits>(std::abs(RoundToInteger(value / ulp, rounding)));
  return sign | (std::ilogb(ulp / Ulp(0)) * binade + steps);
}

Exact FloatFormat::Ulp(Exact value) const {
  const int exponent = std::clamp(std::ilogb(value), 1 - max_exponent, max_exponent);
  return std::ldexp(1.0L, exponent - (precision - 1));
}

Exact FloatFormat::SmallestNormal() const { return std::ldexp(1.0L, 1 - max_exponent); }

Exact FloatFormat::Largest() const { return std::ldexp(2.0L, max_exponent) - Ulp(kInfinity); }

bool FloatFormat::IsSubnormal(Exact value) const {
  return value != 0 && std::abs(value) < SmallestNormal();
}

bool FloatFormat::Same(Bits a, Bits b) const {
  return a == b || (std::isnan(Decode(a)) && std::isnan(Decode(b)));
}

Column FloatFormat::SpecialValues() const {
  const Exact all_integers = 1 / Ulp(1);
  Column values;
  for (const Exact value : {0.0L,
                            Ulp(0),
                            SmallestNormal() - Ulp(0),
                            SmallestNormal(),
                            0.25L,
                            0.5L - Ulp(0.25L),
                            0.5L,
                            1 - Ulp(0.5L),
                            1.0L,
                            1 + Ulp(1),
                            1.5L,
                            2.0L,
                            2.5L,
                            3.0L,
                            10.0L,
                            all_integers - 0.5L,
                            all_integers + 1,
                            2 * all_integers,
                            Largest(),
                            kInfinity}) {
    values.push_back(Encode(value));
    values.push_back(Encode(-value));
  }
  values.push_back(Encode(kNan));
  values.push_back(Mask(width));
  return values;
}

Column SpecialIntegers(int width) {
  Column values;
  for (const Bits centre : {Bits{0}, Bits{1} << (width - 1), Bits{1} << (width / 2)}) {
    for (int step = -2; step <= 2; ++step) values.push_back((centre + step) & Mask(width));
  }
  return values;
}

Bits RandomInteger(int width, Random& random) {
  Bits bits = random() & Mask(width);
  if (random() % 2 == 0) bits >>= random() % width;
  if (random() % 4 == 0) bits &= ~Bits{0} << random() % width;
  if (random() % 4 == 0) bits += random() % 3 - 1;
  return (random() % 2 == 0 ? bits : -bits) & Mask(width);
}

Exact Uniform(Exact low, Exact high, Random& random) {
  return low + (high - low) * static_cast<Exact>(random()) * 0x1p-64L;
}

Column ConversionSamples(const FloatFormat& from, const FloatFormat& to) {
  Column samples = from.SpecialValues();
  const auto add_around = [&](Exact value) {
    for (const Exact fraction : {-0.5L, 0.0L, 0.5L}) {
      const Bits bits = from.Encode(value + fraction * to.Ulp(value));
      for (const int step : {-1, 0, 1}) samples.push_back((bits + step) & Mask(from.width));
    }
  };
  for (const Bits bits : to.SpecialValues()) add_around(to.Decode(bits));
  Random random(from.width);
  for (int i = 0; i < 1000; ++i) add_around(to.Decode(RandomInteger(to.width, random)));
  while (samples.size() < 250 * size_t{48}) samples.push_back(random() & Mask(from.width));
  return samples;
}

std::vector<Column> Combinations(const std::vector<Column>& lists) {
  size_t rows = 1;
  for (const Column& list : lists) rows *= list.size();
  std::vector<Column> columns;
  size_t period = 1;
  for (const Column& list : lists) {
    Column& column = columns.emplace_back();
    for (size_t row = 0; row < rows; ++row) column.push_back(list[row / period % list.size()]);
    period *= list.size();
  }
  return columns;
}

}  // namespace clprintf2vk::maths
