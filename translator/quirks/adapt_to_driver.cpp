#include "translator/quirks/adapt_to_driver.h"

#include "translator/abi/quirk.h"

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

/// For llvmpipe 22.3, where a fence yields like a barrier: in a loop whose trip count varies that
/// puts the real barriers out of step. Its atomics are sequentially consistent without fences.
void RemoveFences(spirv::Editor& module) {
  spirv::EraseIf(module[Section::kFunctions], [](const spirv::Instruction& instruction) {
    return instruction.op() == spv::Op::OpMemoryBarrier;
  });
}

}  // namespace

void AdaptToDriver(spirv::Editor& module, const Kernel& kernel, const Target& target) {
  if (kernel.is_shader) return;
  PreserveSubnormals(module, target.limits.preserves_subnormals);
  if (target.Has(Quirk::kFencesYield)) RemoveFences(module);
}

}  // namespace clprintf2vk
