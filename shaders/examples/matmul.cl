// c = a * b, for n x n matrices in row order. It has one fault, which docs/tutorial.md tracks down.
#define TILE 4

kernel __attribute__((reqd_work_group_size(TILE, TILE, 1)))
void matmul(int n, global const float* a, global const float* b, global float* c) {
  local float a_tile[TILE][TILE];
  local float b_tile[TILE][TILE];
  const int x = get_local_id(0), y = get_local_id(1);
  const int column = get_global_id(0), row = get_global_id(1);

  float sum = 0;
  for (int start = 0; start < n; start += TILE) {
    a_tile[y][x] = row < n && start + x <= n ? a[row * n + start + x] : 0;
    b_tile[y][x] = column < n && start + y < n ? b[(start + y) * n + column] : 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = 0; k < TILE; ++k) {
#ifdef TRACE
      printf("term %d: %g * %g\n", start + k, a_tile[y][k], b_tile[k][x]);
#endif
      sum += a_tile[y][k] * b_tile[k][x];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (row < n && column < n) c[row * n + column] = sum;
}
