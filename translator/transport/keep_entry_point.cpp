#include "translator/transport/keep_entry_point.h"

#include <algorithm>
#include <functional>
#include <set>

#include "clprintf2vk/fail.h"
#include "translator/abi/record.h"
#include "translator/spirv/classify.h"
#include "translator/spirv/features.h"
#include "translator/spirv/pruner.h"

namespace clprintf2vk {
namespace {

using spirv::Instruction;
using spirv::ModuleIndex;
using spirv::Pruner;
using spirv::Section;
using spirv::Word;
using spv::Op;

void RemoveOtherEntryPoints(const ModuleIndex& module, std::string_view name, Pruner& pruner) {
  const auto is_wanted = [&](const Instruction& inst) {
    return inst.op() == Op::OpEntryPoint && inst[1] == Word(spv::ExecutionModel::GLCompute) &&
           inst.String(3) == name;
  };
  if (std::ranges::none_of(module[Section::kEntryPoints], is_wanted))
    Fail(ErrorCode::kInvalidArgument, "the module has no entry point named '{}'", name);
  pruner.RemoveIf(Section::kEntryPoints, std::not_fn(is_wanted));
}

/// Their calls are left for IsUnwanted.
void RemoveReadableFunctions(const ModuleIndex& module, Pruner& pruner) {
  for (const Instruction& name : module[Section::kNames]) {
    if (name.op() == Op::OpName && name.String(2).starts_with(kReadableFunctionPrefix))
      pruner.RemoveDefinition(name[1]);
  }
}

/// Lines, calls of removed functions, and every non-semantic instruction that is not a marker.
bool IsUnwanted(const ModuleIndex& module, const Pruner& pruner, const Instruction& inst) {
  const Op op = inst.op();
  if (op == Op::OpFunctionCall) return pruner.IsRemoved(inst[3]);
  if (op != Op::OpExtInst) return spirv::IsLine(op);
  const std::string_view set = module.SetOf(inst);
  return set.starts_with("NonSemantic.") && set != kMarkerSet;
}

/// Capabilities and modes that only the other kernels needed would ask too much of the device.
void RemoveUnneededRequirements(const ModuleIndex& module, const Kernel& kernel, Pruner& pruner) {
  std::set<uint32_t> float_widths;
  for (const Instruction& type : module[Section::kGlobals]) {
    if (type.op() == Op::OpTypeFloat && !pruner.IsRemoved(type[1])) float_widths.insert(type[2]);
  }
  const auto needs = [&](spv::Capability capability) {
    if (capability == spv::Capability::Float64) return float_widths.contains(64);
    return spirv::IsGranted(capability, kernel.features);
  };
  pruner.RemoveIf(Section::kCapabilities, [&](const Instruction& inst) {
    return !needs(static_cast<spv::Capability>(inst[1]));
  });
  pruner.RemoveIf(Section::kExecutionModes, [&](const Instruction& inst) {
    return inst.op() == Op::OpExecutionMode &&
           inst[2] == Word(spv::ExecutionMode::SignedZeroInfNanPreserve) &&
           !float_widths.contains(inst[3]);
  });
}

}  // namespace

spirv::Words KeepEntryPoint(std::span<const uint32_t> module, const Kernel& kernel) {
  const ModuleIndex index(module);
  Pruner pruner(index);
  RemoveOtherEntryPoints(index, kernel.name, pruner);
  RemoveReadableFunctions(index, pruner);
  for (const Section section : {Section::kStrings, Section::kNames})
    pruner.RemoveIf(section, [](const Instruction&) { return true; });
  pruner.RemoveIf([&](const Instruction& inst) { return IsUnwanted(index, pruner, inst); });
  pruner.RemoveUnneeded(spirv::Uses(index));
  RemoveUnneededRequirements(index, kernel, pruner);
  return pruner.Assemble();
}

}  // namespace clprintf2vk
