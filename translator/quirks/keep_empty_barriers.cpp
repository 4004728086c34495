#include "translator/quirks/keep_empty_barriers.h"

#include "translator/ir/builder.h"
#include "translator/spirv/instruction.h"

namespace clprintf2vk {

void KeepEmptyBarriers(ir::Function& function) {
  ir::Builder b(function);
  function.ForEachInst([&](ir::Inst* inst) {
    if (inst->op != ir::Op::kBarrier || !inst->operands[0]->is(spirv::Word(spv::Scope::Workgroup)))
      return;
    ir::Value& semantics = inst->operands[2];
    // Semantics that are chosen at run time already count as all memory.
    if (semantics->is_constant())
      semantics = b.Or(semantics, spirv::Word(spv::MemorySemanticsMask::WorkgroupMemory));
  });
}

}  // namespace clprintf2vk
