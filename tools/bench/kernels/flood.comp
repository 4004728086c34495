#version 450
#extension GL_EXT_debug_printf : require
layout(local_size_x = 64) in;

void main() {
  uint i = gl_GlobalInvocationID.x;
  debugPrintfEXT("item %u value %d ratio %f\n", i, int(i) * 7 - 1000, float(i) * 0.125);
}
