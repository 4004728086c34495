#include "translator/quirks/adapt_to_driver.h"

#include <optional>
#include <utility>

#include "translator/abi/quirk.h"
#include "translator/quirks/dropped_barriers.h"
#include "translator/quirks/guard_shader_loops.h"
#include "translator/quirks/idle_loads.h"
#include "translator/quirks/keep_shader_loops.h"
#include "translator/quirks/lost_laps.h"
#include "translator/quirks/mend_rounding.h"
#include "translator/quirks/number_subgroups.h"
#include "translator/quirks/scattered_loads.h"
#include "translator/quirks/separate_shader_counters.h"
#include "translator/quirks/shader_integers.h"
#include "translator/quirks/stack_arrays.h"
#include "translator/quirks/stale_indexes.h"
#include "translator/quirks/subgroup_barriers.h"
#include "translator/quirks/yielding_fences.h"
#include "translator/spirv/float_controls.h"

namespace clprintf2vk {
namespace {

/// Most remedies change nothing in most modules, and then the next one can use the same index.
class SharedIndex {
 public:
  explicit SharedIndex(const spirv::Editor& module) : module_(module) {}

  const spirv::ModuleIndex& Current() {
    if (spirv::Words words = module_.Assemble(); words != words_) {
      words_ = std::move(words);
      index_.emplace(words_);
    }
    return *index_;
  }

 private:
  const spirv::Editor& module_;
  spirv::Words words_;
  std::optional<spirv::ModuleIndex> index_;
};

}  // namespace

void AdaptToDriver(spirv::Editor& module, const Kernel& kernel, const Target& target,
                   const ReadableAddress& readable_address) {
  SharedIndex index(module);
  // Before the fences, since it leaves one.
  if (target.Has(Quirk::kSubgroupBarriersYield)) RemoveSubgroupBarriers(module, index.Current());
  if (target.Has(Quirk::kFencesYield)) ReplaceFences(module, index.Current());
  if (target.Has(Quirk::kEmptyBarriers)) KeepBarriers(module, index.Current());
  if (target.Has(Quirk::kStaleIndexes)) CopyPrivateIndexes(module, index.Current());
  if (target.Has(Quirk::kLostLaps)) KeepConditionalUpdatesRolled(module, index.Current());
  if (target.Has(Quirk::kIdleLoads))
    GuardIdleLoadsInPlace(module, index.Current(), target, readable_address);
  if (!kernel.is_shader && !target.is_portable && target.Has(Quirk::kScatteredLoads))
    KeepWideLoadsTogether(module, index.Current());
  if (kernel.is_shader && target.Has(Quirk::kLostLaps)) KeepVariableUpdatesRolled(module);
  if (kernel.is_shader && target.Has(Quirk::kSignExtensions)) HideShaderSignExtensions(module);
  if (kernel.is_shader && target.Has(Quirk::kWideCompares)) SplitShaderCompares(module);
  if (kernel.is_shader && target.Has(Quirk::kWideShifts)) SplitShaderShifts(module);
  if (kernel.is_shader && target.Has(Quirk::kDeletedLoops)) KeepShaderLoops(module);
  if (kernel.is_shader && target.Has(Quirk::kSharedCounters)) SeparateShaderCounters(module);
  if (kernel.is_shader && target.Has(Quirk::kLostLoopValues)) {
    GuardShaderLoops(module);
    ShutOutSpareLanes(module);
  }
  if (kernel.is_shader && !target.is_portable && target.Has(Quirk::kSubgroupRows))
    NumberSubgroups(module, target.limits.subgroup_size);
  if (target.Has(Quirk::kWrongRounding)) MendRounding(module);
  if (!kernel.is_shader) spirv::FitFloatControls(module, target.limits);
}

void FinishForDriver(spirv::Editor& module, const Kernel& kernel, const Target& target) {
  if (!kernel.is_shader && !target.is_portable) MoveArraysOffStack(module, target);
}

void AdaptToAnyDriver(spirv::Editor& module, const Target& target) {
  SharedIndex index(module);
  if (target.Has(Quirk::kFencesYield)) WidenFences(module, index.Current());
  if (target.Has(Quirk::kEmptyBarriers)) KeepBarriers(module, index.Current());
  if (target.Has(Quirk::kStaleIndexes)) CopyPrivateIndexes(module, index.Current());
  if (target.Has(Quirk::kLostLaps)) KeepConditionalUpdatesRolled(module, index.Current());
}

}  // namespace clprintf2vk
