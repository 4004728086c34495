#include "translator/quirks/stack_arrays.h"

#include <map>

#include "translator/abi/quirk.h"
#include "translator/quirks/patch_code.h"
#include "translator/spirv/generator.h"

namespace clprintf2vk {
namespace {

using spirv::Code;
using spirv::Id;
using spirv::Instruction;
using spirv::ModuleIndex;
using spirv::Word;
using spv::Op;
using spv::StorageClass;

// Below both of these, an array costs the driver less than about 0.1 s.
constexpr uint32_t kManyAccesses = 96;
constexpr uint64_t kLargeBytes = 8 << 10;
/// Each of the driver's threads allocates this much for each group that it runs.
constexpr uint64_t kMostGroupBytes = 16 << 20;

struct Array {
  Id type = 0;
  Id element_type = 0;
  uint32_t element_bits = 0;
  uint64_t bytes = 0;
  uint32_t accesses = 0;
  Id replacement = 0;
};

std::map<Id, Array> FindSlowArrays(const ModuleIndex& index, const Target& target) {
  std::map<Id, Array> arrays;
  for (const Instruction& inst : index[spirv::Section::kFunctions]) {
    if (inst.op() == Op::OpAccessChain && arrays.contains(inst[3])) ++arrays[inst[3]].accesses;
    if (inst.op() != Op::OpVariable || inst.size() > 4) continue;
    const Instruction& type = index.PointeeOf(inst.result());
    if (type.op() != Op::OpTypeArray || index.Definition(type[2]).op() != Op::OpTypeInt) continue;
    const uint32_t bits = index.Definition(type[2])[2];
    arrays[inst.result()] = {.type = type.result(),
                             .element_type = type[2],
                             .element_bits = bits,
                             .bytes = index.ConstantValue(type[3]).value_or(0) * bits / 8};
  }
  std::erase_if(arrays, [&](const auto& entry) {
    const bool is_busy = target.Has(Quirk::kPairedUses) && entry.second.accesses >= kManyAccesses;
    const bool is_large = target.Has(Quirk::kZeroedArrays) && entry.second.bytes >= kLargeBytes;
    return !is_busy && !is_large;
  });
  return arrays;
}

}  // namespace

void MoveArraysOffStack(spirv::Editor& module, const Target& target) {
  if (!target.Has(Quirk::kPairedUses) && !target.Has(Quirk::kZeroedArrays)) return;
  const ModuleIndex index(module);
  std::map<Id, Array> arrays = FindSlowArrays(index, target);
  if (arrays.empty()) return;

  // The entry point's new function must be able to name them.
  spirv::Generator generator(module);
  uint64_t item_bytes = 1;
  for (auto& [variable, array] : arrays) {
    array.replacement = generator.Variable(StorageClass::Private, array.type);
    item_bytes += array.bytes;
  }
  const auto pointer_into = [&](const Array& array) {
    return module.PointerType(StorageClass::Private, array.element_type);
  };
  PatchCode(module, index, [&](Code&, const Instruction& inst, spirv::Words& operands) {
    if (inst.op() != Op::OpAccessChain || !arrays.contains(inst[3])) return true;
    operands[0] = pointer_into(arrays[inst[3]]);
    operands[2] = arrays[inst[3]].replacement;
    return true;
  });

  generator.WrapEntryPoint([&](Code& code, Id original) {
    using Semantics = spv::MemorySemanticsMask;
    code.Call(original);
    code.If((GroupSize(code, index)[0] < kMostGroupBytes / item_bytes + 1).id, [&] {
      const Id group = code.Constant(Word(spv::Scope::Workgroup));
      code.Effect(Op::OpControlBarrier,
                  {group, group,
                   code.Constant(Word(Semantics::AcquireRelease | Semantics::WorkgroupMemory))});
      for (const auto& [variable, array] : arrays) {
        code.Store(code.Value(Op::OpAccessChain, pointer_into(array),
                              {array.replacement, code.Constant(0)}),
                   module.Constant(array.element_type, array.element_bits, 0));
      }
    });
  });
}

}  // namespace clprintf2vk
