// Arc sine, arc cosine and arc tangent, in radians and in half turns.

// eighths * pi / 4 + lead + tail, which converts accurately to either unit.
#define Arc SIZED(Arc)
struct Arc {
  real eighths;
  real lead;
  real tail;
};

real InRadians(const Arc arc) {
  pair sum = OrderedSum(arc.eighths * kQuarterPiHead, arc.lead);
  return sum.x + (sum.y + fma(arc.eighths, kQuarterPiTail, arc.tail));
}

real InHalfTurns(const Arc arc) {
  real small = fma(arc.tail, kInversePiPair.x, arc.lead * kInversePiPair.y);
  return fma(arc.eighths, real(0.25), fma(arc.lead, kInversePiPair.x, small));
}

// If `reflect`, then `eighths` * pi / 4 - arc.
Arc ReflectIf(const bool reflect, const real eighths, const Arc arc) {
  return Arc(Select(reflect, eighths - arc.eighths, arc.eighths),
             Select(reflect, -arc.lead, arc.lead), Select(reflect, -arc.tail, arc.tail));
}

// asin |x|. Above 1/2 it is pi / 2 - 2 asin sqrt((1 - |x|) / 2).
Arc ArcSine(const real x) {
  real a = abs(x);
  bool steep = a > 0.5;
  real z = Select(steep, 0.5 - 0.5 * a, a * a);
  pair s = SelectPair(steep, -2.0 * SquareRoot(z), pair(a, 0));
  return Arc(Select(steep, real(2), kZero), s.x, fma(Rounded(s) * z, AsinSeries(z), s.y));
}

Arc ArcCosine(const real x) {
  return ReflectIf(x < 0.0, real(4), ReflectIf(true, real(2), ArcSine(x)));
}

// The angle of the point (x, |y|).
Arc ArcTangent(const real y, const real x) {
  bool steep = abs(y) > abs(x);
  real low = Select(steep, abs(x), abs(y));
  real high = Select(steep, abs(y), abs(x));
  // Keeps the sum finite and the divisor in the range where Vulkan's division is accurate, and
  // the difference clear of underflow.
  const real kLarge = 1.0 / kEpsilon;
  real scale = Select(high > kLarge, real(0.0625), Select(high < 1.0, kLarge, kOne));
  low *= scale;
  high *= scale;

  // Above 1/2, atan t = pi / 4 + atan((t - 1) / (t + 1)).
  bool diagonal = low > 0.5 * high || low == kInfinity;
  real t = Select(diagonal, low - high, low) / Select(diagonal, low + high, high);
  t = Select(low == high, kZero, t);
  real z = t * t;
  Arc arc = Arc(Select(diagonal, kOne, kZero), t, t * z * AtanSeries(z));
  return ReflectIf(IsNegative(x), real(4), ReflectIf(steep, real(2), arc));
}

#define HalfTurns(radians) Product(radians, kInversePiPair.x)

real SIZED(asin)(const real x) { return UnlessTiny(x, x, CopySign(InRadians(ArcSine(x)), x)); }

real SIZED(asinpi)(const real x) {
  return UnlessTiny(x, HalfTurns(x), CopySign(InHalfTurns(ArcSine(x)), x));
}

real SIZED(acos)(const real x) { return InRadians(ArcCosine(x)); }

real SIZED(acospi)(const real x) { return InHalfTurns(ArcCosine(x)); }

real SIZED(atan)(const real x) {
  return UnlessTiny(x, x, CopySign(InRadians(ArcTangent(x, kOne)), x));
}

real SIZED(atanpi)(const real x) {
  return UnlessTiny(x, HalfTurns(x), CopySign(InHalfTurns(ArcTangent(x, kOne)), x));
}

#if kWidth == 32
float atan2_f32(const float y, const float x) { return CopySign(InRadians(ArcTangent(y, x)), y); }

float atan2pi_f32(const float y, const float x) {
  return CopySign(InHalfTurns(ArcTangent(y, x)), y);
}
#else
// Unless both are tiny, a subnormal coordinate matters only where the angle is the slope.
Arc AngleOfPoint(const double y, const double x) {
  bool tiny = AreTiny(x, y);
  return ArcTangent(Select(tiny, enlarge_f64(y), y), Select(tiny, enlarge_f64(x), x));
}

bool AngleIsSlope(const double slope, const double x) {
  bool faces_right = !IsNegative(x);
  return abs(slope) < kEpsilon && faces_right;
}

double atan2_f64(const double y, const double x) {
  double slope = Quotient(y, x);
  return Select(AngleIsSlope(slope, x), slope, CopySign(InRadians(AngleOfPoint(y, x)), y));
}

double atan2pi_f64(const double y, const double x) {
  double slope = Quotient(y, x);
  double result = CopySign(InHalfTurns(AngleOfPoint(y, x)), y);
  return Select(AngleIsSlope(slope, x), HalfTurns(slope), result);
}
#endif
