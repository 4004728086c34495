// OpenCL's common functions.

real SIZED(fclamp)(const real x, const real low, const real high) {
  return SIZED(fmin)(SIZED(fmax)(x, low), high);
}

real SIZED(fmax_common)(const real x, const real y) { return SIZED(fmax)(x, y); }

real SIZED(fmin_common)(const real x, const real y) { return SIZED(fmin)(x, y); }

real SIZED(degrees)(const real x) { return x * kDegreesPerRadian; }

real SIZED(radians)(const real x) { return x * kRadiansPerDegree; }

real SIZED(mix)(const real x, const real y, const real a) { return x + (y - x) * a; }

real SIZED(step)(const real edge, const real x) { return Select(x < edge, kZero, kOne); }

real SIZED(smoothstep)(const real low, const real high, const real x) {
  real t = SIZED(fclamp)((x - low) / (high - low), kZero, kOne);
  return t * t * (3.0 - 2.0 * t);
}

real SIZED(sign)(const real x) {
  return Select(isnan(x), kZero, CopySign(Select(MagnitudeBits(x) == word(0), kZero, kOne), x));
}
