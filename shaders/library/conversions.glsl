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

// No arithmetic in double, so that a float can be widened and printed without Float64.
double f64_from_f32(const float x) {
  uint bits = floatBitsToUint(x);
  uint magnitude = bits & 0x7fffffffu;
  bool subnormal = magnitude < 0x800000u;
  // A subnormal is its fraction, as an integer, times 2^-149.
  uint normal = Select(subnormal, floatBitsToUint(float(int(magnitude))), magnitude);
  uint rebias = Select(subnormal, 896u - 149u, Select(magnitude >= 0x7f800000u, 1792u, 896u));
  uint high = Select(magnitude == 0u, 0u, (normal >> 3) + (rebias << 20));
  return packDouble2x32(uvec2(normal << 29, high | (bits & 0x80000000u)));
}

float f32_from_u64(const uint64_t magnitude, const bool negative, const uint mode) {
  return ConvertInteger_f32(magnitude, negative, mode);
}

double f64_from_u64(const uint64_t magnitude, const bool negative, const uint mode) {
  return ConvertInteger_f64(magnitude, negative, mode);
}
