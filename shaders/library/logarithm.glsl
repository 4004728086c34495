// Logarithms: x = 2^n * (1 + f) with 1 + f in [sqrt(1/2), sqrt(2)), and a polynomial for the rest.

#define SplitLog SIZED(SplitLog)
struct SplitLog {
  real n;
  real f;
};

SplitLog ReduceForLog(const real x) {
  // A subnormal is its fraction times 2^(1 - kBias).
  bool subnormal = ToBits(x) < kImplicitBit;
  word bits = ToBits(Select(subnormal, FromBits(ToBits(x) | ToBits(kOne)) - 1.0, x));
  signed_word n = signed_word(bits - ToBits(kSqrtHalf)) >> kFractionBits;
  return SplitLog(real(int(n) - Select(subnormal, kBias - 1, 0)),
                  FromBits(bits - (word(n) << kFractionBits)) - 1.0);
}

// ln(1 + f) - f.
real LogTail(const real f) {
#if kWidth == 32
  return f * f * LogSeries(f);
#else
  // ln(1 + f) = 2 atanh(s) = f - s f + ..., which takes a third of the terms but a division.
  real s = f / (2.0 + f);
  real z = s * s;
  real half_square = 0.5 * f * f;
  return fma(s, fma(z, fma(z, AtanhSeries(z), kTwoThirdsPair.x), half_square), -half_square);
#endif
}

// `result` if x is positive and finite, and otherwise the logarithm of x in any base.
real WithLogLimits(const real x, const real result) {
  real limit = Select(MagnitudeBits(x) == word(0), -kInfinity, Select(x == kInfinity, x, kNan));
  return Select(IsPositiveAndFinite(x), result, limit);
}

real SIZED(log)(const real x) {
  SplitLog parts = ReduceForLog(x);
  real rest = parts.f + fma(parts.n, kLn2Tail, LogTail(parts.f));
  return WithLogLimits(x, fma(parts.n, kLn2Head, rest));
}

real SIZED(log2)(const real x) {
  SplitLog parts = ReduceForLog(x);
  real rest = fma(parts.f, kLog2E - 1.0, fma(LogTail(parts.f), kLog2E, parts.f * kLog2EPair.y));
  return WithLogLimits(x, parts.n + (parts.f + rest));
}

// ln(1 + x) + shift * ln(2).
real LogOfOnePlus(const real x, const real shift) {
  pair sum = ExactSum(kOne, x);
  SplitLog parts = ReduceForLog(sum.x);
  bool unreduced = parts.n == 0.0;
  real f = Select(unreduced, x, parts.f);
  real lost = Select(unreduced, kZero, sum.y / sum.x);
  real n = parts.n + shift;
  return WithLogLimits(sum.x, fma(n, kLn2Head, f + (fma(n, kLn2Tail, lost) + LogTail(f))));
}

real SIZED(log1p)(const real x) {
  return Select(abs(x) < 0.25 * kEpsilon, x, LogOfOnePlus(x, kZero));
}

// ln(x) with about ten extra bits: 2 s + 2/3 s^3 in pairs, where s = f / (2 + f), then a series.
pair ExtendedLog(const real x) {
  SplitLog parts = ReduceForLog(x);
  pair s = Divide(pair(parts.f, 0), OrderedSum(real(2), parts.f));
  pair square = Multiply(s, s);
  real z = Rounded(square);
  pair factor = OrderedSum(kTwoThirdsPair.x, fma(z, AtanhSeries(z), kTwoThirdsPair.y));
  pair cubic = Multiply(Multiply(square, s), factor);

  pair series = OrderedSum(2.0 * s.x, cubic.x);
  pair sum = OrderedSum(parts.n * kLn2Head, series.x);
  sum = OrderedSum(sum.x, fma(parts.n, kLn2Tail, sum.y + (series.y + fma(real(2), s.y, cubic.y))));
  return pair(WithLogLimits(x, sum.x), sum.y);
}

pair ExtendedLog(const pair x) {
  pair leading = ExtendedLog(x.x);
  return pair(leading.x, leading.y + x.y / x.x);
}

// In extended precision, so that powers of ten give integers.
real SIZED(log10)(const real x) {
  pair product = Multiply(ExtendedLog(x), kLog10EPair);
  return WithLogLimits(x, Rounded(product));
}
