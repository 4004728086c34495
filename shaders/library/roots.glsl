// Square and cube roots, and Euclidean norms.

// Vulkan leaves the root of a negative number undefined, but every driver's hardware gives NaN.
real SIZED(sqrt)(const real x) { return sqrt(x); }

real SIZED(rsqrt)(const real x) { return BY_WIDTH(inversesqrt(x), 1.0 / SIZED(sqrt)(x)); }

real SIZED(cbrt)(const real x) {
  // |x| = reduced * 8^scale, with reduced in [1, 8). The offset keeps the division unsigned.
  Unpacked parts = Unpack(x);
  int scale = int(uint(parts.exponent + 3 * kBias) / 3u) - kBias;
  int field = kBias + parts.exponent - 3 * scale;
  real reduced = FromBits(parts.significand + (word(field - 1) << kFractionBits));

  // Each of Newton's steps doubles the 18 or more bits of the device's estimate.
  real root = real(exp2(log2(float(reduced)) * (1.0 / 3.0)));
#if kWidth == 64
  root -= (root * root * root - reduced) / (3.0 * root * root);
#endif
  pair square = ExactProduct(root, root);
  pair cube = Multiply(square, pair(root, 0));
  root -= ((cube.x - reduced) + cube.y) / (3.0 * square.x);
  return Select(HasExponent(x), CopySign(root * PowerOfTwo(scale), x), x);
}

// The exponent of the largest of four numbers, limited so that 2^e and 2^-e are both normal.
int CommonExponent(const real x, const real y, const real z, const real w) {
  word largest =
      max(max(MagnitudeBits(x), MagnitudeBits(y)), max(MagnitudeBits(z), MagnitudeBits(w)));
  return clamp(int(largest >> kFractionBits) - kBias, 1 - kBias, kBias - 1);
}

#define quad BY_WIDTH(vec4, dvec4)

real SumOfSquares(const quad v) { return fma(v.x, v.x, v.y * v.y) + fma(v.z, v.z, v.w * v.w); }

real SIZED(length)(const real x, const real y, const real z, const real w) {
  int exponent = CommonExponent(x, y, z, w);
  real scale = PowerOfTwo(-exponent);
  quad scaled = quad(Product(x, scale), Product(y, scale), Product(z, scale), Product(w, scale));
  return Product(sqrt(SumOfSquares(scaled)), PowerOfTwo(exponent));
}

real SIZED(hypot)(const real x, const real y) {
  bool infinite = isinf(y);
  return Select(isinf(x) || infinite, kInfinity, SIZED(length)(x, y, kZero, kZero));
}

// An infinity counts as 1, and then the scale, which is 0, removes the finite components.
real ScaleComponent(const real x, const real scale) {
  return Select(isinf(x), CopySign(kOne, x), Product(x, scale));
}

real SIZED(normalize)(const real component, const real x, const real y, const real z,
                      const real w) {
  real largest = SIZED(fmax)(SIZED(fmax)(abs(x), abs(y)), SIZED(fmax)(abs(z), abs(w)));
  real scale = Select(largest == kInfinity, kZero, PowerOfTwo(-CommonExponent(x, y, z, w)));
  real sum = SumOfSquares(quad(ScaleComponent(x, scale), ScaleComponent(y, scale),
                               ScaleComponent(z, scale), ScaleComponent(w, scale)));
  real normalized = Product(ScaleComponent(component, scale), SIZED(rsqrt)(sum));
  return Select(sum == 0.0, component, normalized);
}
