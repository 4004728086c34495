#include "translator/quirks/adapt_to_driver.h"

#include "translator/abi/quirk.h"
#include "translator/quirks/dropped_barriers.h"
#include "translator/quirks/idle_loads.h"
#include "translator/quirks/stale_indexes.h"
#include "translator/quirks/subgroup_barriers.h"
#include "translator/quirks/yielding_fences.h"

namespace clprintf2vk {

using spirv::Section;

namespace {

/// Asks the driver to keep the subnormals of floats of these widths, as OpenCL would.
void PreserveSubnormals(spirv::Editor& module, const std::set<uint32_t>& widths) {
  const spirv::Id entry = spirv::Instruction(module[Section::kEntryPoints])[2];
  for (const uint32_t width : widths) {
    module.Capability(spv::Capability::DenormPreserve);
    spirv::Append(module[Section::kExecutionModes], spv::Op::OpExecutionMode,
                  {entry, spirv::Word(spv::ExecutionMode::DenormPreserve), width});
  }
}

}  // namespace

void AdaptToDriver(spirv::Editor& module, const Kernel& kernel, const Target& target) {
  // Before the fences, since it leaves one.
  if (target.Has(Quirk::kIdleLoads)) RemoveSubgroupBarriers(module);
  if (target.Has(Quirk::kFencesYield)) ReplaceFences(module);
  if (target.Has(Quirk::kEmptyBarriers)) KeepBarriers(module);
  if (target.Has(Quirk::kFencesYield)) CopyPrivateIndexes(module);
  if (target.Has(Quirk::kIdleLoads)) GuardIdleLoadsInPlace(module);
  if (kernel.is_shader) return;
  PreserveSubnormals(module, target.limits.preserves_subnormals);
}

void AdaptToAnyDriver(spirv::Editor& module, const Target& target) {
  if (target.Has(Quirk::kFencesYield)) WidenFences(module);
  if (target.Has(Quirk::kFencesYield)) CopyPrivateIndexes(module);
}

}  // namespace clprintf2vk
