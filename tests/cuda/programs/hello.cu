// vk-run needs no #include for printf. Blocks print in any order.
__global__ void greet(int value) {
  printf("block %d, thread %d: value %d\n", blockIdx.x, threadIdx.x, value);
}

int main() {
  greet<<<2, 8>>>(10);
  cudaDeviceSynchronize();
  cudaDeviceReset();
  return 0;
}
