// The gamma function, through its logarithm in extended precision.

// ln gamma(y) for y >= 4: (y - 1/2) (ln y - 1) + (ln(2 pi) - 1) / 2 + a series in 1 / y.
pair Stirling(const pair y) {
  real inverse = 1.0 / y.x;
  pair product = Multiply(Add(y, pair(-0.5, 0)), Add(ExtendedLog(y), pair(-1, 0)));
  real series = fma(inverse, StirlingSeries(inverse * inverse), kStirlingConstantPair.y);
  return Add(product, OrderedSum(kStirlingConstantPair.x, series));
}

// ln |gamma(x)|, away from zero and the poles. It is NaN where it overflows.
pair LogGamma(const real x) {
  // gamma(a) = gamma(a + 4) / rising, and rising = a (a + 1) (a + 2) (a + 3) = u (u + 2).
  real a = abs(x);
  bool small = a < 4.0;
  pair u = Multiply(pair(a, 0), ExactSum(a, real(3)));
  pair divisor = SelectPair(small, Multiply(u, Add(u, pair(2, 0))), pair(1, 0));

  // gamma(-a) = -pi / (a sin(pi a) gamma(a)).
  pair sine = Sine(ReduceHalfTurns(a), 0);
  pair reflection = Multiply(Multiply(OrderedSum(sine.x, sine.y), pair(a, 0)), kInversePiPair);
  reflection = SelectPair(reflection.x < 0.0, -reflection, reflection);
  divisor = SelectPair(x < 0.0, Divide(divisor, reflection), divisor);

  pair result = Add(Stirling(ExactSum(a, Select(small, real(4), kZero))), -ExtendedLog(divisor));
  return SelectPair(x < 0.0, -result, result);
}

// Below this, gamma(x) is 1 / x.
#define kTinyGamma (0.25 * kEpsilon)

// The sign of gamma(x), or 0 at a pole.
int SIZED(lgamma_r_out)(const real operand) {
  real x = NotSubnormal(operand);
  real whole = floor(x);
  bool negative = trunc(0.5 * whole) != 0.5 * whole && x < 0.0;
  return Select(whole == x && x <= 0.0, 0, Select(negative, -1, 1));
}

real SIZED(tgamma)(const real x) {
  int sign = SIZED(lgamma_r_out)(x);
  pair logarithm = LogGamma(x);
  real magnitude = ExpOfSum(logarithm.x, logarithm.y, 0);
  real result = Select(sign == 0, kNan, CopySign(magnitude, real(sign)));
  return Select(abs(x) < kTinyGamma, Quotient(kOne, x), Select(x > kExp2Limit, kInfinity, result));
}

real SIZED(lgamma)(const real x) {
  real result = LogGamma(x).x;
  result = Select(SIZED(lgamma_r_out)(x) == 0 || result != result, kInfinity, result);

  // Near the zeros at 1 and 2 only a series keeps the relative error small. Below 1.5 it goes
  // through ln gamma(x) = ln gamma(x + 1) - ln x, which also serves tiny x.
  real logarithm = SIZED(log)(abs(x));
  real t = x - Select(x < 1.5, kOne, real(2));
  real near_zero = fma(t, LogGammaSeries(t), -Select(x < 1.5, logarithm, kZero));
  result = Select(abs(t) <= 0.25, WithoutNegativeZero(near_zero), result);
  return Select(abs(x) < kTinyGamma || x != x, -logarithm, result);
}

real SIZED(lgamma_r)(const real x) { return SIZED(lgamma)(x); }
