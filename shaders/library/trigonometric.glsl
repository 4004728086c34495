// Sine, cosine and tangent, of radians and of half turns.

// These two give a leading term and a tail that is smaller, but not negligible beside it.
pair SinTerms(const pair r) {
  real z = r.x * r.x;
  return pair(r.x, fma(r.x * z, SinSeries(z), r.y));
}

pair CosTerms(const pair r) {
  real z = r.x * r.x;
  pair leading = OrderedSum(kOne, -0.5 * z);
  return pair(leading.x, fma(z * z, CosSeries(z), fma(-r.x, r.y, leading.y)));
}

// The sine of the angle plus `quarter_turns`.
pair Sine(const ReducedAngle angle, const int quarter_turns) {
  int quadrant = angle.quadrant + quarter_turns;
  pair terms = SelectPair((quadrant & 1) != 0, CosTerms(angle.rest), SinTerms(angle.rest));
  return SelectPair((quadrant & 2) != 0, -terms, terms);
}

real RoundedSine(const ReducedAngle angle, const int quarter_turns) {
  pair terms = Sine(angle, quarter_turns);
  return Rounded(terms);
}

real Tangent(const ReducedAngle angle) {
  pair sine = SinTerms(angle.rest);
  pair cosine = CosTerms(angle.rest);
  sine = OrderedSum(sine.x, sine.y);
  cosine = OrderedSum(cosine.x, cosine.y);
  bool odd = (angle.quadrant & 1) != 0;
  pair quotient = Divide(SelectPair(odd, -cosine, sine), SelectPair(odd, sine, cosine));
  return Select(abs(sine.x) < kEpsilon * kEpsilon, angle.rest.x, Rounded(quotient));
}

real SIZED(sin)(const real x) {
  return UnlessTiny(x, x, FlipSign(RoundedSine(ReduceRadians(x), 0), x));
}

real SIZED(cos)(const real x) { return RoundedSine(ReduceRadians(x), 1); }

real SIZED(sincos)(const real x) { return SIZED(sin)(x); }

real SIZED(sincos_out)(const real x) { return SIZED(cos)(x); }

real SIZED(tan)(const real x) { return UnlessTiny(x, x, FlipSign(Tangent(ReduceRadians(x)), x)); }

// OpenCL fixes the sign of each zero and pole of the next three.
real WithoutNegativeZero(const real x) { return Select(x == 0.0, FromBits(MagnitudeBits(x)), x); }

real SIZED(sinpi)(const real x) {
  real result = FlipSign(WithoutNegativeZero(RoundedSine(ReduceHalfTurns(x), 0)), x);
  return UnlessTiny(x, Product(x, kPiPair.x), result);
}

real SIZED(cospi)(const real x) { return WithoutNegativeZero(RoundedSine(ReduceHalfTurns(x), 1)); }

real SIZED(tanpi)(const real x) {
  ReducedAngle angle = ReduceHalfTurns(x);
  word on_axis = Select((angle.quadrant & 1) != 0, kInfinityBits, word(0)) |
                 Select((angle.quadrant & 2) != 0, kSignBit, word(0));
  real result = FlipSign(Select(angle.rest.x == 0.0, FromBits(on_axis), Tangent(angle)), x);
  return UnlessTiny(x, Product(x, kPiPair.x), result);
}
