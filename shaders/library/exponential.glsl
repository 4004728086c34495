// Exponentials: e^x = 2^n * e^r with |r| <= ln(2) / 2, and a polynomial for e^r.

// 2^x is zero or infinite beyond this.
#define kExp2Limit real(kBias + kFractionBits + 10)

// Unlike clamp, this keeps NaN.
real Limit(const real x, const real limit) { return Select(abs(x) > limit, CopySign(limit, x), x); }

// x * 2^n in two steps, so that n may exceed the range of exponents.
real Scale(const real x, const int n) {
  return Product(x * PowerOfTwo(n >> 1), PowerOfTwo(n - (n >> 1)));
}

// 2^n * e^r, where `shifted` is n + kRounder.
real ExpOfReduced(const real r, const real shifted) {
  return Scale(1.0 + fma(r * r, ExpSeries(r), r), RoundedInteger(shifted));
}

real SIZED(exp)(const real x) {
  real limited = Limit(x, kExp2Limit * kLn2);
  real shifted = fma(limited, kLog2E, kRounder);
  real n = shifted - kRounder;
  return ExpOfReduced(fma(n, -kLn2Tail, fma(n, -kLn2Head, limited)), shifted);
}

real SIZED(exp2)(const real x) {
  real limited = Limit(x, kExp2Limit);
  real shifted = limited + kRounder;
  return ExpOfReduced((limited - (shifted - kRounder)) * kLn2, shifted);
}

// e^x = 2^exponent * (1 + lead + tail), where lead is exact.
#define SplitExp SIZED(SplitExp)
struct SplitExp {
  int exponent;
  real lead;
  real tail;
};

SplitExp ExpInParts(const pair x) {
  real shifted = fma(x.x, kLog2E, kRounder);
  real n = shifted - kRounder;
  real lead = fma(n, -kLn2Head, x.x);
  real low = fma(n, -kLn2Tail, x.y);
  real r = lead + low;
  return SplitExp(RoundedInteger(shifted), lead, fma(r * r, ExpSeries(r), low));
}

// e^(high + low) * 2^shift. `low` is ignored, and may be NaN, where the result is out of range.
real ExpOfSum(const real high, const real low, const int shift) {
  real limited = Limit(high, kExp2Limit * kLn2);
  SplitExp parts = ExpInParts(pair(limited, Select(limited == high, low, kZero)));
  pair sum = OrderedSum(kOne, parts.lead);
  return Scale(sum.x + (sum.y + parts.tail), parts.exponent + shift);
}

real SIZED(exp10)(const real x) {
  pair product = Multiply(pair(x, 0), kLn10Pair);
  return ExpOfSum(product.x, product.y, 0);
}

real SIZED(expm1)(const real x) {
  // The result is -1 below the first limit, and overflows at the second with exponent kBias + 1.
  const real kLowest = real(-kFractionBits);
  const real kHighest = (real(kBias) + 1.25) * kLn2;
  real limited = Select(x < kLowest, kLowest, Select(x > kHighest, kHighest, x));
  SplitExp parts = ExpInParts(pair(limited, 0));
  real half_power = PowerOfTwo(parts.exponent - 1);
  real result = 2.0 * fma(half_power, parts.tail, fma(half_power, parts.lead, half_power - 0.5));
  return Select(abs(x) < 0.25 * kEpsilon, x, result);
}
