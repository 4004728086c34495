// Rounding on bits, which is exact whatever the device does with subnormals.

#define kToNearestEven 0u
#define kTowardZero 1u
#define kTowardPositive 2u
#define kTowardNegative 3u
#define RoundsAway(mode, negative) ((mode) == Select(negative, kTowardNegative, kTowardPositive))

// Adding this rounds a small number to an integer, which the sum's low bits then hold.
#define kRounder (1.5 * real(kImplicitBit))
#define RoundedInteger(sum) int(ToBits(sum) - ToBits(kRounder))

// magnitude / 2^count as an integer, for a count below the width.
word ShiftAndRound(const word magnitude, const int count, const bool negative, const uint mode) {
  word mask = (word(1) << count) - word(1);
  word kept = magnitude >> count;
  word directed = Select(RoundsAway(mode, negative), mask, word(0));
  word increment = Select(mode == kToNearestEven, (mask + (kept & word(1))) >> 1, directed);
  return kept + (((magnitude & mask) + increment) >> count);
}

// The number nearest to significand * 2^(exponent - (kWidth - 2)), where bit kWidth - 2 is the
// significand's highest.
real Pack(const word significand, const int exponent) {
  int field = min(exponent + kBias, 2 * kBias + 1);
  int count = kWidth - 2 - kFractionBits + max(1 - field, 0);
  word rounded = ShiftAndRound(significand, min(count, kWidth - 1), false, kToNearestEven);
  // The implicit bit, and any carry out of the rounding, add to the exponent field.
  word bits = (word(max(field - 1, 0)) << kFractionBits) + rounded;
  return FromBits(Select(count < kWidth, min(bits, kInfinityBits), word(0)));
}

// The bits of x in a narrower format.
uint Narrow(const real x, const int width, const int fraction_bits, const uint mode) {
  int bias = (1 << (width - fraction_bits - 2)) - 1;
  uint infinity = uint(2 * bias + 1) << fraction_bits;
  int dropped = kFractionBits - fraction_bits;
  int lowest_normal = kBias - bias + 1;

  bool negative = IsNegative(x);
  word bits = MagnitudeBits(x);
  // Rebiases a normal result, and leaves just the significand of a subnormal one.
  int field = clamp(int(bits >> kFractionBits), 1, lowest_normal);
  word rebiased = bits - (word(field - 1) << kFractionBits);
  int count = min(dropped + lowest_normal - field, kFractionBits + 2);
  word rounded = ShiftAndRound(rebiased, count, negative, mode);

  bool may_overflow = RoundsAway(mode, negative) || mode == kToNearestEven || bits == kInfinityBits;
  uint result = uint(min(rounded, word(Select(may_overflow, infinity, infinity - 1u))));
  uint quiet = 1u << (fraction_bits - 1);
  uint nan = infinity | quiet | (uint(bits >> dropped) & (quiet - 1u));
  return Select(bits > kInfinityBits, nan, result) | Select(negative, 1u << (width - 1), 0u);
}

real SIZED(ConvertInteger)(const uint64_t magnitude, const bool negative, const uint mode) {
  int count = max(HighestBit(magnitude) - kFractionBits, 0);
  real result = real(word(ShiftAndRound(magnitude, count, negative, mode))) * PowerOfTwo(count);
  return Select(negative, -result, result);
}
