#include "translator/quirks/patch_code.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "translator/spirv/classify.h"

namespace clprintf2vk {

void PatchCode(spirv::Editor& module, const spirv::ModuleIndex& index, const Patch& patch) {
  spirv::Words& functions = module[spirv::Section::kFunctions];
  functions.clear();
  spirv::Code code(module, functions);
  spirv::Words operands;
  for (const spirv::Instruction& inst : index[spirv::Section::kFunctions]) {
    operands.assign(inst.words().begin() + 1, inst.words().end());
    if (patch(code, inst, operands)) spirv::Append(functions, inst.op(), operands);
  }
}

void DisguiseLoopTests(spirv::Editor& module, const std::unordered_set<spirv::Id>& loop_merges,
                       const std::function<spirv::Id(spirv::Code&)>& never) {
  using spirv::Code;
  using spirv::Instruction;
  using spv::Op;
  const auto disguise = [&](Code& code, const Instruction& branch) {
    if (loop_merges.contains(branch[2]))
      return code.Bool(Op::OpLogicalOr, {branch[1], never(code)});
    if (!loop_merges.contains(branch[3])) return branch[1];
    return code.Bool(Op::OpLogicalAnd, {branch[1], code.Bool(Op::OpLogicalNot, {never(code)})});
  };
  spirv::Id condition = 0;
  const spirv::ModuleIndex index(module);
  PatchCode(module, index, [&](Code& code, const Instruction& inst, spirv::Words& operands) {
    // Nothing may come between a merge instruction and its branch.
    const bool is_merge = inst.op() == Op::OpLoopMerge || inst.op() == Op::OpSelectionMerge;
    const Instruction& branch = is_merge ? *std::next(&inst) : inst;
    if (branch.op() != Op::OpBranchConditional) return true;
    if (condition == 0) condition = disguise(code, branch);
    if (!is_merge) operands[0] = std::exchange(condition, 0);
    return true;
  });
}

std::array<spirv::CodeValue, 3> GroupSize(spirv::Code& code, const spirv::ModuleIndex& index) {
  for (const spirv::Instruction& decoration : index[spirv::Section::kDecorations]) {
    if (!spirv::DecoratesBuiltIn(decoration, spv::BuiltIn::WorkgroupSize)) continue;
    const spirv::Id type = code.VectorType(3);
    const bool is_unsigned = index.Definition(decoration[1]).type() == type;
    const spirv::Id size =
        is_unsigned ? decoration[1] : code.Value(spv::Op::OpBitcast, type, {decoration[1]});
    return {code.Extract(size, 0), code.Extract(size, 1), code.Extract(size, 2)};
  }
  for (const spirv::Instruction& mode : index[spirv::Section::kExecutionModes]) {
    if (mode[2] == spirv::Word(spv::ExecutionMode::LocalSize))
      return {code.Number(mode[3]), code.Number(mode[4]), code.Number(mode[5])};
  }
  return {code.Number(1), code.Number(1), code.Number(1)};
}

void UseSubgroups(spirv::Editor& module) {
  constexpr uint32_t kFirstVersion = 0x00010300;
  module.set_version(std::max(module.version(), kFirstVersion));
  module.Capability(spv::Capability::GroupNonUniform);
}

}  // namespace clprintf2vk
