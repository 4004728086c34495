#include "translator/quirks/idle_loads.h"

#include <algorithm>
#include <vector>

#include "translator/ir/launch.h"
#include "translator/quirks/branching_gathers.h"
#include "translator/quirks/patch_code.h"
#include "translator/spirv/generator.h"
#include "translator/spirv/uses.h"

namespace clprintf2vk {
namespace {

using spirv::Code;
using spirv::CodeValue;
using spirv::Id;
using spirv::Instruction;
using spirv::Word;
using spv::Op;

constexpr uint32_t kTopBit = 31;

/// A matrix is left alone, because a pointer made from an integer would lose its layout.
bool LoadsThroughAddress(const spirv::ModuleIndex& index, const Instruction& inst) {
  return (inst.op() == Op::OpLoad || inst.op() == Op::OpAtomicLoad) &&
         index.TypeOf(inst[3])[2] == Word(spv::StorageClass::PhysicalStorageBuffer) &&
         index.Definition(inst.type()).op() != Op::OpTypeMatrix;
}

/// A scalar or vector that other lanes may load too, and that the readable address has room for.
bool IsPlainLoad(const spirv::ModuleIndex& index, const Instruction& inst) {
  if (inst.op() != Op::OpLoad) return false;
  const bool is_volatile =
      inst.words().size() > 4 && (inst[4] & Word(spv::MemoryAccessMask::Volatile)) != 0;
  const Op type = index.Definition(inst.type()).op();
  return !is_volatile &&
         (type == Op::OpTypeInt || type == Op::OpTypeFloat || type == Op::OpTypeVector);
}

/// For each id, whether its value seems to differ between lanes. Each remedy is right for any plain
/// load, so a wrong guess only costs time.
std::vector<bool> GuessWhatVaries(const spirv::ModuleIndex& index) {
  std::vector<bool> varies(index.bound());
  for (const Instruction& inst : index[spirv::Section::kDecorations]) {
    if (inst.op() != Op::OpDecorate || inst[2] != Word(spv::Decoration::BuiltIn)) continue;
    const auto built_in = static_cast<spv::BuiltIn>(inst[3]);
    varies[inst[1]] = built_in != spv::BuiltIn::WorkgroupId &&
                      built_in != spv::BuiltIn::NumWorkgroups &&
                      built_in != spv::BuiltIn::WorkgroupSize;
  }
  for (const Instruction& inst : index[spirv::Section::kGlobals]) {
    if (inst.op() == Op::OpVariable && inst[3] == Word(spv::StorageClass::Private))
      varies[inst.result()] = true;
  }
  const spirv::Uses uses = spirv::Uses::Overestimate(index);
  const spirv::ModuleIndex::Range code = index.RangeOf(spirv::Section::kFunctions);
  for (spirv::Position at = code.begin; at < code.end; ++at) {
    const Instruction& inst = index[at];
    if (inst.result() == 0) continue;
    // An operand of these that is a number could be taken for an id.
    const bool has_literals = inst.op() == Op::OpLoad || inst.op() == Op::OpCompositeExtract;
    const std::span<const Id> operands = has_literals ? inst.words().subspan(3, 1) : uses[at];
    varies[inst.result()] = inst.op() == Op::OpFunctionParameter || inst.op() == Op::OpVariable ||
                            std::ranges::any_of(operands, [&](Id id) { return varies[id]; });
  }
  return varies;
}

/// One bit for each lane that runs this code. The driver would make a loop of a ballot.
CodeValue ActiveLaneBits(CodeValue lane) {
  Code& code = *lane.code;
  code.module().Capability(spv::Capability::GroupNonUniformArithmetic);
  const CodeValue own_bit = code.Number(1) << lane;
  return {&code, code.Uint(Op::OpGroupNonUniformBitwiseOr,
                           {code.Constant(Word(spv::Scope::Subgroup)),
                            Word(spv::GroupOperation::Reduce), own_bit.id})};
}

}  // namespace

void GuardIdleLoads(ir::Function& kernel) {
  const auto needs_guard = [&](const ir::Inst* inst) {
    const bool loads = inst->op == ir::Op::kLoad ||
                       (inst->op == ir::Op::kAtomic && inst->immediate == Word(Op::OpAtomicLoad));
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
                           const Target& target, const ReadableAddress& readable_address) {
  const Id entry = index[spirv::Section::kEntryPoints][0][2];
  spirv::Generator generator(module);
  const std::vector<bool> varies = GuessWhatVaries(index);
  const bool can_find_active_lanes = target.HasFeature("VK_SUBGROUP_FEATURE_ARITHMETIC_BIT");
  const bool has_branching_gathers = LoadsLaneByLane(target);
  // Both are set at the start, for every lane. What is computed in a loop, the driver may reuse
  // after it, and then has only in the lanes that ran the loop.
  Id lane_variable = 0;
  Id safe_place_variable = 0;
  CodeValue active_lanes;  // In the current block, once a load has needed them.
  // Some lane always runs the entry point's first block.
  int blocks_to_skip = 0;
  PatchCode(module, index, [&](Code& code, const Instruction& inst, spirv::Words& operands) {
    if (inst.op() == Op::OpFunction) blocks_to_skip = inst.result() == entry ? 1 : 0;
    if (inst.op() == Op::OpLabel) {
      --blocks_to_skip;
      active_lanes = {};
    }
    if (!LoadsThroughAddress(index, inst)) return true;
    const bool may_redirect = can_find_active_lanes && IsPlainLoad(index, inst);
    const bool is_shared = may_redirect && !varies[inst.result()];
    const bool goes_lane_by_lane = may_redirect && !is_shared && has_branching_gathers;
    if (blocks_to_skip >= 0 && !goes_lane_by_lane) return true;

    if (lane_variable == 0) {
      lane_variable = generator.PrivateWord();
      safe_place_variable = generator.Variable(spv::StorageClass::Private, code.Type(64));
    }
    const CodeValue lane{&code, code.Load(lane_variable)};
    CodeValue address{&code, code.Value(Op::OpConvertPtrToU, code.Type(64), {inst[3]}), 64};
    if (is_shared || goes_lane_by_lane) {
      if (active_lanes.id == 0) active_lanes = ActiveLaneBits(lane);
      const CodeValue is_wanted = (is_shared ? active_lanes : active_lanes >> lane & 1).IsNonZero();
      const Id safe_place = code.Value(Op::OpLoad, code.Type(64), {safe_place_variable});
      address = is_wanted.Select(address, {&code, safe_place, 64});
    } else {
      address = address + (lane >> kTopBit).Resize(64);
    }
    if (goes_lane_by_lane) {
      LoadLaneByLane(code, index, inst, address.id, lane, target.limits.subgroup_size);
      return false;
    }
    operands[2] = code.Value(Op::OpConvertUToPtr, index.Definition(inst[3]).type(), {address.id});
    return true;
  });
  if (lane_variable == 0) return;
  UseSubgroups(module);
  generator.WrapEntryPoint([&](Code& code, Id original) {
    code.Store(lane_variable,
               generator.LoadBuiltIn(code, spv::BuiltIn::SubgroupLocalInvocationId, 1));
    code.Store(safe_place_variable, readable_address(code));
    code.Call(original);
  });
}

}  // namespace clprintf2vk
