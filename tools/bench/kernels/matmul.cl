// c = a * b for square matrices whose side is a power of two.
// Each group of 256 makes one 16 x 16 tile.
kernel void matmul(global const uint* size, global const float* a, global const float* b,
                   global float* c) {
  local float tile_a[256], tile_b[256];
  uint n = size[0], lane = get_local_id(0), group = get_group_id(0);
  uint x = lane % 16, y = lane / 16;
  uint row = group / (n / 16) * 16 + y, column = (group * 16 & (n - 1)) + x;
  float sum = 0;
  for (uint t = 0; t < n; t += 16) {
    tile_a[lane] = a[row * n + t + x];
    tile_b[lane] = b[(t + y) * n + column];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint k = 0; k < 16; ++k) sum += tile_a[y * 16 + k] * tile_b[k * 16 + x];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  c[row * n + column] = sum;
  if (row + column == 0) printf("done\n");
}
