// Exact remainders, by long division of the significands.

#define Division SIZED(Division)
struct Division {
  real remainder;
  int quotient;  // Its low seven bits, with its sign.
};

// The quotient is rounded to the nearest even integer, or else toward zero.
Division DivideExactly(const real x, const real y, const bool to_nearest) {
  // So few that an inexact division still finds each digit to within one.
  const int kDigitBits = kFractionBits - 4;

  Unpacked dividend = Unpack(x);
  Unpacked divisor = Unpack(y);
  // Counting in halves of y's last place covers |y| / 2 < |x| < |y| too.
  signed_word modulus = signed_word(divisor.significand << 1);
  int distance = dividend.exponent - divisor.exponent + 1;
  bool defined = HasExponent(y);
  defined = IsFinite(x) && defined;
  bool divides = HasExponent(x) && defined && distance >= 0;

  // The rest stays in (-modulus, modulus), so products may wrap around.
  signed_word rest = signed_word(dividend.significand);
  uint quotient = 0u;
  real inverse = 1.0 / real(modulus);
  int bits_left = Select(divides, distance, 0);
  do {
    int count = min(bits_left, kDigitBits);
    signed_word digit = signed_word(roundEven(real(rest) * inverse * PowerOfTwo(count)));
    rest = (rest << count) - digit * modulus;
    quotient = Select(count < 32, quotient << (count & 31), 0u) + uint(digit);
    bits_left -= count;
  } while (bits_left > 0);

  bool overshot = rest < signed_word(0);
  rest = Select(overshot, rest + modulus, rest);
  quotient -= uint(overshot);
  bool round_up = (rest << 1) + signed_word(quotient & 1u) > modulus && to_nearest;
  rest = Select(round_up, rest - modulus, rest);
  int low_bits = Select(divides, int((quotient + uint(round_up)) & 0x7fu), 0);

  real remainder = FlipSign(SIZED(ldexp)(real(rest), divisor.exponent - kFractionBits - 1), x);
  bool keeps_x = isinf(y) || defined;
  real otherwise = Select(IsFinite(x) && keeps_x, x, kNan);
  return Division(Select(divides, remainder, otherwise),
                  Select(SignBit(x) != SignBit(y), -low_bits, low_bits));
}

real SIZED(fmod)(const real x, const real y) { return DivideExactly(x, y, false).remainder; }

real SIZED(remainder)(const real x, const real y) { return DivideExactly(x, y, true).remainder; }

real SIZED(remquo)(const real x, const real y) { return SIZED(remainder)(x, y); }

int SIZED(remquo_out)(const real x, const real y) { return DivideExactly(x, y, true).quotient; }
