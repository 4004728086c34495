// Extended precision: a pair stands for the unrounded sum x + y, where y is much the smaller.
// Flushing ruins y when x is within 2^kFractionBits of underflow, so callers keep clear of that.

#define pair BY_WIDTH(vec2, dvec2)
#define Rounded(p) ((p).x + (p).y)

pair ExactSum(const real a, const real b) {
  real sum = a + b;
  real from_b = sum - a;
  return pair(sum, (a - (sum - from_b)) + (b - from_b));
}

// Needs |a| >= |b|, or a = 0.
pair OrderedSum(const real a, const real b) {
  real sum = a + b;
  return pair(sum, b - (sum - a));
}

// The leading half of the significand. Masking cannot overflow, as Veltkamp's split can.
#define UpperHalf(a) FromBits(ToBits(a) & (~word(0) << (kFractionBits / 2 + 1)))

// Dekker's product. The partial products are exact, so it does not matter whether fma fuses.
pair ExactProduct(const real a, const real b) {
  real a_high = UpperHalf(a);
  real b_high = UpperHalf(b);
  real a_low = a - a_high;
  real b_low = b - b_high;
  real product = a * b;
  real error = fma(a_low, b_high, fma(a_high, b_low, fma(a_high, b_high, -product)));
  return pair(product, fma(a_low, b_low, error));
}

pair Add(const pair a, const pair b) {
  pair sum = ExactSum(a.x, b.x);
  return OrderedSum(sum.x, sum.y + (a.y + b.y));
}

pair Multiply(const pair a, const pair b) {
  pair product = ExactProduct(a.x, b.x);
  return pair(product.x, fma(a.x, b.y, fma(a.y, b.x, product.y)));
}

pair Divide(const pair a, const pair b) {
  real inverse = 1.0 / b.x;
  real quotient = a.x * inverse;
  pair back = ExactProduct(quotient, b.x);
  return pair(quotient, fma(-quotient, b.y, ((a.x - back.x) - back.y) + a.y) * inverse);
}

pair SquareRoot(const real a) {
  real root = sqrt(a);
  pair back = ExactProduct(root, root);
  return pair(root, Select(a > 0.0, ((a - back.x) - back.y) / (root + root), kZero));
}

#define SelectPair(condition, yes, no) mix(no, yes, bvec2(condition))
