#include "runner/runtime/range.h"

#include <algorithm>
#include <limits>

#include "clprintf2vk/fail.h"

namespace clprintf2vk::runtime {
namespace {

/// Groups of 64 fill a GPU and keep a CPU's cores evenly busy. Every device allows 128.
constexpr uint64_t kPreferredGroupItems = 64;
constexpr uint64_t kPortableGroupItems = 128;
constexpr uint64_t kMaxGroups = std::numeric_limits<uint32_t>::max();
constexpr uint64_t kMaxBlocks = 1 << 20;

Extent Padded(const std::vector<uint64_t>& sizes, uint64_t filler) {
  Extent extent{filler, filler, filler};
  std::ranges::copy(sizes, extent.begin());
  return extent;
}

Extent LargestDividingGroup(const Extent& global, uint64_t items) {
  Extent local{};
  for (size_t i = 0; i < local.size(); ++i) {
    for (local[i] = items; global[i] % local[i] != 0;) --local[i];
    items /= local[i];
  }
  return local;
}

Extent PickLocalSize(const Extent& global) {
  const Extent local = LargestDividingGroup(global, kPreferredGroupItems);
  if (Volume(local) >= kPreferredGroupItems / 2) return local;
  const Extent larger = LargestDividingGroup(global, kPortableGroupItems);
  return Volume(larger) > Volume(local) ? larger : local;
}

Extent ResolveLocalSize(const Kernel& kernel, const Launch& launch, const Extent& global,
                        const SpecValues& spec_values) {
  const Extent given = Padded(launch.local, 1);
  if (!kernel.required_local_size) return launch.local.empty() ? PickLocalSize(global) : given;
  Extent local{};
  std::ranges::copy(*kernel.required_local_size, local.begin());
  // Where a shader takes a size from a specialization constant, the required one is only a default.
  for (const LaunchConstant& constant : kernel.launch_constants) {
    if (!kernel.is_shader) break;
    if (!launch.local.empty()) local[constant.dimension] = given[constant.dimension];
    const auto value = spec_values.find(constant.spec_id);
    if (value != spec_values.end()) local[constant.dimension] = value->second;
  }
  if (!launch.local.empty() && given != local) {
    Fail(ErrorCode::kInvalidArgument,
         "kernel '{}' requires a local size of {}, and the launch asks for {}", kernel.name,
         ToText(local), ToText(given));
  }
  return local;
}

void RoundToWholeGroups(Range& range, const WarningCallback& on_warning) {
  if (range.offset != Extent{})
    Fail(ErrorCode::kInvalidArgument, "a Vulkan shader cannot take a global offset");
  const Extent asked = range.global;
  for (size_t i = 0; i < asked.size(); ++i) range.global[i] = range.Groups(i) * range.local[i];
  if (range.global != asked && Volume(asked) > 1 && on_warning) {
    on_warning(fmt::format("a shader runs in whole groups of {}, so the range {} became {}",
                           ToText(range.local), ToText(asked), ToText(range.global)));
  }
}

struct Stretch {
  uint64_t local;
  uint64_t first;
  uint64_t count;
};

std::vector<Stretch> SplitDimension(uint64_t global, uint64_t local, uint64_t max_count) {
  std::vector<Stretch> stretches;
  const uint64_t full = global / local;
  for (uint64_t first = 0; first < full; first += max_count) {
    stretches.push_back({local, first, std::min(max_count, full - first)});
  }
  if (global % local != 0) stretches.push_back({global % local, full, 1});
  return stretches;
}

}  // namespace

uint64_t Volume(const Extent& extent) {
  uint64_t volume = 1;
  for (const uint64_t size : extent) {
    if (__builtin_mul_overflow(volume, size, &volume)) return std::numeric_limits<uint64_t>::max();
  }
  return volume;
}

std::string ToText(const Extent& extent) {
  return fmt::format("{},{},{}", extent[0], extent[1], extent[2]);
}

Range ResolveRange(const Kernel& kernel, const Launch& launch, const SpecValues& spec_values,
                   const WarningCallback& on_warning) {
  const size_t dimensions =
      std::max({launch.global.size(), launch.local.size(), launch.offset.size(), size_t{1}});
  if (dimensions > 3)
    Fail(ErrorCode::kLimitExceeded, "a launch has at most 3 dimensions, and this one has {}",
         dimensions);
  Range range{.dimensions = static_cast<uint32_t>(dimensions),
              .global = Padded(launch.global, 1),
              .offset = Padded(launch.offset, 0)};
  if (std::ranges::count(range.global, 0) != 0) {
    Fail(ErrorCode::kInvalidArgument, "the global size {} has no work-items", ToText(range.global));
  }
  range.local = ResolveLocalSize(kernel, launch, range.global, spec_values);
  if (std::ranges::count(range.local, 0) != 0) {
    Fail(ErrorCode::kInvalidArgument, "the local size {} has no work-items", ToText(range.local));
  }
  for (size_t i = 0; i < range.global.size(); ++i) {
    if (range.Groups(i) > kMaxGroups) {
      Fail(ErrorCode::kLimitExceeded,
           "the launch has {} groups in dimension {}, and the limit is {}", range.Groups(i), i,
           kMaxGroups);
    }
    if (range.offset[i] > std::numeric_limits<uint64_t>::max() - (range.global[i] - 1)) {
      Fail(ErrorCode::kInvalidArgument, "the global offset {} puts work-item ids beyond 64 bits",
           ToText(range.offset));
    }
  }
  if (kernel.is_shader) RoundToWholeGroups(range, on_warning);
  return range;
}

std::vector<GroupBlock> SplitRange(const Range& range, const Extent& max_count) {
  std::array<std::vector<Stretch>, 3> stretches;
  for (size_t i = 0; i < stretches.size(); ++i) {
    stretches[i] = SplitDimension(range.global[i], range.local[i], max_count[i]);
  }
  if (const uint64_t count =
          Volume({stretches[0].size(), stretches[1].size(), stretches[2].size()});
      count > kMaxBlocks) {
    Fail(ErrorCode::kLimitExceeded, "the range {} would take {} dispatches, and the limit is {}",
         ToText(range.global), count, kMaxBlocks);
  }
  std::vector<GroupBlock> blocks;
  for (const Stretch& z : stretches[2]) {
    for (const Stretch& y : stretches[1]) {
      for (const Stretch& x : stretches[0]) {
        blocks.push_back({{x.local, y.local, z.local},
                          {x.first, y.first, z.first},
                          {x.count, y.count, z.count}});
      }
    }
  }
  return blocks;
}

}  // namespace clprintf2vk::runtime
