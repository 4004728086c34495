// Each group of 256 sums 4096 values.
kernel void reduction(global const uint* values, global uint* sums) {
  local uint partial[256];
  uint lane = get_local_id(0), group = get_group_id(0), sum = 0;
  for (uint k = 0; k < 16; ++k) sum += values[group * 4096 + k * 256 + lane];
  partial[lane] = sum;
  for (uint step = 128; step > 0; step /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (lane < step) partial[lane] += partial[lane + step];
  }
  if (lane == 0) sums[group] = partial[0];
  if (lane + group == 0) printf("done\n");
}
