#include <factor.h>

kernel void scale(global int* value) {
  const int before = *value;
  *value = before * FACTOR + BIAS;
  printf("scaled %d to %d", before, *value);
}
