#include <cmath>

#include "check.h"

__constant__ float softening = 0.01f;

struct __align__(16) Body {
  float3 place;
  float mass;
};

__host__ __device__ inline float3 operator-(float3 a, float3 b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
__host__ __device__ inline float3 operator*(float3 a, float k) { return make_float3(a.x * k, a.y * k, a.z * k); }
__host__ __device__ inline void operator+=(float3& a, float3 b) { a.x += b.x, a.y += b.y, a.z += b.z; }
__host__ __device__ inline float dot(float3 a, float3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }

__global__ void accelerate(const Body* bodies, float3* speeds, int count, float time) {
  extern __shared__ Body tile[];
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  float3 pull = {0, 0, 0};
  for (int start = 0; start < count; start += blockDim.x) {
    tile[threadIdx.x] = bodies[start + threadIdx.x];
    __syncthreads();
    for (int j = 0; j < blockDim.x; ++j) {
      const float3 way = tile[j].place - bodies[i].place;
      const float nearness = rsqrtf(dot(way, way) + softening);
      pull += way * (tile[j].mass * nearness * nearness * nearness);
    }
    __syncthreads();
  }
  speeds[i] += pull * time;
}

__global__ void move(Body* bodies, const float3* speeds, float time) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  bodies[i].place += speeds[i] * time;
}

int main() {
  const int count = 256;
  const std::vector<float> numbers = Random<float>(4 * count, 1000, 100);
  Body* bodies = reinterpret_cast<Body*>(Upload(numbers));
  float3* speeds = Upload(std::vector<float3>(count));
  for (int step = 0; step < 5; ++step) {
    accelerate<<<count / 64, 64, 64 * sizeof(Body)>>>(bodies, speeds, count, 0.002f);
    move<<<count / 64, 64>>>(bodies, speeds, 0.002f);
  }
  double speed = 0;
  for (float3 each : Download(speeds, count)) speed += std::sqrt(dot(each, each));
  const float3 first = Download(bodies, 1)[0].place;
  printf("mean speed %.4f, first at %.3f %.3f %.3f\n", speed / count, first.x, first.y, first.z);
}
