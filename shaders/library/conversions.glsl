// Conversions between formats, in each of OpenCL's rounding modes.

uint half_from_f32(const float x, const uint mode) { return Narrow(x, 16, 10, mode); }

uint half_from_f64(const double x, const uint mode) { return Narrow(x, 16, 10, mode); }

float f32_from_f64(const double x, const uint mode) {
  return uintBitsToFloat(Narrow(x, 32, 23, mode));
}

// Vulkan lets unpackHalf2x16 flush subnormals, which OpenCL requires of half.
float f32_from_half(const uint bits) {
  uint magnitude = bits & 0x7fffu;
  uint normal = (magnitude << 13) + Select(magnitude >= 0x7c00u, 224u << 23, 112u << 23);
  uint subnormal = floatBitsToUint(float(int(magnitude)) * (1.0 / 16777216.0));
  return uintBitsToFloat(Select(magnitude < 0x400u, subnormal, normal) | ((bits & 0x8000u) << 16));
}

double f64_from_f32(const float x) {
  const double kSmallestFloat = 1.4012984643248171e-45LF;
  int bits = floatBitsToInt(x);
  int magnitude = bits & 0x7fffffff;
  double subnormal = double(magnitude) * Select(bits < 0, -kSmallestFloat, kSmallestFloat);
  return Select(magnitude < 0x800000, subnormal, double(x));
}

float f32_from_u64(const uint64_t magnitude, const bool negative, const uint mode) {
  return ConvertInteger_f32(magnitude, negative, mode);
}

double f64_from_u64(const uint64_t magnitude, const bool negative, const uint mode) {
  return ConvertInteger_f64(magnitude, negative, mode);
}
