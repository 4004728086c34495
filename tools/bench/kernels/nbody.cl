// The pull of all bodies on each one. A body's w is its mass.
kernel void nbody(global const float4* bodies, global float4* pulls) {
  uint i = get_global_id(0), n = get_global_size(0);
  float3 here = bodies[i].xyz, pull = 0;
  for (uint j = 0; j < n; ++j) {
    float4 other = bodies[j];
    float3 d = other.xyz - here;
    float near = rsqrt(d.x * d.x + d.y * d.y + d.z * d.z + 0.5f);
    pull += d * (other.w * near * near * near);
  }
  pulls[i] = (float4)(pull, 0);
  if (i == 0) printf("done\n");
}
