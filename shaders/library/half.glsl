// The half functions for which rounding the float result would be wrong.

uint nan_f16(const uint code) { return 0x7e00u | (code & 0x1ffu); }

uint nextafter_f16(const uint x, const uint y) {
  float from = f32_from_half(x);
  float to = f32_from_half(y);
  uint next = Select((from < to) == (from > 0.0), x + 1u, x - 1u);
  next = Select(from == 0.0, (y & 0x8000u) | 1u, next);
  return Select(isnan(from) || to != to, nan_f16(0u), Select(from == to, y, next));
}

uint fract_f16(const uint x) {
  uint rounded = half_from_f32(fract_f32(f32_from_half(x)), kToNearestEven);
  return Select(rounded == 0x3c00u, 0x3bffu, rounded);
}

uint fract_out_f16(const uint x) { return half_from_f32(floor(f32_from_half(x)), kToNearestEven); }

// The product is exact in float. Rounding the sum to odd makes the second rounding harmless.
uint fma_f16(const uint a, const uint b, const uint c) {
  pair sum = ExactSum(f32_from_half(a) * f32_from_half(b), f32_from_half(c));
  uint truncated = ToBits(sum.x) - ((ToBits(sum.x) ^ ToBits(sum.y)) >> 31);
  float odd = Select(abs(sum.y) > 0.0, FromBits(truncated | 1u), sum.x);
  return half_from_f32(odd, kToNearestEven);
}

// The device's root may fall on the wrong side of a midpoint between halves. The midpoint's square
// is exact in float, and decides.
uint sqrt_f16(const uint x) {
  float square = f32_from_half(x);
  float root = sqrt_f32(square);
  uint below = ToBits(root) & ~0x1fffu;
  float midpoint = FromBits(below + 0x1000u);
  float nearest = FromBits(Select(midpoint * midpoint < square, below + 0x2000u, below));
  return half_from_f32(Select(IsFinite(root), nearest, root), kToNearestEven);
}
