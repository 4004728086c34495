#include "translator/quirks/lost_laps.h"

#include <algorithm>
#include <span>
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

/// The private variable that holds the integers at `pointer`, or 0.
Id IntegerVariableAt(const ModuleIndex& index, Id pointer) {
  const auto storage = static_cast<spv::StorageClass>(index.TypeOf(pointer)[2]);
  if (storage != spv::StorageClass::Function && storage != spv::StorageClass::Private) return 0;
  Instruction type = index.PointeeOf(pointer);
  if (type.op() == Op::OpTypeVector) type = index.Definition(type[2]);
  if (type.op() == Op::OpTypeFloat || type.op() == Op::OpTypeBool) return 0;
  while (index.Definition(pointer).op() == Op::OpAccessChain)
    pointer = index.Definition(pointer)[3];
  return pointer;
}

/// Whether a loop's body, after it has made a choice, stores to an integer variable that it may
/// have read from the lap before.
bool MayUpdateVariable(const ModuleIndex& index, std::span<const Instruction> body,
                       bool calls_may_update) {
  bool has_chosen = false;
  std::unordered_set<Id> set_anew;
  std::unordered_set<Id> carried;
  for (const Instruction& inst : body) {
    const Op op = inst.op();
    if (op == Op::OpFunctionCall && calls_may_update) return true;
    has_chosen |= op == Op::OpSelectionMerge || op == Op::OpSelect || op == Op::OpFunctionCall;
    if (op != Op::OpLoad && op != Op::OpStore) continue;
    const Id pointer = inst[op == Op::OpLoad ? 3 : 1];
    const Id variable = IntegerVariableAt(index, pointer);
    if (variable == 0) continue;
    if (op == Op::OpLoad) {
      if (!set_anew.contains(variable)) carried.insert(variable);
    } else if (!has_chosen) {
      if (pointer == variable) set_anew.insert(variable);
    } else if (carried.contains(variable)) {
      return true;
    }
  }
  return false;
}

void KeepRolled(spirv::Editor& module, const ModuleIndex& index,
                const std::unordered_set<Id>& merges) {
  if (merges.empty()) return;
  PatchCode(module, index, [&](spirv::Code&, const Instruction& inst, spirv::Words& operands) {
    if (inst.op() == Op::OpLoopMerge && merges.contains(inst[1]))
      operands = {inst[1], inst[2], Word(spv::LoopControlMask::DontUnroll)};
    return true;
  });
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
  KeepRolled(module, index, merges);
}

void KeepVariableUpdatesRolled(spirv::Editor& module) {
  const ModuleIndex index(module);
  const bool calls_may_update =
      std::ranges::any_of(index[spirv::Section::kGlobals], [](const Instruction& inst) {
        return inst.op() == Op::OpVariable && inst[3] == Word(spv::StorageClass::Private);
      });
  std::unordered_set<Id> merges;
  for (spirv::Position i = 0; i < index.size(); ++i) {
    const Instruction& inst = index[i];
    if (inst.op() != Op::OpLoopMerge) continue;
    const spirv::Position end = std::max(index.PositionOf(inst[2]), i);
    if (MayUpdateVariable(index, index[ModuleIndex::Range{i, end}], calls_may_update))
      merges.insert(inst[1]);
  }
  KeepRolled(module, index, merges);
}

}  // namespace clprintf2vk
