#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <vector>

#include "clprintf2vk/cuda.h"
#include "clprintf2vk/demangle.h"
#include "clprintf2vk/fail.h"
#include "runner/cuda/context.h"
#include "runner/cuda/limits.h"

using namespace clprintf2vk;
using namespace clprintf2vk::cuda;
using hosted::Session;

namespace {

struct Configuration {
  dim3 grid;
  dim3 block;
  size_t shared_bytes = 0;
  cudaStream_t stream = nullptr;
};

/// A stack, because a launch's arguments may make launches of their own. It has no destructor, so
/// that those of the program's globals can still launch.
thread_local std::array<Configuration, 64> configurations;
thread_local size_t configuration_count = 0;

bool Fits(dim3 size, dim3 limit) {
  return size.x - 1 < limit.x && size.y - 1 < limit.y && size.z - 1 < limit.z;
}

void RequireValid(const Kernel& kernel, dim3 grid, dim3 block, size_t shared_bytes) {
  const bool has_valid_shape =
      Fits(grid, kMaxGrid) && Fits(block, kMaxBlock) && block.x * block.y * block.z <= kMaxThreads;
  if (has_valid_shape && shared_bytes <= kMaxSharedBytes) return;
  hosted::ReportWarning(fmt::format(
      "'{}' is not launched: CUDA does not allow <<<({},{},{}), ({},{},{}), {}>>>",
      ShownName(kernel.name), grid.x, grid.y, grid.z, block.x, block.y, block.z, shared_bytes));
  // Before CUDA 13 this was cudaErrorInvalidConfiguration.
  throw Refusal{cudaErrorInvalidValue};
}

DeviceArgument PointerArgument(const Context& context, const Kernel& kernel,
                               const Parameter& parameter, const void* pointer) {
  std::optional<Place> place = context.allocations.Find(pointer);
  if (!place) place = context.allocations.FindIfJustBefore(pointer);
  if (place) return DevicePointer{place->buffer, place->offset};
  if (pointer != nullptr) {
    hosted::ReportWarning(
        fmt::format("argument '{}' of '{}' is {}, which is not device memory, so the kernel gets a "
                    "null pointer",
                    parameter.name, ShownName(kernel.name), pointer));
  }
  return NullArgument{};
}

std::vector<DeviceArgument> Arguments(const Context& context, const Kernel& kernel, void** values,
                                      size_t shared_bytes) {
  std::vector<DeviceArgument> arguments;
  for (const Parameter& parameter : kernel.parameters) {
    if (parameter.type == kDynamicSharedType) {
      arguments.emplace_back(LocalArgument{shared_bytes});
      continue;
    }
    Require(values != nullptr);
    const void* value = values[arguments.size()];
    if (parameter.kind == Parameter::Kind::kBuffer) {
      arguments.push_back(
          PointerArgument(context, kernel, parameter, *static_cast<const void* const*>(value)));
    } else {
      const auto* bytes = static_cast<const std::byte*>(value);
      arguments.emplace_back(DeviceValue{{bytes, bytes + parameter.size}, {}});
    }
  }
  return arguments;
}

Launch RangeOf(dim3 grid, dim3 block) {
  Launch launch{.global = {uint64_t{grid.x} * block.x, uint64_t{grid.y} * block.y,
                           uint64_t{grid.z} * block.z},
                .local = {block.x, block.y, block.z}};
  while (launch.global.size() > 1 && launch.global.back() == 1) {
    launch.global.pop_back();
    launch.local.pop_back();
  }
  return launch;
}

}  // namespace

cudaError_t cudaLaunchKernel(const void* kernel, dim3 grid, dim3 block, void** arguments,
                             size_t shared_bytes, cudaStream_t stream) {
  return CallOnDevice([&](Context& context) {
    context.RequireStream(stream);
    if (!context.registry.Knows(kernel))
      hosted::ReportWarning("nothing is launched: the function is no kernel of this program");
    const hosted::ModuleKernel& loaded = context.registry.KernelAt(kernel);
    const Kernel& description = loaded.description();
    RequireValid(description, grid, block, shared_bytes);
    context.NoteLaunch(Session::Get().Enqueue(
        loaded, Arguments(context, description, arguments, shared_bytes), RangeOf(grid, block)));
  });
}

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, const void* kernel) {
  return Query(attributes, [&](Context& context) {
    const uint64_t used = context.registry.KernelAt(kernel).description().local_memory_size;
    const DeviceLimits limits = Session::Get().runtime().limits();
    return cudaFuncAttributes{
        .sharedSizeBytes = used,
        .maxThreadsPerBlock = static_cast<int>(std::min(limits.max_group_items, kMaxThreads)),
        .ptxVersion = kArchitecture,
        .binaryVersion = kArchitecture,
        .maxDynamicSharedSizeBytes = static_cast<int>(limits.local_memory_bytes -
                                                      std::min(used, limits.local_memory_bytes))};
  });
}

cudaError_t hipLaunchKernel(const void* kernel, dim3 grid, dim3 block, void** arguments,
                            size_t shared_bytes, cudaStream_t stream) {
  return cudaLaunchKernel(kernel, grid, block, arguments, shared_bytes, stream);
}

cudaError_t __hipPushCallConfiguration(dim3 grid, dim3 block, size_t shared_bytes,
                                       cudaStream_t stream) {
  return Call([&](Context&) {
    if (configuration_count == configurations.size())
      Fail(ErrorCode::kLimitExceeded, "launches are nested too deeply in each other's arguments");
    configurations[configuration_count++] = {grid, block, shared_bytes, stream};
  });
}

cudaError_t __hipPopCallConfiguration(dim3* grid, dim3* block, size_t* shared_bytes,
                                      cudaStream_t* stream) {
  // A call through a pointer may come with no configuration, and then the launch is refused.
  const Configuration last =
      configuration_count == 0 ? Configuration{.grid = 0} : configurations[--configuration_count];
  *grid = last.grid;
  *block = last.block;
  *shared_bytes = last.shared_bytes;
  *stream = last.stream;
  return cudaSuccess;
}
