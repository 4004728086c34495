#version 450
#extension GL_EXT_debug_printf : require
layout(local_size_x = 256) in;
layout(binding = 0) readonly buffer Values { uint values[]; };
layout(binding = 1) buffer Sums { uint sums[]; };
shared uint partial[256];

void main() {
  uint lane = gl_LocalInvocationID.x, group = gl_WorkGroupID.x, sum = 0;
  for (uint k = 0; k < 16; ++k) sum += values[group * 4096 + k * 256 + lane];
  partial[lane] = sum;
  for (uint step = 128; step > 0; step /= 2) {
    barrier();
    if (lane < step) partial[lane] += partial[lane + step];
  }
  if (lane == 0) sums[group] = partial[0];
  if (lane + group == 0) debugPrintfEXT("done\n");
}
