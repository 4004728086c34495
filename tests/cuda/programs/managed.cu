#include "check.h"

struct Node {
  int value;
  Node* next;
};

__managed__ int total = 100;
__device__ __managed__ float halves[4];

__global__ void walk(Node* node, const char* label) {
  for (; node != nullptr; node = node->next) {
    total += node->value;
    node->value *= 2;
  }
  printf("%s: %d\n", label, total);
}

__global__ void scale(int** rows, int* pinned) {
  rows[blockIdx.x][threadIdx.x] *= 10;
  atomicAdd(pinned + blockIdx.x, rows[blockIdx.x][threadIdx.x]);
  if (blockIdx.x == 0) halves[threadIdx.x] = threadIdx.x / 2.0f;
}

int main() {
  Node* head = nullptr;
  for (int value = 1; value <= 4; ++value) {
    Node* node;
    CHECK(cudaMallocManaged(&node, sizeof(Node)));
    *node = {value, head};
    head = node;
  }
  char* label;
  CHECK(cudaMallocManaged(&label, 16));
  strcpy(label, "list");
  total += 5;
  walk<<<1, 1>>>(head, label);
  printf("launched\n");
  CHECK(cudaDeviceSynchronize());
  printf("head %d, total %d\n", head->value, total);

  const std::vector<int*> rows{Upload<int>({1, 2, 3, 4}), Upload<int>({0, 5, 6, 7, 8}) + 1};
  int *pinned, *seen_by_device;
  CHECK(cudaHostAlloc(&pinned, 2 * sizeof(int), cudaHostAllocMapped));
  CHECK(cudaHostGetDevicePointer(&seen_by_device, pinned, 0));
  pinned[0] = pinned[1] = 1;
  scale<<<2, 4>>>(Upload(rows), seen_by_device);
  CHECK(cudaDeviceSynchronize());
  printf("%d %d %d %g\n", pinned[0], pinned[1], Download(rows[1], 4)[3], halves[3]);
  CHECK(cudaFreeHost(pinned));
  CHECK(cudaFree(label));
}
