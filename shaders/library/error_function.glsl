// The error function and its complement.

// For |x| < 1.
real ErfNearZero(const real x) { return fma(x, ErfSeries(x * x), x); }

// erfc |x| for |x| >= 1/2. The polynomial gives (1 + 2 a) e^(a^2) erfc a, which is nearly constant.
real ErfcAwayFromZero(const real x) {
  real a = Limit(abs(x), kErfcLimit);
  pair square = ExactProduct(a, a);
  real factor = ErfcSeries((a - kErfcCentre) / (a + kErfcCentre)) / fma(a, real(2), kOne);
  return Product(ExpOfSum(-square.x, -square.y, 0), factor);
}

real SIZED(erf)(const real x) {
  real result = CopySign(Select(abs(x) < 1.0, ErfNearZero(x), 1.0 - ErfcAwayFromZero(x)), x);
  return UnlessTiny(x, Product(x, 1.0 + ErfSeries(kZero)), result);
}

real SIZED(erfc)(const real x) {
  real away = ErfcAwayFromZero(x);
  return Select(abs(x) < 0.5, 1.0 - ErfNearZero(x), Select(x < 0.0, 2.0 - away, away));
}
