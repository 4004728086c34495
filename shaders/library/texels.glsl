// One channel of an image's texel, to and from the way that it is stored. All but the texel and the
// value come from specialization constants, so a driver keeps only a few of these instructions.

// TypeRow::Encoding in abi/image_formats.h.
const uint kUnorm = 0u;
const uint kSnorm = 1u;
const uint kHalfChannel = 2u;
const uint kFloatChannel = 3u;
const uint kSignedChannel = 4u;
const uint kUnsignedChannel = 5u;
const uint kSrgb = 6u;

// stored / (2^bits - 1). The first term is exact and the second is small, so the sum is rounded as
// the quotient would be, whatever the device's division is like.
float Normalize(const float stored, const uint bits) {
  float scaled = stored * uintBitsToFloat((127u - bits) << 23);
  return scaled + scaled * (1.0 / float((1u << bits) - 1u));
}

float FromSrgb(const float x) {
  float curve = pow((x + 0.055) * (1.0 / 1.055), 2.4);
  return Select(x <= 0.04045, x * (1.0 / 12.92), Select(x == 1.0, x, curve));
}

float ToSrgb(const float x) {
  return Select(x < 0.0031308, x * 12.92, 1.055 * pow(x, 1.0 / 2.4) - 0.055);
}

// The channel has `width` bits at `offset` in the texel. One of no bits reads as `missing`.
uint read_channel(const uint word0, const uint word1, const uint word2, const uint word3,
                  const uint offset, const uint width, const uint encoding, const uint missing) {
  uint held = Select(offset < 64u, Select(offset < 32u, word0, word1),
                     Select(offset < 96u, word2, word3));
  uint spare = (32u - width) & 31u;
  uint at_top = held << ((spare - offset) & 31u);
  bool is_signed = encoding == kSnorm || encoding == kSignedChannel;
  uint stored = Select(is_signed, uint(int(at_top) >> spare), at_top >> spare);

  float fraction = Normalize(float(int(stored)), (width - uint(is_signed)) & 31u);
  fraction = Select(encoding == kSnorm, max(fraction, -1.0), fraction);
  fraction = Select(encoding == kSrgb, FromSrgb(fraction), fraction);
  fraction = Select(encoding == kHalfChannel, f32_from_half(stored), fraction);
  bool is_plain = encoding - kFloatChannel <= kUnsignedChannel - kFloatChannel;
  return Select(width == 0u, missing, Select(is_plain, stored, floatBitsToUint(fraction)));
}

// The `width` bits that stand for `value`, rounded to nearest and saturated.
uint write_channel(const uint value, const uint width, const uint encoding) {
  uint mask = 0xffffffffu >> ((32u - width) & 31u);
  bool is_signed = encoding == kSnorm || encoding == kSignedChannel;
  int highest = int(Select(is_signed, mask >> 1, mask));
  int lowest = int(Select(is_signed, ~(mask >> 1), 0u));

  float x = uintBitsToFloat(Select((value & 0x7fffffffu) > 0x7f800000u, 0u, value));
  x = clamp(x, -2.0, 2.0);
  x = Select(encoding == kSrgb, ToSrgb(x), x);
  int rounded = int(roundEven(x * float(highest)));

  uint stored = uint(clamp(int(Select(encoding == kSignedChannel, value, uint(rounded))), lowest, highest));
  stored = Select(encoding == kUnsignedChannel, min(value, mask), stored);
  stored = Select(encoding == kHalfChannel, half_from_f32(uintBitsToFloat(value), kToNearestEven), stored);
  return Select(width == 0u, 0u, Select(width == 32u, value, stored & mask));
}
