// A fused multiply-add in integer arithmetic, for devices whose own rounds twice.

// An integer of two words: x is the upper and y the lower.
#define long_word BY_WIDTH(uvec2, u64vec2)

long_word AddLong(const long_word a, const long_word b) {
  word low = a.y + b.y;
  return long_word(a.x + b.x + word(low < a.y), low);
}

long_word NegateIf(const bool negate, const long_word a) {
  return SelectPair(negate, long_word(~a.x + word(a.y == word(0)), -a.y), a);
}

// Sets the lowest bit if any set bit falls off, which is all that rounding needs to know of them.
long_word ShiftRightSticky(const long_word a, const int count) {
  long_word moved = SelectPair(count >= kWidth, long_word(0, a.x | word(a.y != word(0))), a);
  int rest = min(count, 2 * kWidth - 1) & (kWidth - 1);
  word lost = (moved.y << 1) << (kWidth - 1 - rest);
  word low = ((moved.x << 1) << (kWidth - 1 - rest)) | (moved.y >> rest);
  return long_word(moved.x >> rest, low | word(lost != word(0)));
}

real SIZED(fma)(const real a, const real b, const real c) {
  const int kSpare = kWidth - 1 - kFractionBits;
  const int kExponentOfZero = -8 * kBias;

  // Both terms are long words in which bit 2 * kWidth - 3 weighs 2^exponent. That leaves room for
  // a carry and a sign above, and for the bits that cancellation can expose below.
  Unpacked first = Unpack(a);
  Unpacked second = Unpack(b);
  Unpacked third = Unpack(c);
  word left = first.significand << kSpare;
  word right = second.significand << (kSpare - 2);
  long_word product = long_word(MultiplyHigh(left, right), left * right);
  long_word addend = long_word(third.significand << (kSpare - 2), 0);
  int product_exponent =
      Select(product.x == word(0), kExponentOfZero, first.exponent + second.exponent + 1);
  int addend_exponent = Select(addend.x == word(0), kExponentOfZero, third.exponent);
  word product_sign = SignBit(a) ^ SignBit(b);

  bool product_leads = product_exponent > addend_exponent;
  long_word aligned = ShiftRightSticky(SelectPair(product_leads, addend, product),
                                       abs(product_exponent - addend_exponent));
  long_word sum = AddLong(SelectPair(product_leads, product, addend),
                          NegateIf(product_sign != SignBit(c), aligned));
  word borrow = sum.x & kSignBit;
  sum = NegateIf(borrow != word(0), sum);

  bool cancelled = sum.x == word(0);
  sum = SelectPair(cancelled, long_word(sum.y >> 1, sum.y << (kWidth - 1)), sum);
  int shift = kWidth - 2 - HighestBit(sum.x | word(1));
  word significand = FunnelLeft(sum.x, sum.y, shift) | word((sum.y << shift) != word(0));
  int exponent = max(product_exponent, addend_exponent) + 1 - shift;
  word bits = ToBits(Pack(significand, Select(cancelled, exponent - (kWidth - 1), exponent)));
  bits |= Select(product_leads, product_sign, SignBit(c)) ^ borrow;
  real result = FromBits(Select(significand == word(0), product_sign & SignBit(c), bits));

  bool finite_factors = max(MagnitudeBits(a), MagnitudeBits(b)) < kInfinityBits;
  return Select(finite_factors, Select(IsFinite(c), result, c),
                NotSubnormal(a) * NotSubnormal(b) + c);
}
