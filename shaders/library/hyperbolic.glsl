// Hyperbolic functions and their inverses.

// e^|x| / 2, which is finite a little further than e^|x|.
#define HalfExp(x) ExpOfSum(abs(x), kZero, -1)

real SIZED(cosh)(const real x) {
  real rising = HalfExp(x);
  return Select(x * x < kEpsilon, kOne, rising + 0.25 / rising);
}

real SIZED(sinh)(const real x) {
  real z = x * x;
  real rising = HalfExp(x);
  real result = Select(z < 1.0, fma(x * z, SinhSeries(z), x), rising - 0.25 / rising);
  return UnlessTiny(x, x, CopySign(result, x));
}

real SIZED(tanh)(const real x) {
  real z = x * x;
  real large = 1.0 - 2.0 / (SIZED(exp)(2.0 * abs(x)) + 1.0);
  real result = Select(z < 0.390625, fma(x * z, TanhSeries(z), x), large);
  return UnlessTiny(x, x, CopySign(result, x));
}

// Beyond this, asinh and acosh are ln(2 x).
#define kHugeHyperbolic (4.0 / kEpsilon)

real SIZED(asinh)(const real x) {
  real a = abs(x);
  bool huge = a > kHugeHyperbolic;
  real excess = a + a * a / (1.0 + sqrt(fma(a, a, kOne)));
  real result = LogOfOnePlus(Select(huge, a, excess), Select(huge, kOne, kZero));
  return Select(a < kEpsilon, x, CopySign(result, x));
}

real SIZED(acosh)(const real x) {
  real t = x - 1.0;
  bool huge = x > kHugeHyperbolic;
  pair root = SquareRoot(fma(t, t, t + t));
  real result = LogOfOnePlus(Select(huge, x, root.x + (root.y + t)), Select(huge, kOne, kZero));
  return Select(x < 1.0, kNan, result);
}

real SIZED(atanh)(const real x) {
  real a = abs(x);
  // 2 a / (1 - a), with the division's error confined to the smaller term near zero.
  real excess = 2.0 * (a + a * a / (1.0 - a));
  real result = Select(a > 1.0, kNan, 0.5 * LogOfOnePlus(excess, kZero));
  return Select(a < kEpsilon, x, CopySign(result, x));
}
