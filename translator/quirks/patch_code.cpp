#include "translator/quirks/patch_code.h"

#include <algorithm>

namespace clprintf2vk {

void PatchCode(spirv::Editor& module, const spirv::ModuleIndex& index, const Patch& patch) {
  spirv::Words& functions = module[spirv::Section::kFunctions];
  functions.clear();
  spirv::Code code(module, functions);
  spirv::Words operands;
  for (const spirv::Instruction& inst : index[spirv::Section::kFunctions]) {
    operands.assign(inst.words().begin() + 1, inst.words().end());
    if (patch(code, inst, operands)) spirv::Append(functions, inst.op(), operands);
  }
}

void UseSubgroups(spirv::Editor& module) {
  constexpr uint32_t kFirstVersion = 0x00010300;
  module.set_version(std::max(module.version(), kFirstVersion));
  module.Capability(spv::Capability::GroupNonUniform);
}

}  // namespace clprintf2vk
