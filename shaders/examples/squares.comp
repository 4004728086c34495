#version 450
#extension GL_EXT_debug_printf : require

layout(local_size_x = 4) in;
layout(binding = 0) buffer Values { int values[]; };

void main() {
  uint i = gl_GlobalInvocationID.x;
  debugPrintfEXT("%d squared is %d\n", values[i], values[i] * values[i]);
  values[i] *= values[i];
}
