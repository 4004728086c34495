#include "translator/quirks/patch_code.h"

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

}  // namespace clprintf2vk
