#include "translator/quirks/keep_shader_loops.h"

#include <unordered_set>

#include "translator/quirks/patch_code.h"
#include "translator/spirv/device_addresses.h"
#include "translator/spirv/generator.h"

namespace clprintf2vk {
namespace {

using spirv::Code;
using spirv::Id;
using spirv::Instruction;
using spirv::ModuleIndex;
using spv::Op;

constexpr uint32_t kTopBit = 31;

/// Loops, by their merge blocks.
struct ShaderLoops {
  std::unordered_set<Id> at_risk;
  std::unordered_set<Id> with_test;  ///< A conditional branch leaves them.
};

/// Whether a loop's continue block advances something, as that of a `for` does.
bool HasStep(const ModuleIndex& index, Id continue_target) {
  for (spirv::Position at = index.PositionOf(continue_target) + 1; at < index.size(); ++at) {
    const Op op = index[at].op();
    if (op == Op::OpIAdd || op == Op::OpISub) return true;
    if (op == Op::OpLabel || op == Op::OpFunctionEnd) break;
  }
  return false;
}

/// As `i >= 0` is for an unsigned counter.
bool IsAlwaysTrue(const ModuleIndex& index, Id condition) {
  const Instruction& test = index.Definition(condition);
  return index.ConstantValue(condition) == 1U ||
         (test.op() == Op::OpUGreaterThanEqual && index.ConstantValue(test[4]) == 0U) ||
         (test.op() == Op::OpULessThanEqual && index.ConstantValue(test[3]) == 0U);
}

ShaderLoops FindLoops(const ModuleIndex& index) {
  ShaderLoops loops;
  std::unordered_set<Id> all;
  std::unordered_set<Id> counted;
  for (const Instruction& inst : index[spirv::Section::kFunctions]) {
    if (inst.op() == Op::OpLoopMerge) {
      all.insert(inst[1]);
      loops.at_risk.insert(inst[1]);
      if (HasStep(index, inst[2])) counted.insert(inst[1]);
    }
    if (inst.op() != Op::OpBranchConditional) continue;
    for (const Id target : {inst[2], inst[3]}) {
      if (!all.contains(target)) continue;
      loops.with_test.insert(target);
      // An ordinary `for` stays as it is, so that drivers still unroll it.
      if (counted.contains(target) && !IsAlwaysTrue(index, inst[1])) loops.at_risk.erase(target);
    }
  }
  return loops;
}

}  // namespace

void KeepShaderLoops(spirv::Editor& module) {
  const ShaderLoops loops = FindLoops(ModuleIndex(module));
  if (loops.at_risk.empty()) return;
  spirv::UseDeviceAddresses(module);
  spirv::Generator generator(module);
  const Id zero = generator.PrivateWord();
  const Id laps = generator.PrivateWord();
  const Id pretend_to_store = generator.Function(0, [&](Code& code, std::span<const Id>) {
    const spirv::CodeValue value{&code, code.Load(zero)};
    code.If(value.IsNonZero().id, [&] {
      const Id type =
          module.PointerType(spv::StorageClass::PhysicalStorageBuffer, module.UintType());
      const Id pointer = code.Value(Op::OpConvertUToPtr, type, {value.Resize(64).id});
      code.Effect(Op::OpStore,
                  {pointer, code.Load(laps), spirv::Word(spv::MemoryAccessMask::Aligned), 4});
    });
  });
  DisguiseLoopTests(module, loops.at_risk, [&](Code& code) {
    return code.Bool(Op::OpINotEqual, {code.Load(zero), code.Constant(0)});
  });
  PatchCode(module, ModuleIndex(module), [&](Code& code, const Instruction& inst, spirv::Words&) {
    if (inst.op() == Op::OpLoopMerge && loops.at_risk.contains(inst[1])) {
      code.Store(laps, code.Plus(code.Load(laps), 1));
      if (!loops.with_test.contains(inst[1])) code.Call(pretend_to_store);
    }
    return true;
  });
  generator.WrapEntryPoint([&](Code& code, Id original) {
    const Id group = generator.LoadBuiltIn(code, spv::BuiltIn::WorkgroupId, 3);
    code.Store(zero, (code.Extract(group, 2) >> kTopBit).id);
    code.Call(original);
    code.Call(pretend_to_store);
  });
}

}  // namespace clprintf2vk
