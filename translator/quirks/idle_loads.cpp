#include "translator/quirks/idle_loads.h"

#include <algorithm>
#include <unordered_set>
#include <vector>

#include "translator/ir/launch.h"
#include "translator/quirks/patch_code.h"
#include "translator/spirv/generator.h"
#include "translator/spirv/uses.h"

namespace clprintf2vk {
namespace {

using spirv::Code;
using spirv::Id;
using spirv::Instruction;
using spv::Op;

constexpr uint32_t kTopBit = 31;
/// Each takes the driver as long to compile as a loop.
constexpr size_t kMaxBallots = 16;

/// A matrix is left alone, because a pointer made from an integer would lose its layout.
bool LoadsThroughAddress(const spirv::ModuleIndex& index, const Instruction& inst) {
  return (inst.op() == Op::OpLoad || inst.op() == Op::OpAtomicLoad) &&
         index.TypeOf(inst[3])[2] == spirv::Word(spv::StorageClass::PhysicalStorageBuffer) &&
         index.Definition(inst.type()).op() != Op::OpTypeMatrix;
}

/// The results of loads in loops whose address seems to be the same in all lanes. Either remedy is
/// right for any load, so a wrong guess only costs time.
std::unordered_set<Id> FindSharedLoadsInLoops(const spirv::ModuleIndex& index) {
  std::vector<bool> varies(index.bound());
  for (const Instruction& inst : index[spirv::Section::kDecorations]) {
    if (inst.op() != Op::OpDecorate || inst[2] != spirv::Word(spv::Decoration::BuiltIn)) continue;
    const auto built_in = static_cast<spv::BuiltIn>(inst[3]);
    varies[inst[1]] = built_in != spv::BuiltIn::WorkgroupId &&
                      built_in != spv::BuiltIn::NumWorkgroups &&
                      built_in != spv::BuiltIn::WorkgroupSize;
  }
  const spirv::Uses uses = spirv::Uses::Overestimate(index);
  const spirv::ModuleIndex::Range code = index.RangeOf(spirv::Section::kFunctions);
  std::unordered_set<Id> loads;
  std::vector<Id> loop_merges;
  for (spirv::Position at = code.begin; at < code.end; ++at) {
    const Instruction& inst = index[at];
    if (inst.op() == Op::OpLoopMerge) loop_merges.push_back(inst[1]);
    if (inst.result() == 0) continue;
    if (!loop_merges.empty() && inst.result() == loop_merges.back()) loop_merges.pop_back();
    // An operand of these that is a number could be taken for an id.
    const bool has_literals = inst.op() == Op::OpLoad || inst.op() == Op::OpCompositeExtract;
    const std::span<const Id> operands = has_literals ? inst.words().subspan(3, 1) : uses[at];
    varies[inst.result()] = inst.op() == Op::OpFunctionParameter || inst.op() == Op::OpVariable ||
                            std::ranges::any_of(operands, [&](Id id) { return varies[id]; });
    if (inst.op() != Op::OpLoad || loop_merges.empty() || varies[inst.result()]) continue;
    const Op type = index.Definition(inst.type()).op();
    const bool is_small =
        type == Op::OpTypeInt || type == Op::OpTypeFloat || type == Op::OpTypeVector;
    if (is_small && LoadsThroughAddress(index, inst) && loads.size() < kMaxBallots)
      loads.insert(inst.result());
  }
  return loads;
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

void GuardIdleLoadsInPlace(spirv::Editor& module, const spirv::ModuleIndex& index,
                           const ReadableAddress& readable_address) {
  const Id entry = index[spirv::Section::kEntryPoints][0][2];
  spirv::Generator generator(module);
  const std::unordered_set<Id> shared_loads = FindSharedLoadsInLoops(index);
  Id zero = 0;
  Id is_active = 0;  // Whether any lane runs the current block.
  const auto guard = [&](Code& code, Id address, bool is_shared) {
    const Id wide = module.UintType(64);
    if (!is_shared) {
      if (zero == 0) zero = generator.PrivateWord();
      const Id offset = code.Value(Op::OpUConvert, wide, {code.Load(zero)});
      return code.Value(Op::OpIAdd, wide, {address, offset});
    }
    if (is_active == 0) is_active = code.Extract(code.ActiveLanes(), 0).IsNonZero().id;
    return code.Value(Op::OpSelect, wide, {is_active, address, readable_address(code)});
  };
  // Some lane always runs the entry point's first block.
  int blocks_to_skip = 0;
  PatchCode(module, index, [&](Code& code, const Instruction& inst, spirv::Words& operands) {
    if (inst.op() == Op::OpFunction) blocks_to_skip = inst.result() == entry ? 1 : 0;
    if (inst.op() == Op::OpLabel) {
      --blocks_to_skip;
      is_active = 0;
    }
    if (blocks_to_skip >= 0 || !LoadsThroughAddress(index, inst)) return true;
    const Id address = code.Value(Op::OpConvertPtrToU, module.UintType(64), {inst[3]});
    operands[2] = code.Value(Op::OpConvertUToPtr, index.Definition(inst[3]).type(),
                             {guard(code, address, shared_loads.contains(inst.result()))});
    return true;
  });
  if (zero == 0) return;
  UseSubgroups(module);
  generator.WrapEntryPoint([&](Code& code, Id original) {
    const Id lane = generator.LoadBuiltIn(code, spv::BuiltIn::SubgroupLocalInvocationId, 1);
    code.Store(zero, code.Uint(Op::OpShiftRightLogical, {lane, code.Constant(kTopBit)}));
    code.Call(original);
  });
}

}  // namespace clprintf2vk
