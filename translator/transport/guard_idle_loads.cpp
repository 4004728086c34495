#include "translator/transport/guard_idle_loads.h"

#include <cstddef>
#include <utility>

#include "translator/transport/code.h"
#include "translator/transport/stream.h"

namespace clprintf2vk::transport {
namespace {

using spirv::Instruction;
using spirv::Section;
using spirv::Word;
using spv::Op;

bool LoadsFrom(const Instruction& inst, Id pointer) {
  return (inst.op() == Op::OpLoad || inst.op() == Op::OpAtomicLoad) && inst[3] == pointer;
}

/// A second view of StreamParameters, with the one field that is needed here.
Id DeclareSpareAddress(spirv::Editor& module, uint32_t descriptor_set) {
  const Id address = module.UintType(64);
  const Id block = module.NewId();
  spirv::Append(module[Section::kGlobals], Op::OpTypeStruct, {block, address});
  module.Decorate(block, spv::Decoration::Block);
  spirv::Append(
      module[Section::kDecorations], Op::OpMemberDecorate,
      {block, 0, Word(spv::Decoration::Offset), offsetof(StreamParameters, counters_address)});
  Generator generator(module);
  const Id variable = generator.Variable(spv::StorageClass::Uniform, block);
  module.Decorate(variable, spv::Decoration::DescriptorSet, {descriptor_set});
  module.Decorate(variable, spv::Decoration::Binding, {0});
  generator.WrapEntryPoint([](Code& code, Id original) { code.Call(original); });
  return variable;
}

}  // namespace

void GuardIdleLoads(spirv::Editor& module, uint32_t descriptor_set) {
  const Id parameters = DeclareSpareAddress(module, descriptor_set);
  const Id address_type = module.UintType(64);
  const spirv::Words before = std::exchange(module[Section::kFunctions], {});
  const std::vector<Instruction> insts = spirv::SplitInstructions(before);
  spirv::Words& after = module[Section::kFunctions];
  Code code(module, after);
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
      module.Capability(spv::Capability::GroupNonUniformBallot);
      const Id lanes = code.Value(Op::OpGroupNonUniformBallot,
                                  module.Type(Op::OpTypeVector, {module.UintType(), 4}),
                                  {code.Constant(Word(spv::Scope::Subgroup)), module.Bool(true)});
      is_active = code.Bool(Op::OpINotEqual,
                            {code.Uint(Op::OpCompositeExtract, {lanes, 0}), code.Constant(0)});
      const Id field = code.Value(Op::OpAccessChain,
                                  module.PointerType(spv::StorageClass::Uniform, address_type),
                                  {parameters, code.Constant(0)});
      spare = code.Value(Op::OpLoad, address_type, {field});
    }
    code.Effect(inst.op(), {inst[1], inst[2],
                            code.Value(Op::OpSelect, address_type, {is_active, inst[3], spare})});
  }
}

}  // namespace clprintf2vk::transport
