#pragma once

#include <cstdio>
#include <cstdlib>
#include <vector>

#define CHECK(call)                                                  \
  do {                                                               \
    const cudaError_t status = (call);                               \
    if (status != cudaSuccess) {                                     \
      printf("line %d: %s\n", __LINE__, cudaGetErrorString(status)); \
      exit(1);                                                       \
    }                                                                \
  } while (0)

template <typename T>
T* Upload(const std::vector<T>& values) {
  T* device = nullptr;
  CHECK(cudaMalloc(&device, values.size() * sizeof(T)));
  CHECK(cudaMemcpy(device, values.data(), values.size() * sizeof(T), cudaMemcpyHostToDevice));
  return device;
}

template <typename T>
std::vector<T> Download(const T* device, size_t count) {
  std::vector<T> values(count);
  CHECK(cudaGetLastError());
  CHECK(cudaMemcpy(values.data(), device, count * sizeof(T), cudaMemcpyDeviceToHost));
  return values;
}

// Depends on every bit of the values, and on their order.
template <typename T>
unsigned Digest(const std::vector<T>& values) {
  unsigned digest = 0;
  const auto* bytes = reinterpret_cast<const unsigned char*>(values.data());
  for (size_t i = 0; i < values.size() * sizeof(T); ++i) digest = digest * 131 + bytes[i];
  return digest;
}

inline unsigned Next() {
  static unsigned state = 1;
  state = state * 1664525 + 1013904223;
  return state >> 8;
}

template <typename T>
std::vector<T> Random(size_t count, unsigned bound, T scale = 1) {
  std::vector<T> values(count);
  for (T& value : values) value = static_cast<T>(Next() % bound) / scale;
  return values;
}
