// Powers: x^y = e^(y ln x), with the exponent in extended precision.

// x^(high + low). The limits of the logarithm and the exponential give powr's special values.
real Power(const real x, const real high, const real low) {
  pair exponent = Multiply(ExtendedLog(x), pair(high, low));
  return ExpOfSum(exponent.x, exponent.y, 0);
}

real SIZED(powr)(const real x, const real y) { return Power(x, NotSubnormal(y), kZero); }

real SIZED(pow)(const real x, const real exponent) {
  real y = NotSubnormal(exponent);
  real base = abs(x);
  bool integer = trunc(y) == y;
  bool odd = trunc(0.5 * y) != 0.5 * y && integer;
  real result = Select(base == 1.0 && y == y, kOne, Power(base, y, kZero));
  result = Select(odd, CopySign(result, x), result);
  result = Select(IsPositiveAndFinite(-x) && !integer, kNan, result);
  return Select(x == 1.0 || y == 0.0, kOne, result);
}

// A float cannot hold every int.
pair SIZED(IntegerAsPair)(const int n) { return OrderedSum(real(n & ~0xff), real(n & 0xff)); }

real SIZED(pown)(const real x, const int n) {
  pair y = SIZED(IntegerAsPair)(n);
  real result = Power(abs(x), y.x, y.y);
  return Select(n == 0, kOne, Select((n & 1) != 0, CopySign(result, x), result));
}

real SIZED(rootn)(const real x, const int n) {
  pair y = Divide(pair(1, 0), SIZED(IntegerAsPair)(n));
  bool odd = (n & 1) != 0;
  real result = Power(Select(odd, abs(x), x), y.x, y.y);
  return Select(n == 0, kNan, Select(odd, CopySign(result, x), result));
}
