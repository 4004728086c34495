// Each group of 256 sorts 512 keys with a bitonic network.
kernel void sort(global const uint* keys, global uint* sorted) {
  local uint run[512];
  uint lane = get_local_id(0), first = get_group_id(0) * 512;
  run[lane] = keys[first + lane];
  run[lane + 256] = keys[first + lane + 256];
  for (uint size = 2; size <= 512; size *= 2) {
    for (uint step = size / 2; step > 0; step /= 2) {
      barrier(CLK_LOCAL_MEM_FENCE);
      uint at = 2 * lane - (lane & (step - 1)), a = run[at], b = run[at + step];
      if ((a > b) == ((at & size) == 0)) {
        run[at] = b;
        run[at + step] = a;
      }
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  sorted[first + lane] = run[lane];
  sorted[first + lane + 256] = run[lane + 256];
  if (first + lane == 0) printf("done\n");
}
