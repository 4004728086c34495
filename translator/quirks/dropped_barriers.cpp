#include "translator/quirks/dropped_barriers.h"

#include "translator/quirks/patch_code.h"

namespace clprintf2vk {

using spirv::Word;
using spv::Scope;
using Semantics = spv::MemorySemanticsMask;

void KeepBarriers(spirv::Editor& module, const spirv::ModuleIndex& index) {
  constexpr uint32_t kShared = Word(Semantics::WorkgroupMemory) | Word(Semantics::UniformMemory);
  constexpr uint32_t kOrder = Word(Semantics::AcquireRelease);
  PatchCode(module, index, [&](spirv::Code& code, const spirv::Instruction& inst, spirv::Words&) {
    if (inst.op() != spv::Op::OpControlBarrier) return true;
    if (index.ConstantValue(inst[1]) != Word(Scope::Workgroup)) return true;
    const std::optional<uint64_t> scope = index.ConstantValue(inst[2]);
    const uint64_t semantics = index.ConstantValue(inst[3]).value_or(0);
    const bool is_kept = (scope == Word(Scope::Workgroup) || scope == Word(Scope::Device)) &&
                         (semantics & kOrder) != 0 && (semantics & kShared) != 0;
    if (is_kept) return true;
    code.Effect(inst.op(), {inst[1], inst[1], code.Constant(kOrder | kShared)});
    return index.ConstantValue(inst[3]) != 0U;
  });
}

}  // namespace clprintf2vk
