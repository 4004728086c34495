// Counts the steps that the Collatz sequence takes from each work-item's number down to 1.
kernel void collatz(uint first) {
  uint start = first + get_global_id(0), steps = 0;
  for (ulong n = start; n != 1; n = n % 2 ? 3 * n + 1 : n / 2) ++steps;
  printf("%u takes %u steps\n", start, steps);
}
