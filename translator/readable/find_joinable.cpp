#include "translator/readable/find_joinable.h"

#include <algorithm>
#include <span>
#include <unordered_map>
#include <unordered_set>

#include "translator/spirv/classify.h"

namespace clprintf2vk {
namespace {

using spirv::Id;
using spirv::Instruction;
using spv::Op;

/// Leaves out labels and calls, whose effect depends on the rest of the module.
bool OrdersOutput(const Instruction& instruction) {
  const Op op = instruction.op();
  return op != Op::OpLabel && op != Op::OpFunctionCall && spirv::SeparatesRecords(instruction);
}

/// The functions that print or order output, themselves or through a call.
std::unordered_set<Id> FindOrderingFunctions(std::span<const Instruction> code,
                                             const spirv::MarkerReader& markers) {
  std::unordered_map<Id, std::vector<Id>> callers;
  std::vector<Id> pending;
  Id function = 0;
  for (const Instruction& instruction : code) {
    if (instruction.op() == Op::OpFunction) function = instruction[2];
    if (instruction.op() == Op::OpFunctionCall) callers[instruction[3]].push_back(function);
    if (OrdersOutput(instruction) || markers.KindOf(instruction)) pending.push_back(function);
  }
  std::unordered_set<Id> ordering;
  while (!pending.empty()) {
    function = pending.back();
    pending.pop_back();
    if (!ordering.insert(function).second) continue;
    for (const Id caller : callers[function]) pending.push_back(caller);
  }
  return ordering;
}

/// May hold literals too, which only make the answer more cautious.
std::span<const Id> TargetsOf(const Instruction& instruction) {
  switch (instruction.op()) {
    case Op::OpBranch: return instruction.From(1);
    case Op::OpBranchConditional:
    case Op::OpSwitch: return instruction.From(2);
    default: return {};
  }
}

/// A branch, by the positions of its two ends.
struct Jump {
  size_t first = 0;
  size_t last = 0;
  bool is_backward = false;
};

std::vector<Jump> FindJumps(std::span<const Instruction> code) {
  std::unordered_map<Id, size_t> labels;
  for (size_t i = 0; i < code.size(); ++i) {
    if (code[i].op() == Op::OpLabel) labels[code[i][1]] = i;
  }
  std::vector<Jump> jumps;
  for (size_t i = 0; i < code.size(); ++i) {
    for (const Id target : TargetsOf(code[i])) {
      const auto label = labels.find(target);
      if (label == labels.end()) continue;
      jumps.push_back({std::min(i, label->second), std::max(i, label->second), label->second < i});
    }
  }
  return jumps;
}

}  // namespace

std::vector<bool> FindJoinableMarkers(const spirv::ModuleIndex& module,
                                      const spirv::MarkerReader& markers) {
  const std::span<const Instruction> code = module[spirv::Section::kFunctions];
  const std::unordered_set<Id> ordering = FindOrderingFunctions(code, markers);
  std::unordered_set<Id> entry_points;
  for (const Instruction& entry : module[spirv::Section::kEntryPoints])
    entry_points.insert(entry[2]);

  // A marker is joinable unless something since the previous one leaves the function or orders
  // output.
  std::vector<bool> joinable(code.size());
  std::vector<size_t> positions;  // Of the markers.
  bool in_entry_point = false;
  bool is_clear = false;
  for (size_t i = 0; i < code.size(); ++i) {
    const Op op = code[i].op();
    if (op == Op::OpFunction) in_entry_point = entry_points.contains(code[i][2]);
    const bool leaves =
        op == Op::OpFunctionEnd || (spirv::EndsBlock(op) && TargetsOf(code[i]).empty());
    if (leaves || OrdersOutput(code[i]) ||
        (op == Op::OpFunctionCall && ordering.contains(code[i][3]))) {
      is_clear = false;
    }
    if (!markers.KindOf(code[i])) continue;
    positions.push_back(i);
    joinable[i] = is_clear && in_entry_point;
    is_clear = true;
  }

  // Nor is it if a jump enters or leaves the code between them, or if a loop holds it.
  std::vector<int> loop_changes(positions.size() + 1);
  for (const Jump& jump : FindJumps(code)) {
    const size_t first = std::ranges::lower_bound(positions, jump.first) - positions.begin();
    const size_t last = std::ranges::lower_bound(positions, jump.last) - positions.begin();
    if (first == last) continue;
    joinable[positions[first]] = false;
    if (last < positions.size()) joinable[positions[last]] = false;
    loop_changes[first] += jump.is_backward;
    loop_changes[last] -= jump.is_backward;
  }
  int loops = 0;
  for (size_t i = 0; i < positions.size(); ++i) {
    loops += loop_changes[i];
    if (loops > 0) joinable[positions[i]] = false;
  }
  return joinable;
}

}  // namespace clprintf2vk
