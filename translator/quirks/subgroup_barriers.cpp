#include "translator/quirks/subgroup_barriers.h"

#include "translator/quirks/patch_code.h"

namespace clprintf2vk {

using spirv::Word;
using spv::Scope;

void RemoveSubgroupBarriers(spirv::Editor& module, const spirv::ModuleIndex& index) {
  PatchCode(module, index, [&](spirv::Code& code, const spirv::Instruction& inst, spirv::Words&) {
    if (inst.op() != spv::Op::OpControlBarrier) return true;
    if (index.ConstantValue(inst[1]) != Word(Scope::Subgroup)) return true;
    if (index.ConstantValue(inst[3]) != 0)
      code.Effect(spv::Op::OpMemoryBarrier, {inst[2], inst[3]});
    return false;
  });
}

}  // namespace clprintf2vk
