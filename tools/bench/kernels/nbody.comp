#version 450
#extension GL_EXT_debug_printf : require
layout(local_size_x = 256) in;
layout(binding = 0) readonly buffer Bodies { vec4 bodies[]; };
layout(binding = 1) buffer Pulls { vec4 pulls[]; };

void main() {
  uint i = gl_GlobalInvocationID.x, n = gl_NumWorkGroups.x * 256;
  vec3 here = bodies[i].xyz, pull = vec3(0);
  for (uint j = 0; j < n; ++j) {
    vec4 other = bodies[j];
    vec3 d = other.xyz - here;
    float near = inversesqrt(d.x * d.x + d.y * d.y + d.z * d.z + 0.5);
    pull += d * (other.w * near * near * near);
  }
  pulls[i] = vec4(pull, 0);
  if (i == 0) debugPrintfEXT("done\n");
}
