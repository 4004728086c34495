// What the functions use to keep double subnormals on a device that flushes them. Floats may flush.

// Beside a number of this size or more, a subnormal is less than half a unit in the last place.
#define kTinyBits (word(64) << kFractionBits)
#define IsTiny(x) (MagnitudeBits(x) < kTinyBits)
#define AreTiny(x, y) (((ToBits(x) | ToBits(y)) & ~kSignBit) < kTinyBits)

// The translator treats the arithmetic in these two like a kernel's own.
real Product(const real a, const real b) { return a * b; }
real Quotient(const real a, const real b) { return a / b; }

// A subnormal becomes a very small normal number, for code that needs only to tell it from zero.
real NotSubnormal(const real x) {
  bool subnormal = MagnitudeBits(x) - word(1) < kImplicitBit - word(1);
  return Select(subnormal, FromBits(ToBits(x) | kImplicitBit), x);
}

// `result`, unless x is a double so near zero that the function is `linear`.
#define UnlessTiny(x, linear, result) BY_WIDTH(result, Select(IsTiny(x), linear, result))
