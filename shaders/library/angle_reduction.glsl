// Reduces an angle to a whole number of quarter turns and a rest of about pi / 4 at most.

#define ReducedAngle SIZED(ReducedAngle)
struct ReducedAngle {
  int quadrant;  // Only the low two bits count.
  pair rest;
};

// Cody and Waite's method: pi / 2 in four parts, of which the first three have exact multiples and
// the first two exact differences.
ReducedAngle ReduceModerate(const real a) {
  real shifted = fma(a, kTwoOverPi, kRounder);
  real n = shifted - kRounder;
  real exact = fma(n, -kHalfPiPart2, fma(n, -kHalfPiPart1, a));
  pair third = OrderedSum(exact, n * -kHalfPiPart3);
  return ReducedAngle(RoundedInteger(shifted), OrderedSum(third.x, fma(n, -kHalfPiPart4, third.y)));
}

// Payne and Hanek's method: multiplies by the three words of 2 / pi that matter at a's exponent.
// Earlier bits only add whole turns, and later ones are too small.
ReducedAngle ReduceLarge(const real a) {
  word significand = Significand(a);
  int position = ExponentField(a) - kBias - kFractionBits - 2 + kWidth;
  int shift = position & (kWidth - 1);
  word_window table = SIZED(TwoOverPiWords)(position >> BY_WIDTH(5, 6));
  word middle = FunnelLeft(table.y, table.z, shift);

  // Quarter turns in fixed point, with two bits before the point.
  long_word turns = AddLong(
      long_word(MultiplyHigh(significand, middle), significand * middle),
      long_word(significand * FunnelLeft(table.x, table.y, shift),
                MultiplyHigh(significand, FunnelLeft(table.z, table.w, shift))));
  word upper = FunnelLeft(turns.x, turns.y, 2);
  word past_half = word(signed_word(upper) >> (kWidth - 1));
  upper ^= past_half;

  // No float or double is so near a multiple of pi / 2 that `upper` is zero.
  int zeros = kWidth - 1 - HighestBit(upper | word(1));
  word radians = MultiplyHigh(FunnelLeft(upper, (turns.y << 2) ^ past_half, zeros), kQuarterPiBits);
  const int kSpare = kWidth - 1 - kFractionBits;
  real unit = FromBits(ToBits(PowerOfTwo(1 - kWidth - zeros)) | (past_half & kSignBit));
  real high = real(signed_word(radians >> kSpare)) * real(1 << kSpare);
  real low = real(int(radians) & ((1 << kSpare) - 1));
  return ReducedAngle(int(turns.x >> (kWidth - 2)) - int(past_half),
                      OrderedSum(high * unit, low * unit));
}

// Reduces |x| radians. The rest is NaN unless x is finite.
ReducedAngle ReduceRadians(const real x) {
  real a = abs(x);
  ReducedAngle angle = ReduceModerate(a);
  if (IsFinite(x) && a > kModerateAngle) angle = ReduceLarge(a);
  return angle;
}

// Reduces |x| half turns. The rest is zero exactly at multiples of a quarter turn.
ReducedAngle ReduceHalfTurns(const real x) {
  real a = abs(x);
  a -= 2.0 * trunc(0.5 * a);
  real shifted = fma(a, real(2), kRounder);
  real rest = fma(shifted - kRounder, real(-0.5), a);
  pair radians = Multiply(pair(rest, 0), kPiPair);
  return ReducedAngle(RoundedInteger(shifted),
                      pair(radians.x, Select(abs(rest) < kEpsilon * kEpsilon, kZero, radians.y)));
}
