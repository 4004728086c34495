#version 450
#extension GL_EXT_debug_printf : require
layout(local_size_x = 256) in;
layout(binding = 0) readonly buffer Keys { uint keys[]; };
layout(binding = 1) buffer Hashes { uint hashes[]; };

uint stir(uint x, uint round) {
  x = (x ^ x >> 15) * 0x2545F491u + round;
  return x << 13 | x >> 19;
}

void main() {
  uint i = gl_GlobalInvocationID.x, x = keys[i];
  for (uint round = 0; round < 512; ++round) x = stir(x, round);
  hashes[i] = x;
  if (i == 0) debugPrintfEXT("done\n");
}
