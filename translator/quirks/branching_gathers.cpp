#include "translator/quirks/branching_gathers.h"

#include <algorithm>

#include "translator/abi/quirk.h"

namespace clprintf2vk {
namespace {

using spirv::Id;
using spirv::Instruction;
using spirv::Word;
using spv::Capability;
using spv::Op;

constexpr const char* kNeededFeatures[] = {"VK_SUBGROUP_FEATURE_BALLOT_BIT",
                                           "shaderSubgroupExtendedTypes", "shaderInt8",
                                           "shaderInt16", "shaderFloat16"};

/// A module may load a narrow type without being allowed to select between its values.
void AllowSelects(spirv::Editor& module, const Instruction& scalar) {
  const uint32_t bits = scalar[2];
  if (bits == 8) module.Capability(Capability::Int8);
  if (bits == 16)
    module.Capability(scalar.op() == Op::OpTypeFloat ? Capability::Float16 : Capability::Int16);
}

/// Before SPIR-V 1.4, a select of vectors takes a condition for each component.
Id Select(spirv::Code& code, const Instruction& type, Id condition, Id if_true, Id if_false) {
  if (type.op() == Op::OpTypeVector) {
    const Id bools = code.module().Type(Op::OpTypeVector, {code.module().BoolType(), type[3]});
    condition = code.Value(Op::OpCompositeConstruct, bools, spirv::Words(type[3], condition));
  }
  return code.Value(Op::OpSelect, type.result(), {condition, if_true, if_false});
}

}  // namespace

bool LoadsLaneByLane(const Target& target) {
  return target.Has(Quirk::kBranchingGathers) && !target.is_portable &&
         std::ranges::all_of(kNeededFeatures,
                             [&](const char* name) { return target.HasFeature(name); });
}

void LoadLaneByLane(spirv::Code& code, const spirv::ModuleIndex& index, const Instruction& load,
                    Id address, spirv::CodeValue lane, uint32_t lane_count) {
  code.module().Capability(Capability::GroupNonUniformBallot);
  const Id subgroup = code.Constant(Word(spv::Scope::Subgroup));
  const Instruction& type = index.Definition(load.type());
  AllowSelects(code.module(), type.op() == Op::OpTypeVector ? index.Definition(type[2]) : type);
  spirv::Words operands(load.words().begin() + 3, load.words().end());
  Id result = 0;
  for (uint32_t owner = 0; owner < lane_count; ++owner) {
    const Id owners_address = code.Value(Op::OpGroupNonUniformBroadcast, code.Type(64),
                                         {subgroup, address, code.Constant(owner)});
    operands[0] =
        code.Value(Op::OpConvertUToPtr, index.Definition(load[3]).type(), {owners_address});
    const Id value = code.Value(Op::OpLoad, load.type(), operands);
    result = owner == 0 ? value : Select(code, type, lane.Equals(owner).id, value, result);
  }
  code.Effect(Op::OpCopyObject, {load.type(), load.result(), result});
}

}  // namespace clprintf2vk
