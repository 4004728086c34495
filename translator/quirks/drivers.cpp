// Which driver has which quirk.

#include <algorithm>
#include <sstream>
#include <utility>

#include "translator/abi/quirk.h"

namespace clprintf2vk {
namespace {

constexpr uint32_t kAmdVendor = 0x1002;
constexpr uint32_t kNvidiaVendor = 0x10DE;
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

bool IsNvidia(const DriverIdentity& driver) { return driver.vendor_id == kNvidiaVendor; }

bool MaySplitFma(const DriverIdentity& driver) {
  return !IsNvidia(driver) && driver.vendor_id != kAmdVendor;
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

    {Quirk::kLostLoopValues, "lost-loop-values", IsLavapipe},
    {Quirk::kWideCompares, "wide-compares", IsNvidia},
    {Quirk::kWideShifts, "wide-shifts", IsNvidia},
    {Quirk::kSignExtensions, "sign-extensions", IsLikeOldLavapipe},

    {Quirk::kSubgroupCount, "subgroup-count", IsLikeOldLavapipe},
    {Quirk::kStrayShuffles, "stray-shuffles", IsLavapipe},
    {Quirk::kEmptyBarriers, "empty-barriers", IsLikeOldLavapipe},

    {Quirk::kFoldedZeros, "folded-zeros", IsLavapipe},
    {Quirk::kUnfusedFma, "unfused-fma", MaySplitFma},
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
  return std::nullopt;
}

}  // namespace clprintf2vk
