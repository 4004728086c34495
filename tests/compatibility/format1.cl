// The source of the module and the reflection file of each format in this folder. It uses each
// part of the ABI: the argument block, launch values, local memory, program data and records.
typedef struct {
  char small;
  double large;
} Pair;

constant char* constant names[] = {"zero", "one"};
global int calls = 40;

kernel void all(Pair pair, global const float* data, local int* shared, global const char* text) {
  const int i = get_global_id(0) - get_global_offset(0);
  shared[get_local_id(0)] = 10 + i;
  barrier(CLK_LOCAL_MEM_FENCE);
  printf("%s of %d: %hhd %.2f %v2hlg %d %s", names[i], (int)get_global_size(0), pair.small, pair.large,
         vload2(i, data), shared[1 - i], text);
  if (i == 1) printf(" %d", ++calls);
  printf("\n");
}
