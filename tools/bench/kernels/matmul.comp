#version 450
#extension GL_EXT_debug_printf : require
layout(local_size_x = 256) in;
layout(binding = 0) readonly buffer Size { uint size[]; };
layout(binding = 1) readonly buffer A { float a[]; };
layout(binding = 2) readonly buffer B { float b[]; };
layout(binding = 3) buffer C { float c[]; };
shared float tile_a[256], tile_b[256];

void main() {
  uint n = size[0], lane = gl_LocalInvocationID.x, group = gl_WorkGroupID.x;
  uint x = lane % 16, y = lane / 16;
  uint row = group / (n / 16) * 16 + y, column = (group * 16 & (n - 1)) + x;
  float sum = 0;
  for (uint t = 0; t < n; t += 16) {
    tile_a[lane] = a[row * n + t + x];
    tile_b[lane] = b[(t + y) * n + column];
    barrier();
    for (uint k = 0; k < 16; ++k) sum += tile_a[y * 16 + k] * tile_b[k * 16 + x];
    barrier();
  }
  c[row * n + column] = sum;
  if (row + column == 0) debugPrintfEXT("done\n");
}
