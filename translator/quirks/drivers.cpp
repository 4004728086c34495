// Which driver has which quirk.

#include <algorithm>
#include <sstream>
#include <utility>

#include "translator/abi/device_doubles.h"
#include "translator/abi/quirk.h"

namespace clprintf2vk {
namespace {

constexpr uint32_t kNvidiaVendor = 0x10DE;
constexpr uint32_t kRadvDriver = 3;       // VK_DRIVER_ID_MESA_RADV
constexpr uint32_t kNvidiaDriver = 4;     // VK_DRIVER_ID_NVIDIA_PROPRIETARY
constexpr uint32_t kLavapipeDriver = 13;  // VK_DRIVER_ID_MESA_LLVMPIPE

using Version = std::pair<int, int>;

// The two versions of lavapipe that are tested. One in between gets the remedies of both.
constexpr Version kOldLavapipe{22, 3};
constexpr Version kNewLavapipe{26, 2};

Version MesaVersion(const DriverIdentity& driver) {
  std::istringstream info(driver.driver_info);
  std::string mesa;
  Version version;
  char dot = 0;
  info >> mesa >> version.first >> dot >> version.second;
  return version;
}

bool IsLavapipe(const DriverIdentity& driver) { return driver.driver_id == kLavapipeDriver; }

bool IsLikeOldLavapipe(const DriverIdentity& driver) {
  return IsLavapipe(driver) && MesaVersion(driver) < kNewLavapipe;
}

bool IsLikeNewLavapipe(const DriverIdentity& driver) {
  return IsLavapipe(driver) && MesaVersion(driver) > kOldLavapipe;
}

bool IsOldLavapipe(const DriverIdentity& driver) {
  return IsLavapipe(driver) && !IsLikeNewLavapipe(driver);
}

/// The remedy is only for speed, and rests on how this one version works.
bool BranchesToGather(const DriverIdentity& driver) {
  return IsLavapipe(driver) && MesaVersion(driver) == kNewLavapipe && driver.host_lacks_gathers;
}

bool IsNvidia(const DriverIdentity& driver) { return driver.vendor_id == kNvidiaVendor; }

/// Not Mesa's driver for the same hardware, which has another compiler.
bool IsNvidiasOwn(const DriverIdentity& driver) { return driver.driver_id == kNvidiaDriver; }

/// RADV splits a float fma before RDNA 2. It puts the chip's family in the device's name.
bool IsRadvThatFuses(const DriverIdentity& driver) {
  constexpr std::string_view kFamilies[] = {"RADV NAVI2",     "RADV NAVI3",   "RADV VANGOGH",
                                            "RADV REMBRANDT", "RADV RAPHAEL", "RADV PHOENIX",
                                            "RADV GFX103",    "RADV GFX11",   "RADV GFX12"};
  return driver.driver_id == kRadvDriver &&
         std::ranges::any_of(kFamilies, [&](std::string_view family) {
           return driver.device_name.find(family) != std::string::npos;
         });
}

// Vulkan allows each of these three, so a driver has it unless it is known not to.

bool MaySplitFma(const DriverIdentity& driver) {
  return !IsNvidiasOwn(driver) && !IsRadvThatFuses(driver);
}

bool MayDivideInexactly(const DriverIdentity& driver) {
  return !IsNvidiasOwn(driver) && !IsLavapipe(driver);
}

bool MayFlushDoubles(const DriverIdentity& driver) {
  return !IsNvidiasOwn(driver) && !IsOldLavapipe(driver);
}

struct Row {
  Quirk quirk;
  std::string_view name;
  bool (*applies)(const DriverIdentity&);
};

constexpr Row kRows[] = {
    {Quirk::kLoopLimit, "loop-limit", IsLikeOldLavapipe},
    {Quirk::kDeletedLoops, "deleted-loops", [](const DriverIdentity&) { return true; }},
    {Quirk::kFencesYield, "fences-yield", IsLikeOldLavapipe},
    {Quirk::kIdleLoads, "idle-loads", IsLikeNewLavapipe},
    {Quirk::kSubgroupBarriersYield, "subgroup-barriers-yield", IsLikeNewLavapipe},
    {Quirk::kStaleIndexes, "stale-indexes", IsLikeOldLavapipe},

    {Quirk::kLostLoopValues, "lost-loop-values", IsLikeOldLavapipe},
    {Quirk::kLostLaps, "lost-laps", IsNvidia},
    {Quirk::kSharedCounters, "shared-counters", IsNvidia},
    {Quirk::kWideCompares, "wide-compares", IsNvidia},
    {Quirk::kWideShifts, "wide-shifts", IsNvidia},
    {Quirk::kSignExtensions, "sign-extensions", IsLikeOldLavapipe},

    {Quirk::kSubgroupCount, "subgroup-count", IsLikeOldLavapipe},
    {Quirk::kSubgroupRows, "subgroup-rows", IsOldLavapipe},
    {Quirk::kStrayShuffles, "stray-shuffles", IsLavapipe},
    {Quirk::kEmptyBarriers, "empty-barriers", IsLikeOldLavapipe},

    {Quirk::kFoldedZeros, "folded-zeros", IsLavapipe},
    {Quirk::kFoldedHalves, "folded-halves", [](const DriverIdentity&) { return true; }},
    {Quirk::kUnfusedFma, "unfused-fma", MaySplitFma},
    {Quirk::kWrongRounding, "wrong-rounding", IsLavapipe},
    {Quirk::kInexactDivision, "inexact-division", MayDivideInexactly},
    {Quirk::kFlushedSubnormals, "flushed-subnormals", MayFlushDoubles},

    {Quirk::kScatteredLoads, "scattered-loads", IsNvidiasOwn},

    {Quirk::kInlinedCalls, "inlined-calls", IsLavapipe},
    {Quirk::kPairedUses, "paired-uses", IsLikeOldLavapipe},
    {Quirk::kZeroedArrays, "zeroed-arrays", IsLavapipe},
    {Quirk::kLaneLoops, "lane-loops", IsOldLavapipe},
    {Quirk::kBranchingGathers, "branching-gathers", BranchesToGather},
};

}  // namespace

uint64_t QuirksOf(const DriverIdentity& driver) {
  Target target{.quirks = 0};
  for (const Row& row : kRows) target.Set(row.quirk, row.applies(driver));
  return target.quirks;
}

std::vector<std::string_view> QuirkNames() {
  std::vector<std::string_view> names;
  for (const Row& row : kRows) names.push_back(row.name);
  return names;
}

std::optional<Quirk> QuirkNamed(std::string_view name) {
  const Row* row = std::ranges::find(kRows, name, &Row::name);
  if (row == std::end(kRows)) return std::nullopt;
  return row->quirk;
}

std::optional<uint32_t> DeviceConstant(LaunchConstant::Kind kind, const Target& target) {
  if (kind == LaunchConstant::Kind::kDeviceFusesFma) return !target.Has(Quirk::kUnfusedFma);
  if (kind == LaunchConstant::Kind::kDeviceDoubles) return DoubleFlagsOf(target);
  return std::nullopt;
}

}  // namespace clprintf2vk
