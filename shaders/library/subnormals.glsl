// Double arithmetic that keeps subnormals on a device that flushes them. Each operation tries the
// device's own first, and otherwise works on enlarged numbers, where nothing underflows.

#define kEnlargement 600
#define kEnlargementBits (word(kEnlargement) << kFractionBits)
// The smallest normal number, enlarged.
#define kEnlargedNormal PowerOfTwo(kEnlargement + 1 - kBias)

// x * 2^kEnlargement, which must not overflow.
double enlarge_f64(const double x) {
  word magnitude = MagnitudeBits(x);
  double scaled = FromBits(magnitude + kEnlargementBits);
  // A subnormal has gained an implicit bit, and its exponent was one more than its field said.
  return CopySign(Select(magnitude < kImplicitBit, (scaled + scaled) - kEnlargedNormal, scaled), x);
}

// x / 2^kEnlargement for a finite x, rounded to nearest.
double shrink_f64(const double x) {
  word subnormal = ToBits(abs(x) + kEnlargedNormal) - ToBits(kEnlargedNormal);
  word normal = MagnitudeBits(x) - kEnlargementBits;
  return FromBits(Select(abs(x) < kEnlargedNormal, subnormal, normal) | SignBit(x));
}

bool is_tiny_f64(const double x) { return IsTiny(x); }

double subnormal_add_f64(const double a, const double b) {
  double sum = a + b;
  if (AreTiny(a, b)) sum = shrink_f64(enlarge_f64(a) + enlarge_f64(b));
  return sum;
}

// For factors that are not negative, of which the first is enlarged.
double ShrunkProduct(const double a, const double b) {
  double product = a * b;
  // Rounding again goes wrong only from a midpoint between subnormals. The low word of the exact
  // product tells on which side of it that lies.
  double excess = product - ((product + kEnlargedNormal) - kEnlargedNormal);
  int dropped = ExponentField(product) - ExponentField(a) - ExponentField(b) + kBias + kFractionBits;
  int64_t error = int64_t(Significand(a) * Significand(b) - (ToBits(product) << (dropped & 63)));
  double toward_exact = FromBits(ToBits(0.5 * kEpsilon * kEnlargedNormal) | (word(error) & kSignBit));
  bool inexact = error != 0L;
  double nearest = Select(excess == toward_exact && inexact, product + excess, product);
  return Select(IsFinite(product), shrink_f64(nearest), product);
}

double subnormal_multiply_f64(const double a, const double b) {
  double product = a * b;
  // Flushing makes a zero, or a NaN with an infinity.
  if (MagnitudeBits(product) - word(1) >= kInfinityBits) {
    double smaller = FromBits(min(MagnitudeBits(a), MagnitudeBits(b)));
    double larger = FromBits(max(MagnitudeBits(a), MagnitudeBits(b)));
    product = FromBits(ToBits(ShrunkProduct(enlarge_f64(smaller), larger)) |
                       (SignBit(a) ^ SignBit(b)));
  }
  return product;
}

double subnormal_divide_f64(const double a, const double b) {
  double quotient = a / b;
  if (!HasExponent(quotient)) quotient = exact_divide_f64(a, b);
  return quotient;
}

double subnormal_sqrt_f64(const double x) {
  bool subnormal = MagnitudeBits(x) < kImplicitBit;
  return sqrt(Select(subnormal, enlarge_f64(x), x)) *
         Select(subnormal, PowerOfTwo(-kEnlargement / 2), kOne);
}

// Flushing makes no smaller number compare as larger, so the device's own test rules out only NaN.
bool subnormal_less_f64(const double a, const double b) {
  bool ordered = a <= b;
  return Rank(a) < Rank(b) && ordered;
}

bool subnormal_less_or_equal_f64(const double a, const double b) {
  bool ordered = a <= b;
  return Rank(a) <= Rank(b) && ordered;
}

bool subnormal_equal_f64(const double a, const double b) {
  bool ordered = a == b;
  return Rank(a) == Rank(b) && ordered;
}

double subnormal_floor_f64(const double x) { return floor(NotSubnormal(x)); }

double subnormal_ceil_f64(const double x) { return ceil(NotSubnormal(x)); }
