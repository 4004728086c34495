#include "translator/quirks/spare_iterations.h"

#include <algorithm>
#include <unordered_map>

#include "translator/ir/loop_facts.h"

namespace clprintf2vk {
namespace {

/// An eighth of the limit, because added loops can nest.
constexpr uint64_t kTooMany = 8192;

/// The most that one work-item makes, up to kTooMany.
struct Work {
  uint64_t calls = 0;
  uint64_t iterations = 0;

  void Add(const Work& other, uint64_t times) {
    calls = std::min(calls + other.calls * times, kTooMany);
    iterations = std::min(iterations + other.iterations * times, kTooMany);
  }
};

class WorkCounter {
 public:
  Work Of(const ir::Function& function) {
    if (const auto known = known_.find(&function); known != known_.end()) return known->second;
    const Work work = Count(function);
    return known_[&function] = work;
  }

 private:
  Work Count(const ir::Function& function) {
    Work work;
    const ir::LoopForest loops(function);
    std::unordered_map<const ir::Loop*, uint64_t> laps{{nullptr, 1}};
    for (const ir::LoopFacts& facts : ir::FindLoopFacts(function, loops)) {
      if (!facts.short_count) return {.iterations = kTooMany};
      laps[facts.loop] = std::min(laps.at(facts.loop->parent) * facts.short_count->laps, kTooMany);
      work.Add({.iterations = 1}, laps[facts.loop]);
    }
    function.ForEachInst(
        [&](const ir::Inst* inst) { work.Add(Of(inst), laps.at(loops.LoopOf(inst->block))); });
    return work;
  }

  Work Of(const ir::Inst* inst) {
    // A copy that is still here will be a loop, of at least four bytes a lap.
    if (inst->op == ir::Op::kCopy) {
      const ir::Inst* size = inst->operands[2];
      return {.iterations =
                  size->is_constant() ? std::min(size->immediate / 4, kTooMany) : kTooMany};
    }
    // In CUDA each of these may end a round of ScheduleWarps.
    if (inst->op == ir::Op::kWarp || inst->op == ir::Op::kBarrier || inst->is_volatile)
      return {.iterations = 1};
    if (inst->op != ir::Op::kCall) return {};
    Work work = Of(*inst->callee);
    // The library's own calls gain no laps.
    work.calls = inst->callee->stays_call ? 1 : work.calls + 1;
    return work;
  }

  std::unordered_map<const ir::Function*, Work> known_;
};

}  // namespace

bool HasIterationsToSpare(const ir::Function& kernel) {
  const Work work = WorkCounter().Of(kernel);
  return (work.calls + 1) * (work.iterations + 1) < kTooMany;
}

bool HasFewIterations(const ir::Function& kernel) {
  return WorkCounter().Of(kernel).iterations < kTooMany;
}

}  // namespace clprintf2vk
