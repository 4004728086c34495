#include "translator/shader/shader_features.h"

#include <algorithm>
#include <set>
#include <unordered_set>

#include "translator/spirv/classify.h"
#include "translator/spirv/features.h"

namespace clprintf2vk {
namespace {

using spirv::Id;
using spirv::Instruction;
using spirv::Section;
using spv::Op;

/// The ids that a module-scope instruction is made of, as far as they can bring a double with them.
std::span<const Id> PartsOf(const Instruction& global) {
  switch (global.op()) {
    case Op::OpTypeVector:
    case Op::OpTypeMatrix:
    case Op::OpTypeArray:
    case Op::OpTypeRuntimeArray: return global.From(2).first(1);
    case Op::OpTypeStruct:
    case Op::OpTypeFunction: return global.From(2);
    case Op::OpTypePointer: return global.From(3);
    case Op::OpSpecConstantOp: return global.From(4);
    default: return {};
  }
}

/// The types, constants and variables that cannot be declared without Float64.
std::unordered_set<Id> GlobalsWithDoubles(const ShaderModule& module) {
  std::unordered_set<Id> found;
  const auto is_found = [&](Id id) { return found.contains(id); };
  // A second sweep follows the pointers that are declared ahead of their pointees.
  for (int sweep = 0; sweep < 2; ++sweep) {
    for (const Instruction& global : module[Section::kGlobals]) {
      const bool is_double = global.op() == Op::OpTypeFloat && global[2] == 64;
      if (is_double || is_found(global.type()) ||
          (global.size() > 2 && std::ranges::any_of(PartsOf(global), is_found)))
        found.insert(global.result());
    }
  }
  return found;
}

/// Nothing for any other instruction, and for an atomic that needs no feature.
std::string FeatureOfAtomic(const ShaderModule& module, const Instruction& instruction) {
  const Op op = instruction.op();
  if (!spirv::IsAtomic(op)) return "";
  const Instruction pointer = module.TypeOf(instruction[spirv::AtomicPointerPosition(op)]);
  if (pointer.op() != Op::OpTypePointer) return "";
  const Instruction number = module.Definition(pointer[3]);
  std::string feature =
      spirv::AtomicFeature({.op = op,
                            .bits = number[2],
                            .is_float = number.op() == Op::OpTypeFloat,
                            .is_local = pointer[2] == spirv::Word(spv::StorageClass::Workgroup)});
  constexpr std::string_view kOfBuffers = "shaderBuffer";
  if (pointer[2] == spirv::Word(spv::StorageClass::Image) && feature.starts_with(kOfBuffers))
    feature.replace(0, kOfBuffers.size(), "shaderImage");
  return feature;
}

}  // namespace

std::vector<std::string> ShaderFeatures(const ShaderModule& module, std::span<const Id> functions) {
  const std::unordered_set<Id> with_doubles = GlobalsWithDoubles(module);
  bool uses_doubles = false;
  std::set<std::string> atomics;
  for (const Id function : functions) {
    for (const Instruction& instruction : module[module.Function(function)]) {
      atomics.insert(FeatureOfAtomic(module, instruction));
      if (spirv::IsLine(instruction.op())) continue;
      uses_doubles |= std::ranges::any_of(instruction.From(1),
                                          [&](Id word) { return with_doubles.contains(word); });
    }
  }
  atomics.erase("");

  std::vector<spv::Capability> capabilities;
  for (const Instruction& declared : module[Section::kCapabilities]) {
    const auto capability = static_cast<spv::Capability>(declared[1]);
    if (capability != spv::Capability::Float64 || uses_doubles) capabilities.push_back(capability);
  }
  std::vector<std::string> features(atomics.begin(), atomics.end());
  spirv::GrantCapabilities(capabilities, features);
  return features;
}

}  // namespace clprintf2vk
