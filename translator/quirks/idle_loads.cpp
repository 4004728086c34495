#include "translator/quirks/idle_loads.h"

#include "translator/ir/launch.h"
#include "translator/quirks/patch_code.h"
#include "translator/spirv/generator.h"

namespace clprintf2vk {
namespace {

using spirv::Code;
using spirv::Id;
using spirv::Instruction;
using spv::Op;

constexpr uint32_t kTopBit = 31;

/// A matrix is left alone, because a pointer made from an integer would lose its layout.
bool LoadsThroughAddress(const spirv::ModuleIndex& index, const Instruction& inst) {
  return (inst.op() == Op::OpLoad || inst.op() == Op::OpAtomicLoad) &&
         index.TypeOf(inst[3])[2] == spirv::Word(spv::StorageClass::PhysicalStorageBuffer) &&
         index.Definition(inst.type()).op() != Op::OpTypeMatrix;
}

}  // namespace

void GuardIdleLoads(ir::Function& kernel) {
  const auto needs_guard = [&](const ir::Inst* inst) {
    const bool loads =
        inst->op == ir::Op::kLoad ||
        (inst->op == ir::Op::kAtomic && inst->immediate == spirv::Word(Op::OpAtomicLoad));
    // Some lane always runs the first block.
    return loads && inst->variable == nullptr && inst->block->index != 0;
  };
  bool has_any = false;
  kernel.ForEachInst([&](const ir::Inst* inst) { has_any |= needs_guard(inst); });
  if (!has_any) return;
  ir::Value zero = nullptr;
  ir::EmitAtEntry(
      kernel, [&](ir::Builder& b) { zero = b.Resize(b.LShr(ir::SubgroupLane(b), kTopBit), 64); });
  ir::Rewrite(kernel, [&](ir::Builder& b, ir::Inst* inst) {
    if (needs_guard(inst)) inst->operands[0] = b.PtrAdd(inst->operands[0], zero);
    return inst;
  });
}

void GuardIdleLoadsInPlace(spirv::Editor& module) {
  const spirv::ModuleIndex index(module);
  const Id entry = index[spirv::Section::kEntryPoints][0][2];
  spirv::Generator generator(module);
  Id zero = 0;
  // Some lane always runs the entry point's first block.
  int blocks_to_skip = 0;
  PatchCode(module, index, [&](Code& code, const Instruction& inst, spirv::Words& operands) {
    if (inst.op() == Op::OpFunction) blocks_to_skip = inst.result() == entry ? 1 : 0;
    if (inst.op() == Op::OpLabel) --blocks_to_skip;
    if (blocks_to_skip >= 0 || !LoadsThroughAddress(index, inst)) return true;
    if (zero == 0) zero = generator.PrivateWord();
    const Id wide = module.UintType(64);
    const Id address = code.Value(Op::OpConvertPtrToU, wide, {inst[3]});
    const Id offset = code.Value(Op::OpUConvert, wide, {code.Load(zero)});
    operands[2] = code.Value(Op::OpConvertUToPtr, index.Definition(inst[3]).type(),
                             {code.Value(Op::OpIAdd, wide, {address, offset})});
    return true;
  });
  if (zero == 0) return;
  UseSubgroups(module);
  module.Capability(spv::Capability::Int64);
  generator.WrapEntryPoint([&](Code& code, Id original) {
    const Id lane = generator.LoadBuiltIn(code, spv::BuiltIn::SubgroupLocalInvocationId, 1);
    code.Store(zero, code.Uint(Op::OpShiftRightLogical, {lane, code.Constant(kTopBit)}));
    code.Call(original);
  });
}

}  // namespace clprintf2vk
