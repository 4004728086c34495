#include "translator/passes/lower_orderings.h"

#include <utility>

#include "clprintf2vk/fail.h"
#include "translator/ir/builder.h"
#include "translator/spirv/instruction.h"

namespace clprintf2vk {
namespace {

using ir::Builder;
using ir::Inst;
using ir::Op;
using ir::Value;
using spirv::Word;
using Semantics = spv::MemorySemanticsMask;

constexpr uint32_t kSequential = Word(Semantics::SequentiallyConsistent);
constexpr uint32_t kBothOrders = Word(Semantics::AcquireRelease) | kSequential;
constexpr uint32_t kReleases = Word(Semantics::Release) | kBothOrders;
constexpr uint32_t kAcquires = Word(Semantics::Acquire) | kBothOrders;

void Fence(Builder& b, uint32_t order, Value scope, FenceRole role) {
  b.Emit(Op::kFence, 0, {b.U32(order), scope}, static_cast<uint64_t>(role));
}

size_t ValueOperandCount(spv::Op atomic) {
  if (atomic == spv::Op::OpAtomicLoad) return 0;
  return atomic == spv::Op::OpAtomicCompareExchange ? 2 : 1;
}

Value LowerAtomic(Builder& b, Inst* atomic) {
  auto op = static_cast<spv::Op>(atomic->immediate);
  const size_t kept = 1 + ValueOperandCount(op);
  if (atomic->operands.size() == kept) return atomic;
  Value scope = atomic->operands[kept];
  const Inst* semantics = atomic->operands[kept + 1];
  const uint64_t order = semantics->is_constant() ? semantics->immediate : kSequential;
  // Vulkan has no sequential consistency, and release and acquire alone let a load overtake an
  // earlier store. An exchange is complete when its result is back, and has a fence on each side.
  if (op == spv::Op::OpAtomicStore && (order & kSequential) != 0) op = spv::Op::OpAtomicExchange;

  if (op != spv::Op::OpAtomicLoad) Fence(b, order & kReleases, scope, FenceRole::kReleases);
  Value result = b.Atomic(op, atomic->access_bits, atomic->operands[0], atomic->space,
                          atomic->operands.subspan(1, kept - 1));
  if (op != spv::Op::OpAtomicStore) Fence(b, order & kAcquires, scope, FenceRole::kAcquires);
  return result;
}

Value LowerBarrier(Builder& b, Inst* barrier) {
  Value members = barrier->operands[0];
  if (members->is(Word(spv::Scope::Workgroup))) return barrier;
  if (!members->is(Word(spv::Scope::Subgroup))) {
    Fail(ErrorCode::kUnsupported,
         "{}OpControlBarrier is supported for a work-group or a subgroup, chosen at compile time",
         b.module().Where(barrier->location));
  }
  Value scope = std::exchange(barrier->operands[1], members);
  if (scope == members || scope->is(Word(spv::Scope::Invocation)) || barrier->operands[2]->is(0))
    return barrier;
  Fence(b, Word(Semantics::Release), scope, FenceRole::kOfBarrier);
  b.Emit(*barrier, barrier->operands);
  Fence(b, Word(Semantics::Acquire), scope, FenceRole::kOfBarrier);
  return nullptr;
}

}  // namespace

void LowerOrderings(ir::Function& function) {
  ir::Rewrite(function, {Op::kAtomic, Op::kBarrier}, [](Builder& b, Inst* inst) {
    return inst->op == Op::kAtomic ? LowerAtomic(b, inst) : LowerBarrier(b, inst);
  });
}

}  // namespace clprintf2vk
