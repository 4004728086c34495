// Correctly rounded quotients and roots of doubles. The device gives only an estimate, in float,
// and an exact remainder in integers decides the last bit.

// The number in [1, 2) that has this significand.
double WithExponentZero(const word significand) {
  return FromBits(significand + (word(kBias - 1) << kFractionBits));
}

double exact_divide_f64(const double a, const double b) {
  // Two such digits give the significand and two bits to round by.
  const int kDigitBits = 27;

  Unpacked dividend = Unpack(a);
  Unpacked divisor = Unpack(b);
  int below_one = int(dividend.significand < divisor.significand);

  // One of Newton's steps takes the estimate from 20 bits to 40, which finds each digit to within
  // little more than a half. So the rest stays below the divisor, and products may wrap around.
  double reduced = WithExponentZero(divisor.significand);
  double inverse = double(1.0 / float(reduced));
  inverse = fma(fma(-reduced, inverse, kOne), inverse, inverse);
  inverse *= PowerOfTwo(kDigitBits - kFractionBits);

  int64_t modulus = int64_t(divisor.significand);
  int64_t rest = int64_t(dividend.significand << below_one);
  int64_t high = RoundedInteger(fma(double(rest), inverse, kRounder));
  rest = (rest << kDigitBits) - high * modulus;
  int64_t low = RoundedInteger(fma(double(rest), inverse, kRounder));
  rest = (rest << kDigitBits) - low * modulus;

  word quotient = word((high << kDigitBits) + low - int64_t(rest < 0L));
  double result = Pack((quotient << (kWidth - 2 - 2 * kDigitBits)) | word(rest != 0L),
                       dividend.exponent - divisor.exponent - below_one);

  // With a zero, an infinity or a NaN, the order of the magnitudes tells the result.
  word top = MagnitudeBits(a);
  word bottom = MagnitudeBits(b);
  double special = Select(top < bottom, kZero, kInfinity);
  special = Select(max(top, bottom) > kInfinityBits, kNan, Select(top == bottom, kNan, special));
  result = Select(HasExponent(a), Select(HasExponent(b), result, special), special);
  return FromBits(ToBits(result) | (SignBit(a) ^ SignBit(b)));
}

double exact_sqrt_f64(const double x) {
  // x = reduced * 4^n, with reduced in [1, 4).
  Unpacked parts = Unpack(x);
  int odd = parts.exponent & 1;
  double reduced = WithExponentZero(parts.significand) * PowerOfTwo(odd);

  // Two of Newton's steps leave less than one unit in the last place.
  double inverse = double(inversesqrt(float(reduced)));
  inverse *= fma(-0.5 * reduced * inverse, inverse, 1.5lf);
  double estimate = reduced * inverse;
  estimate = fma(fma(-estimate, estimate, reduced), 0.5 * inverse, estimate);

  // The squares of the midpoints on either side differ from the root's by about the root.
  int64_t root = int64_t(estimate * double(kImplicitBit));
  int64_t rest = int64_t(parts.significand << (kFractionBits + odd)) - root * root;
  root += int64_t(rest > root) - int64_t(rest <= -root);

  double result = FromBits(word(root) + (word((parts.exponent >> 1) + kBias - 1) << kFractionBits));
  return Select(IsPositiveAndFinite(x), result, Select(ToBits(x) > kSignBit, kNan, x));
}
