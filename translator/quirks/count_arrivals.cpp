#include "translator/quirks/count_arrivals.h"

#include "translator/ir/cfg.h"
#include "translator/ir/launch.h"
#include "translator/ir/ssa.h"

namespace clprintf2vk {
namespace {

using ir::Builder;
using ir::Inst;
using ir::Value;
using ir::Values;

/// The slot that holds how many arrivals it takes to pass the latest barrier.
constexpr uint32_t kNeeded = 0;

bool IsBarrierOf(const Inst* inst, spv::Scope scope) {
  return inst->op == ir::Op::kBarrier && inst->operands[0]->is(static_cast<uint32_t>(scope));
}

class ArrivalCounter {
 public:
  explicit ArrivalCounter(ir::Function& kernel)
      : kernel_(kernel), arrived_(NewCounter("arrivals")), ended_(NewCounter("ended subgroups")) {}

  void Run() {
    ir::Rewrite(kernel_, [&](Builder& b, Inst* inst) {
      if (!IsBarrierOf(inst, spv::Scope::Workgroup)) return inst;
      WaitAtBarrier(b, inst);
      return Value{};
    });
    WaitAtEnd();
    ir::EmitAtEntry(kernel_, [&](Builder& b) {
      for (ir::Variable* counter : {arrived_, ended_}) {
        Atomic(b, spv::Op::OpAtomicStore, counter, {b.U32(0)});
      }
      b.GroupBarrier();
    });
    ir::BuildSsa(kernel_);
  }

 private:
  ir::Variable* NewCounter(const char* name) const {
    return kernel_.module.NewVariable(
        {.name = name, .space = ir::Space::kLocal, .size = 4, .align = 4});
  }

  static Value Atomic(Builder& b, spv::Op op, ir::Variable* counter, const Values& operands = {}) {
    return b.Atomic(op, 32, b.Address(counter), ir::Space::kLocal, operands);
  }

  static Value Subgroups(Builder& b) { return ir::DeviceBuiltin(b, spv::BuiltIn::NumSubgroups); }

  static void CountSubgroup(Builder& b, ir::Variable* counter) {
    const ir::SubgroupOperation elect{spv::Op::OpGroupNonUniformElect};
    b.If(b.Emit(ir::Op::kSubgroup, 1, {}, elect.Pack()),
         [&] { Atomic(b, spv::Op::OpAtomicIAdd, counter, {b.U32(1)}); });
  }

  void WaitAtBarrier(Builder& b, const Inst* barrier) const {
    Value needed = b.Add(b.ReadSlot(kNeeded, 32), Subgroups(b));
    b.WriteSlot(kNeeded, needed);
    CountSubgroup(b, arrived_);
    b.DoWhile({}, [&](Values&) {
      Value semantics = b.Or(barrier->operands[2],
                             static_cast<uint32_t>(spv::MemorySemanticsMask::WorkgroupMemory));
      b.Emit(ir::Op::kBarrier, 0, {barrier->operands[0], barrier->operands[1], semantics});
      Value lacking = b.Sub(needed, Atomic(b, spv::Op::OpAtomicLoad, arrived_));
      // A subgroup that returned before this barrier is at fault, but must not hang the device.
      return b.And(b.SLt(b.U32(0), lacking), b.Eq(Atomic(b, spv::Op::OpAtomicLoad, ended_), 0));
    });
  }

  void WaitAtEnd() const {
    Builder b(kernel_);
    ir::Block* end = kernel_.NewBlock();
    for (ir::Block* block : kernel_.blocks) {
      if (block->terminator()->op != ir::Op::kReturn) continue;
      block->insts.pop_back();
      b.set_block(block);
      b.Branch(end);
    }
    if (end->predecessors.empty()) return;
    b.Start(end);
    CountSubgroup(b, ended_);
    b.DoWhile({}, [&](Values&) {
      b.GroupBarrier();
      return b.ULt(Atomic(b, spv::Op::OpAtomicLoad, ended_), Subgroups(b));
    });
    b.Return();
    ir::SortBlocks(kernel_);
  }

  ir::Function& kernel_;
  ir::Variable* arrived_;
  ir::Variable* ended_;
};

}  // namespace

void CountArrivals(ir::Function& kernel) {
  bool may_differ = false;
  kernel.ForEachInst([&](const Inst* inst) {
    may_differ |= IsBarrierOf(inst, spv::Scope::Subgroup) && inst->block->index != 0;
  });
  if (may_differ) ArrivalCounter(kernel).Run();
}

}  // namespace clprintf2vk
