uint stir(uint x, uint round) {
  x = (x ^ x >> 15) * 0x2545F491u + round;
  return rotate(x, 13u);
}

kernel void hash(global const uint* keys, global uint* hashes) {
  uint i = get_global_id(0), x = keys[i];
  for (uint round = 0; round < 512; ++round) x = stir(x, round);
  hashes[i] = x;
  if (i == 0) printf("done\n");
}
