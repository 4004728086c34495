#include "translator/transport/measure_output.h"

#include <algorithm>
#include <numeric>
#include <unordered_map>

#include "translator/abi/packet.h"
#include "translator/spirv/marker.h"

namespace clprintf2vk {
namespace transport {
namespace {

using spirv::Id;
using spirv::Instruction;
using spv::Op;

/// A bound above this is as good as none, and sums of such bounds cannot overflow.
constexpr uint64_t kEndless = uint64_t{1} << 31;

/// What one call of a function can print, without the functions that it calls.
struct FunctionOutput {
  struct Call {
    Id callee = 0;
    bool repeats = false;
    bool is_in_branch = false;
  };

  KernelShape::Bound own;
  std::vector<Call> calls;
};

/// For each instruction of a function, whether it may run more than once in a call. Whatever the
/// order of the blocks, a cycle through an instruction has a branch that goes back over it.
std::vector<int> CountBackwardBranchesOver(std::span<const Instruction> body) {
  std::vector<int> changes(body.size() + 1);
  std::unordered_map<Id, size_t> earlier_labels;
  for (size_t i = 0; i < body.size(); ++i) {
    const Op op = body[i].op();
    if (op == Op::OpLabel) earlier_labels[body[i][1]] = i;
    if (op != Op::OpBranch && op != Op::OpBranchConditional && op != Op::OpSwitch) continue;
    // A literal that happens to equal a label can only add to the count.
    for (const Id operand : body[i].From(1)) {
      const auto label = earlier_labels.find(operand);
      if (label == earlier_labels.end()) continue;
      ++changes[label->second];
      --changes[i + 1];
    }
  }
  std::partial_sum(changes.begin(), changes.end(), changes.begin());
  return changes;
}

/// For each instruction of a function, whether some calls of it may pass the instruction by.
std::vector<bool> FindBranches(std::span<const Instruction> body) {
  std::vector<bool> is_in_branch;
  Id outermost_merge = 0;
  bool may_have_returned = false;
  for (const Instruction& inst : body) {
    const Op op = inst.op();
    if (op == Op::OpLabel && inst.result() == outermost_merge) outermost_merge = 0;
    if (outermost_merge == 0 && (op == Op::OpSelectionMerge || op == Op::OpLoopMerge))
      outermost_merge = inst[1];
    may_have_returned |= op == Op::OpReturn || op == Op::OpReturnValue;
    is_in_branch.push_back(outermost_merge != 0 || may_have_returned);
  }
  return is_in_branch;
}

FunctionOutput MeasureFunction(std::span<const Instruction> body,
                               const spirv::MarkerReader& markers, KernelShape& shape) {
  FunctionOutput output;
  const std::vector<int> backward_branches = CountBackwardBranchesOver(body);
  const std::vector<bool> is_in_branch = FindBranches(body);
  for (size_t i = 0; i < body.size(); ++i) {
    const bool repeats = backward_branches[i] != 0;
    shape.has_loops |= body[i].op() == Op::OpLoopMerge;
    shape.has_barriers |= body[i].op() == Op::OpControlBarrier;
    if (body[i].op() == Op::OpFunctionCall)
      output.calls.push_back({body[i][3], repeats, is_in_branch[i]});
    if (markers.KindOf(body[i]) != Marker::kRecord) continue;
    const spirv::RecordMarker record = markers.ReadRecord(body[i]);
    if (record.site == kFaultSite) {
      shape.may_fault = true;
      continue;
    }
    ++shape.print_places;
    shape.prints_in_branches |= is_in_branch[i];
    shape.site_limit = std::max(shape.site_limit, record.site + 1);
    ++output.own.calls;
    output.own.words +=
        repeats || record.text_words != 0 ? kEndless : Even(1 + record.fixed.size());
  }
  return output;
}

/// Adds up the callees before their callers, without recursion. A valid module has no cycle.
KernelShape::Bound AddUpCalls(const std::unordered_map<Id, FunctionOutput>& functions, Id entry,
                              KernelShape& shape) {
  std::unordered_map<Id, KernelShape::Bound> totals;
  for (std::vector<Id> pending{entry}; !pending.empty();) {
    const Id function = pending.back();
    const size_t depth = pending.size();
    KernelShape::Bound total = functions.at(function).own;
    if (totals.contains(function)) {
      pending.pop_back();
      continue;
    }
    for (const auto& [callee, repeats, is_in_branch] : functions.at(function).calls) {
      const auto known = totals.find(callee);
      if (known == totals.end()) {
        pending.push_back(callee);
        continue;
      }
      shape.prints_in_branches |= is_in_branch && known->second.calls != 0;
      total.calls += known->second.calls;
      total.words += repeats && known->second.calls != 0 ? kEndless : known->second.words;
    }
    if (pending.size() > depth) continue;
    totals[function] = {std::min(total.calls, kEndless), std::min(total.words, kEndless)};
  }
  return totals.at(entry);
}

}  // namespace

KernelShape MeasureOutput(std::span<const uint32_t> module) {
  const spirv::ModuleIndex index(module);
  const spirv::MarkerReader markers(index);
  KernelShape shape;
  std::unordered_map<Id, FunctionOutput> functions;
  for (std::span rest = index[spirv::Section::kFunctions]; !rest.empty();) {
    const size_t size = std::ranges::find(rest, Op::OpFunctionEnd, &Instruction::op) - rest.begin();
    functions[rest[0].result()] = MeasureFunction(rest.first(size), markers, shape);
    rest = rest.subspan(size + 1);
  }
  const KernelShape::Bound bound =
      AddUpCalls(functions, index[spirv::Section::kEntryPoints][0][2], shape);
  if (bound.words < kEndless) shape.bound = bound;
  return shape;
}

}  // namespace transport

uint64_t KernelShape::StreamWords(bool work_items) const {
  return bound->words + (work_items ? transport::Even(3) * bound->calls : 0);
}

uint64_t KernelShape::LayerWords(bool work_items) const {
  const uint64_t words = StreamWords(work_items);
  return words + (bound->calls + words / transport::kMaxPacketWords) * transport::PacketCost(0);
}

}  // namespace clprintf2vk
