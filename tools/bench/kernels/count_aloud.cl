kernel void count_aloud(global uint* counts) {
  const uint count = ++counts[get_global_id(0)];
  if (get_global_id(0) == 0) printf("launch %u\n", count);
}
