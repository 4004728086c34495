#include "translator/quirks/lost_laps.h"

#include <algorithm>
#include <unordered_set>
#include <utility>
#include <vector>

#include "translator/quirks/patch_code.h"

namespace clprintf2vk {
namespace {

using spirv::Id;
using spirv::Instruction;
using spirv::ModuleIndex;
using spirv::Word;
using spv::Op;

/// How many values of an update are followed.
constexpr size_t kMaxSteps = 64;

/// The operands from which an integer result is made.
std::vector<Id> SourcesOf(const Instruction& inst) {
  const Op op = inst.op();
  if (op == Op::OpSelect) return {inst[4], inst[5]};
  if (op == Op::OpUConvert || op == Op::OpSConvert || op == Op::OpBitFieldUExtract ||
      op == Op::OpBitFieldSExtract || op == Op::OpNot)
    return {inst[3]};
  const bool is_binary = (op >= Op::OpIAdd && op <= Op::OpSMod) ||
                         (op >= Op::OpShiftRightLogical && op <= Op::OpBitwiseAnd);
  if (is_binary) return {inst[3], inst[4]};
  std::vector<Id> sources;
  for (size_t i = 3; op == Op::OpPhi && i < inst.size(); i += 2) sources.push_back(inst[i]);
  return sources;
}

/// Whether a loop's phi gets back both its own value, and one that is computed from it.
bool IsKeptOrUpdated(const ModuleIndex& index, const Instruction& phi) {
  const spirv::Position start = index.PositionOf(phi.result());
  // Each value, and whether arithmetic lies between it and the phi.
  std::vector<std::pair<Id, bool>> steps;
  for (const Id source : SourcesOf(phi)) steps.emplace_back(source, false);
  for (size_t done = 0; done < std::min(steps.size(), kMaxSteps); ++done) {
    const auto [value, is_computed] = steps[done];
    if (index.PositionOf(value) <= start) continue;
    const Instruction& inst = index.Definition(value);
    const bool chooses = inst.op() == Op::OpPhi || inst.op() == Op::OpSelect;
    for (const Id source : SourcesOf(inst)) {
      const std::pair step(source, is_computed || !chooses);
      if (steps.size() < kMaxSteps && std::ranges::count(steps, step) == 0) steps.push_back(step);
    }
  }
  return std::ranges::count(steps, std::pair(phi.result(), false)) != 0 &&
         std::ranges::count(steps, std::pair(phi.result(), true)) != 0;
}

}  // namespace

void KeepConditionalUpdatesRolled(spirv::Editor& module, const spirv::ModuleIndex& index) {
  std::unordered_set<Id> merges;
  std::vector<const Instruction*> phis;
  for (const Instruction& inst : index[spirv::Section::kFunctions]) {
    if (inst.op() == Op::OpLabel) phis.clear();
    if (inst.op() == Op::OpPhi) phis.push_back(&inst);
    if (inst.op() == Op::OpLoopMerge &&
        std::ranges::any_of(phis, [&](const auto* phi) { return IsKeptOrUpdated(index, *phi); }))
      merges.insert(inst[1]);
  }
  if (merges.empty()) return;
  PatchCode(module, index, [&](spirv::Code&, const Instruction& inst, spirv::Words& operands) {
    if (inst.op() == Op::OpLoopMerge && merges.contains(inst[1]))
      operands = {inst[1], inst[2], Word(spv::LoopControlMask::DontUnroll)};
    return true;
  });
}

}  // namespace clprintf2vk
