#include "translator/checks/orderings.h"

#include "translator/ir/warp.h"
#include "translator/spirv/instruction.h"

namespace clprintf2vk::checks {

using ir::Op;
using spirv::Word;

bool IsGroupBarrier(const ir::Inst* inst) {
  return inst->op == Op::kBarrier && !inst->is_unchecked &&
         inst->operands[0]->is(Word(spv::Scope::Workgroup));
}

bool IsTeamMeeting(const ir::Inst* inst) {
  if (inst->is_unchecked) return false;
  switch (inst->op) {
    case Op::kBarrier: return !IsGroupBarrier(inst);
    case Op::kSubgroup:
      return ir::SubgroupOperation::Unpack(inst->immediate).op != spv::Op::OpGroupNonUniformElect;
    case Op::kWarp: return ir::WaitsForMask(static_cast<ir::WarpOperation>(inst->immediate));
    default: return false;
  }
}

ir::Value Orders(ir::Builder& b, const ir::Inst* meeting, ir::Space space) {
  using Semantics = spv::MemorySemanticsMask;
  constexpr uint32_t kGlobal = Word(Semantics::CrossWorkgroupMemory) |
                               Word(Semantics::UniformMemory) | Word(Semantics::ImageMemory);
  if (meeting->op != Op::kBarrier) return b.Bool(true);
  return b.Ne(b.And(meeting->operands[2],
                    space == ir::Space::kLocal ? Word(Semantics::WorkgroupMemory) : kGlobal),
              0);
}

bool MayWrite(const ir::Inst* inst) {
  return inst->op == Op::kStore || inst->op == Op::kImageWrite ||
         (inst->op == Op::kAtomic && inst->immediate != Word(spv::Op::OpAtomicLoad));
}

}  // namespace clprintf2vk::checks
