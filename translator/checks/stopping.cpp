#include "translator/checks/stopping.h"

#include <algorithm>
#include <set>

#include "clprintf2vk/faults.h"
#include "translator/abi/record.h"
#include "translator/checks/runs.h"
#include "translator/ir/edit_edges.h"
#include "translator/ir/loop_facts.h"
#include "translator/ir/marker.h"
#include "translator/ir/ssa.h"

namespace clprintf2vk::checks {
namespace {

using ir::Block;
using ir::Builder;
using ir::Inst;
using ir::Op;
using ir::Value;

/// The fault and its detail follow each check until one fails, and then stay as they are.
enum Slot : uint32_t { kRunningSlot, kFaultSlot, kDetailSlot, kSecondPlaceSlot, kStoppedLapsSlot };

/// A stopped work-item keeps its group company for this many laps of loops with a barrier. After
/// that the loop is taken to be endless, as it may well be once a work-item has gone wrong.
constexpr uint32_t kMaxStoppedLaps = 1024;

bool IsPrint(const Inst* inst) {
  return inst->op == Op::kMarker &&
         (ir::MarkerOf(inst) != Marker::kRecord || ir::ReadRecordMarker(inst).site != kFaultSite);
}

bool IsCheck(const Inst* inst) {
  return inst->op == Op::kSlotWrite && inst->immediate == kRunningSlot;
}

Value HasPatience(Builder& b) {
  Value laps =
      b.Add(b.ReadSlot(kStoppedLapsSlot, 32), b.Select(Stopping::IsRunning(b), b.U32(0), b.U32(1)));
  b.WriteSlot(kStoppedLapsSlot, laps);
  return b.ULe(laps, kMaxStoppedLaps);
}

}  // namespace

Value EmitIf(Builder& b, Value condition, const Inst* inst) {
  const auto run = [&] { return b.Emit(*inst, inst->operands); };
  if (inst->bits != 0) return b.IfElse(condition, run, [&] { return b.Const(inst->bits, 0); });
  b.If(condition, run);
  return nullptr;
}

bool IsMeetingPoint(const Inst* inst) {
  return inst->op == Op::kBarrier || inst->op == Op::kCollective;
}

Value Stopping::IsRunning(Builder& b) { return b.ReadSlot(kRunningSlot, 1); }

void Stopping::Require(Builder& b, Value holds, uint32_t fault, Value detail) {
  has_faults_ = true;
  Value is_running = IsRunning(b);
  b.WriteSlot(kFaultSlot, b.Select(is_running, b.U32(fault), b.ReadSlot(kFaultSlot, 32)));
  b.WriteSlot(kDetailSlot, b.Select(is_running, detail, b.ReadSlot(kDetailSlot, 64)));
  b.WriteSlot(kRunningSlot, b.And(is_running, holds));
}

void Stopping::RequireAt(Builder& b, Value holds, uint32_t place, Value detail,
                         Value second_place) {
  has_places_ = true;
  b.WriteSlot(kSecondPlaceSlot,
              b.Select(IsRunning(b), second_place != nullptr ? second_place : b.U32(0),
                       b.ReadSlot(kSecondPlaceSlot, 32)));
  Require(b, holds, kPlaceFault | place, detail);
}

void Stopping::LowerRequirements() {
  if (!function_.Contains(Op::kRequire)) return;
  ir::Rewrite(function_, [&](Builder& b, Inst* inst) -> Value {
    if (inst->op != Op::kRequire) return inst;
    RequireAt(b, inst->operands[0], inst->immediate, inst->operands[1], inst->operands[2]);
    return nullptr;
  });
}

void Stopping::Rejoin(std::span<Block* const> dead_ends) {
  const std::vector<Block*>& blocks = function_.blocks;
  // A block is doomed if every path from it comes straight to a dead end.
  std::vector<bool> is_doomed(blocks.size());
  const auto doomed = [&](const Block* block) -> bool { return is_doomed[block->index]; };
  for (const Block* block : dead_ends) is_doomed[block->index] = true;
  for (size_t i = blocks.size(); i-- > 0;) {
    if (!blocks[i]->successors.empty())
      is_doomed[i] = std::ranges::all_of(blocks[i]->successors, doomed);
  }
  const ir::DominatorTree tree(function_);
  std::vector<const Block*> first_doomed(blocks.size());
  for (const Block* block : blocks) {
    const Block* parent = tree.parent(block);
    first_doomed[block->index] =
        parent != nullptr && doomed(parent) ? first_doomed[parent->index] : block;
  }
  Builder b(function_);
  for (Block* block : dead_ends) {
    const Block* first = first_doomed[block->index];
    if (first->predecessors.size() != 1) continue;
    const Block* fork = first->predecessors[0];
    Block* others = *std::ranges::find_if_not(fork->successors, doomed);
    const auto edge = std::ranges::find(others->predecessors, fork) - others->predecessors.begin();
    for (Inst* phi : others->phis()) {
      ir::Values incoming(phi->operands.begin(), phi->operands.end());
      incoming.push_back(phi->operands[edge]);
      function_.SetOperands(phi, incoming);
    }
    block->insts.pop_back();
    b.set_block(block);
    b.Branch(others);
  }
  ir::SortBlocks(function_);
}

/// Records that follow one another stay together, so that a transport can send them as one.
void Stopping::SilenceRecords() {
  std::vector<bool> is_used(function_.inst_count());
  function_.ForEachInst([&](const Inst* inst) {
    for (Value operand : inst->operands) is_used[operand->id] = true;
  });
  const std::vector<ir::Values> runs =
      FindRuns(function_, IsPrint, [&](const ir::Values& run, const Inst* next) {
        return !is_used[run.back()->id] && !is_used[next->id];
      });
  auto run = runs.begin();
  ir::Rewrite(function_, [&](Builder& b, Inst* inst) -> Value {
    if (!IsPrint(inst)) return inst;
    if (inst != run->back()) return nullptr;
    const ir::Values& markers = *run++;
    if (is_used[inst->id]) return EmitIf(b, IsRunning(b), inst);
    b.If(IsRunning(b), [&] {
      for (Inst* marker : markers) b.Append(marker);
    });
    return nullptr;
  });
}

void Stopping::LeaveLoops(Block* report) {
  const ir::LoopForest loops(function_);
  const std::set<const ir::Loop*> shared = ir::LoopsWith(function_, loops, IsMeetingPoint);
  const std::set<const ir::Loop*> with_checks = ir::LoopsWith(function_, loops, IsCheck);
  Builder b(function_);
  for (const ir::LoopFacts& facts : ir::FindLoopFacts(function_, loops)) {
    const bool is_shared = shared.contains(facts.loop);
    // A short loop stays as it is, so that drivers still unroll it.
    if (facts.short_count || (is_shared && facts.is_finite)) continue;
    // This one takes a stopped work-item no longer than any other, and is not what went wrong.
    if (facts.has_given_count && !with_checks.contains(facts.loop)) continue;
    ir::LeaveUnless(b, facts, report, [&] { return is_shared ? HasPatience(b) : IsRunning(b); });
  }
}

void Stopping::Finish(const std::function<Value(Builder&, Value)>& for_the_host) {
  // A check may have asked IsRunning without finding anything that can fail.
  if (!has_faults_ && !function_.Contains(Op::kSlotRead)) return;
  ir::EmitAtEntry(function_, [](Builder& b) { b.WriteSlot(kRunningSlot, b.Bool(true)); });
  if (!has_faults_ && epilogues_.empty()) return ir::BuildSsa(function_);
  if (has_faults_) SilenceRecords();
  Block* report = function_.NewBlock();
  if (has_faults_) LeaveLoops(report);
  Builder b(function_);
  ir::StartAtReturns(b, report);
  for (const auto& emit : epilogues_) emit(b);
  b.If(b.Not(IsRunning(b)), [&] {
    Value detail = for_the_host(b, b.ReadSlot(kDetailSlot, 64));
    Value fault = b.ReadSlot(kFaultSlot, 32);
    ir::Values fixed{fault, b.Extract(detail, 0, 32), b.Extract(detail, 32, 32)};
    if (has_places_) {
      Value is_at_place = b.ULt(b.Sub(fault, kPlaceFault), kPlaceFault);
      fixed.push_back(b.Select(is_at_place, b.ReadSlot(kSecondPlaceSlot, 32), b.U32(0)));
      fixed.resize(kLongFaultWords, b.U32(0));
    }
    ir::EmitRecordMarker(b, kFaultSite, b.U32(0), fixed);
  });
  b.Return();
  ir::SortBlocks(function_);
  ir::BuildSsa(function_);
}

}  // namespace clprintf2vk::checks
