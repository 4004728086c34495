#include "translator/transport/adapt_to_driver.h"

namespace clprintf2vk::transport {

using spirv::Section;

void PreserveSubnormals(spirv::Editor& module, std::span<const uint32_t> widths) {
  const spirv::Id entry = spirv::Instruction(module[Section::kEntryPoints])[2];
  for (const uint32_t width : widths) {
    module.Capability(spv::Capability::DenormPreserve);
    spirv::Append(module[Section::kExecutionModes], spv::Op::OpExecutionMode,
                  {entry, spirv::Word(spv::ExecutionMode::DenormPreserve), width});
  }
}

void RemoveFences(spirv::Editor& module) {
  spirv::EraseIf(module[Section::kFunctions], [](const spirv::Instruction& instruction) {
    return instruction.op() == spv::Op::OpMemoryBarrier;
  });
}

}  // namespace clprintf2vk::transport
