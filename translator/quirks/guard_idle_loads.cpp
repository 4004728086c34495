#include "translator/quirks/guard_idle_loads.h"

#include <utility>

#include "translator/spirv/code.h"

namespace clprintf2vk::transport {
namespace {

using spirv::Id;
using spirv::Instruction;
using spirv::Section;
using spv::Op;

bool LoadsFrom(const Instruction& inst, Id pointer) {
  return (inst.op() == Op::OpLoad || inst.op() == Op::OpAtomicLoad) && inst[3] == pointer;
}

}  // namespace

void GuardIdleLoads(spirv::Editor& module, Id spare_address) {
  const Id address_type = module.UintType(64);
  const spirv::Words before = std::exchange(module[Section::kFunctions], {});
  const std::vector<Instruction> insts = spirv::SplitInstructions(before);
  spirv::Words& after = module[Section::kFunctions];
  spirv::Code code(module, after);
  size_t block_number = 0;
  Id is_active = 0;
  Id spare = 0;
  for (size_t i = 0; i < insts.size(); ++i) {
    const Instruction& inst = insts[i];
    if (inst.op() == Op::OpFunction) block_number = 0;
    if (inst.op() == Op::OpLabel) {
      ++block_number;
      is_active = 0;
    }
    // Only a kernel's own function has global loads, and some lane always runs its first block.
    if (block_number < 2 || inst.op() != Op::OpConvertUToPtr || !LoadsFrom(insts[i + 1], inst[2])) {
      after.insert(after.end(), inst.words().begin(), inst.words().end());
      continue;
    }
    if (is_active == 0) {
      const Id lanes = code.ActiveLanes();
      is_active = code.Bool(Op::OpINotEqual,
                            {code.Uint(Op::OpCompositeExtract, {lanes, 0}), code.Constant(0)});
      spare = code.Value(Op::OpLoad, address_type, {spare_address});
    }
    code.Effect(inst.op(), {inst[1], inst[2],
                            code.Value(Op::OpSelect, address_type, {is_active, inst[3], spare})});
  }
}

}  // namespace clprintf2vk::transport
