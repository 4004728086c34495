// The one device: its properties, its limits and waiting for it.

#include <algorithm>
#include <climits>
#include <string>

#include "runner/cuda/context.h"
#include "runner/cuda/limits.h"

using namespace clprintf2vk;
using namespace clprintf2vk::cuda;
using hosted::Session;

namespace {

/// Vulkan does not tell of clocks, buses or registers. Programs divide by those, so they get
/// ordinary values and not 0.
cudaDeviceProp Properties(int device) {
  Require(device == 0, cudaErrorInvalidDevice);
  const Runtime& runtime = Session::Get().runtime();
  const DeviceLimits limits = runtime.limits();
  const auto threads = static_cast<int>(std::min(limits.max_group_items, kMaxThreads));
  cudaDeviceProp properties{
      .gcnArchName = "spirv64",
      .totalGlobalMem = limits.memory_bytes,
      .totalConstMem = 64 << 10,
      .sharedMemPerBlock = limits.local_memory_bytes,
      .sharedMemPerBlockOptin = limits.local_memory_bytes,
      .sharedMemPerMultiprocessor = limits.local_memory_bytes,
      .memPitch = INT_MAX,
      .textureAlignment = 512,
      .major = kArchitecture / 10,
      .minor = kArchitecture % 10,
      .multiProcessorCount = static_cast<int>(limits.compute_units),
      .warpSize = 32,
      .maxThreadsPerBlock = threads,
      .maxThreadsDim = {threads, threads, kMaxBlock.z},
      .maxGridSize = {kMaxGrid.x, kMaxGrid.y, kMaxGrid.z},
      .maxThreadsPerMultiProcessor = threads,
      .maxBlocksPerMultiProcessor = 16,
      .regsPerBlock = 64 << 10,
      .regsPerMultiprocessor = 64 << 10,
      .clockRate = 1'000'000,
      .memoryClockRate = 1'000'000,
      .memoryBusWidth = 128,
      .l2CacheSize = 1 << 20,
      .integrated = limits.shares_host_memory ? 1 : 0,
      .canMapHostMemory = 1,
      .unifiedAddressing = 1,
      .managedMemory = 1,
  };
  runtime.info().name.copy(properties.name, sizeof properties.name - 1);
  return properties;
}

size_t DefaultOf(cudaLimit limit) {
  switch (limit) {
    case cudaLimitStackSize: return 1 << 10;
    case cudaLimitPrintfFifoSize: return kMaxRecordBytes;
    case cudaLimitMallocHeapSize: return 0;
  }
  throw Refusal{cudaErrorInvalidValue};
}

}  // namespace

cudaError_t cudaDriverGetVersion(int* version) { return cudaRuntimeGetVersion(version); }

cudaError_t cudaRuntimeGetVersion(int* version) {
  return Query(version, [](Context&) { return CUDART_VERSION; });
}

cudaError_t cudaGetDeviceCount(int* count) {
  return Query(count, [&](Context&) {
    *count = 0;
    Session::Get();
    return 1;
  });
}

cudaError_t cudaGetDevice(int* device) {
  return Query(device, [](Context&) { return 0; });
}

cudaError_t cudaSetDevice(int device) {
  return Call([&](Context&) { Properties(device); });
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int device) {
  return Query(properties, [&](Context&) { return Properties(device); });
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int device) {
  return Query(value, [&](Context&) {
    const cudaDeviceProp properties = Properties(device);
    switch (attribute) {
#define ATTRIBUTE_CASE(name, number, property) \
  case cudaDevAttr##name: return static_cast<int>(properties.property);
      __CU_ATTRIBUTES(ATTRIBUTE_CASE)
#undef ATTRIBUTE_CASE
    }
    throw Refusal{cudaErrorInvalidValue};
  });
}

cudaError_t cudaDeviceGetLimit(size_t* value, cudaLimit limit) {
  return Query(value, [&](Context& context) {
    return context.limits.emplace(limit, DefaultOf(limit)).first->second;
  });
}

// A limit is only remembered: the room for printf grows by itself, and there is no stack or heap.
cudaError_t cudaDeviceSetLimit(cudaLimit limit, size_t value) {
  return Call([&](Context& context) {
    DefaultOf(limit);
    context.limits[limit] = value;
  });
}

cudaError_t cudaDeviceSynchronize() {
  return Call([](Context& context) { context.Finish(); });
}

cudaError_t cudaDeviceReset() {
  return Call([](Context& context) { context.Reset(); });
}
