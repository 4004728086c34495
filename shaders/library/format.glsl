// The floating-point format of the current width, and access to its fields.

#define real BY_WIDTH(float, double)
#define word BY_WIDTH(uint, uint64_t)
#define signed_word BY_WIDTH(int, int64_t)
#define SIZED(name) BY_WIDTH(name##_f32, name##_f64)

#define kWidth BY_WIDTH(32, 64)
#define kFractionBits BY_WIDTH(23, 52)
#define kBias BY_WIDTH(127, 1023)
#define kSignBit (word(1) << (kWidth - 1))
#define kImplicitBit (word(1) << kFractionBits)
#define kInfinityBits (kSignBit - kImplicitBit)
#define kInfinity FromBits(kInfinityBits)
#define kNan FromBits(kInfinityBits | (kImplicitBit >> 1))
#define kZero real(0)
#define kOne real(1)
// The distance from 1 to the next number.
#define kEpsilon (kOne / real(kImplicitBit))

#define ToBits BY_WIDTH(floatBitsToUint, doubleBitsToUint64)
#define FromBits BY_WIDTH(uintBitsToFloat, uint64BitsToDouble)
#define MagnitudeBits(x) (ToBits(x) & ~kSignBit)
#define SignBit(x) (ToBits(x) & kSignBit)
#define IsNegative(x) (signed_word(ToBits(x)) < signed_word(0))
#define IsFinite(x) (MagnitudeBits(x) < kInfinityBits)
// False for zero, infinity and NaN. Unlike a comparison, it sees subnormals on every device.
#define HasExponent(x) (MagnitudeBits(x) - word(1) < kInfinityBits - word(1))
#define IsPositiveAndFinite(x) (ToBits(x) - word(1) < kInfinityBits - word(1))
// Of a positive, normal number.
#define Significand(x) ((ToBits(x) & (kImplicitBit - 1u)) | kImplicitBit)
#define ExponentField(x) int(ToBits(x) >> kFractionBits)
// 2^n, for n in the range of normal numbers.
#define PowerOfTwo(n) FromBits(word((n) + kBias) << kFractionBits)

// glslang turns most uses of ?: into branches.
#define Select(condition, yes, no) mix(no, yes, condition)

real CopySign(const real x, const real from) { return FromBits(MagnitudeBits(x) | SignBit(from)); }

// x, negated if `by` has its sign bit set.
real FlipSign(const real x, const real by) { return FromBits(ToBits(x) ^ SignBit(by)); }

// The index of the highest set bit, or -1.
int HighestBit(const word x) {
#if kWidth == 32
  return findMSB(x);
#else
  uint high = uint(x >> 32);
  return Select(high != 0u, findMSB(high) + 32, findMSB(uint(x)));
#endif
}

// The upper word of the full product.
word MultiplyHigh(const word a, const word b) {
#if kWidth == 32
  uint high, low;
  umulExtended(a, b, high, low);
  return high;
#else
  const word kLow = 0xffffffffUL;
  word first = (a >> 32) * (b & kLow) + (((a & kLow) * (b & kLow)) >> 32);
  word second = (a & kLow) * (b >> 32) + (first & kLow);
  return (a >> 32) * (b >> 32) + (first >> 32) + (second >> 32);
#endif
}

// The upper word of (high, low) << count, for a count below the width.
word FunnelLeft(const word high, const word low, const int count) {
  return (high << count) | ((low >> 1) >> (kWidth - 1 - count));
}

// |x| = significand * 2^(exponent - kFractionBits). Unless x is zero, the significand's highest bit
// is kImplicitBit, for subnormals too.
#define Unpacked SIZED(Unpacked)
struct Unpacked {
  word significand;
  int exponent;
};

Unpacked Unpack(const real x) {
  word bits = MagnitudeBits(x);
  int field = max(int(bits >> kFractionBits), 1);
  word significand = bits - (word(field - 1) << kFractionBits);
  int shift = kFractionBits - HighestBit(significand);
  return Unpacked(significand << shift, field - kBias - shift);
}
