#version 450
#extension GL_EXT_debug_printf : require
layout(local_size_x = 256) in;
layout(binding = 0) readonly buffer Keys { uint keys[]; };
layout(binding = 1) buffer Sorted { uint sorted[]; };
shared uint run[512];

void main() {
  uint lane = gl_LocalInvocationID.x, first = gl_WorkGroupID.x * 512;
  run[lane] = keys[first + lane];
  run[lane + 256] = keys[first + lane + 256];
  for (uint size = 2; size <= 512; size *= 2) {
    for (uint step = size / 2; step > 0; step /= 2) {
      barrier();
      uint at = 2 * lane - (lane & (step - 1)), a = run[at], b = run[at + step];
      if ((a > b) == ((at & size) == 0)) {
        run[at] = b;
        run[at + step] = a;
      }
    }
  }
  barrier();
  sorted[first + lane] = run[lane];
  sorted[first + lane + 256] = run[lane + 256];
  if (first + lane == 0) debugPrintfEXT("done\n");
}
