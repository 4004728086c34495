kernel void hello(int base, global const float* data) {
  int i = get_global_id(0);
  printf("work-item %d: %d, %5.2f, %s\n", i, base + i, data[i], i % 2 ? "odd" : "even");
}
