// Functions that take numbers apart or choose among them, and so have exact results.

#define kIntMax 0x7fffffff

real SIZED(nan)(const word code) { return FromBits(ToBits(kNan) | (code & (kImplicitBit - 1u))); }

real SIZED(fmax)(const real x, const real y) { return Select(isnan(x) || x < y, y, x); }

real SIZED(fmin)(const real x, const real y) { return Select(isnan(x) || y < x, y, x); }

real SIZED(maxmag)(const real x, const real y) {
  return Select(abs(x) > abs(y), x, Select(abs(y) > abs(x), y, SIZED(fmax)(x, y)));
}

real SIZED(minmag)(const real x, const real y) {
  return Select(abs(x) < abs(y), x, Select(abs(y) < abs(x), y, SIZED(fmin)(x, y)));
}

real SIZED(fdim)(const real x, const real y) { return Select(x <= y, kZero, x - y); }

real SIZED(round)(const real x) {
  real whole = trunc(abs(x));
  return CopySign(Select(abs(x) - whole >= 0.5, whole + 1.0, whole), x);
}

real SIZED(fract)(const real x) {
  const real kBelowOne = kOne - 0.5 * kEpsilon;
  real fraction = x - floor(x);
  fraction = Select(fraction > kBelowOne, kBelowOne, fraction);
  return Select(isinf(x) || x == 0.0, FromBits(SignBit(x)), fraction);
}

real SIZED(fract_out)(const real x) { return floor(x); }

real SIZED(modf)(const real x) { return CopySign(Select(isinf(x), kZero, x - trunc(x)), x); }

real SIZED(modf_out)(const real x) { return trunc(x); }

real SIZED(frexp)(const real x) {
  word bits = Unpack(x).significand + (word(kBias - 2) << kFractionBits);
  return Select(HasExponent(x), FromBits(bits | SignBit(x)), x);
}

int SIZED(frexp_out)(const real x) { return Select(HasExponent(x), Unpack(x).exponent + 1, 0); }

int SIZED(ilogb)(const real x) {
  int special = Select(IsFinite(x), -kIntMax - 1, kIntMax);
  return Select(HasExponent(x), Unpack(x).exponent, special);
}

real SIZED(logb)(const real x) {
  real special = Select(IsFinite(x), -kInfinity, abs(x));
  return Select(HasExponent(x), real(Unpack(x).exponent), special);
}

real SIZED(ldexp)(const real x, const int k) {
  Unpacked parts = Unpack(x);
  real scaled = Pack(parts.significand << (kWidth - 2 - kFractionBits),
                     parts.exponent + clamp(k, -4 * kBias, 4 * kBias));
  return Select(HasExponent(x), CopySign(scaled, x), x);
}

// An integer that orders as x does, with both zeros at 0.
signed_word Rank(const real x) {
  signed_word magnitude = signed_word(MagnitudeBits(x));
  return Select(IsNegative(x), -magnitude, magnitude);
}

real SIZED(nextafter)(const real x, const real y) {
  signed_word from = Rank(x);
  signed_word to = Rank(y);
  word next = Select((from < to) != IsNegative(x), ToBits(x) + word(1), ToBits(x) - word(1));
  next = Select(from == signed_word(0), SignBit(y) | word(1), next);
  return Select(isnan(x) || y != y, kNan, Select(from == to, y, FromBits(next)));
}
