#include "translator/spirv/float_controls.h"

#include <algorithm>
#include <map>
#include <set>
#include <string_view>

#include "clprintf2vk/fail.h"

namespace clprintf2vk::spirv {
namespace {

using spv::Op;

struct Control {
  spv::ExecutionMode mode;
  spv::Capability capability;
  std::set<uint32_t> Target::Limits::* widths;
  /// Vulkan's name for the property, less its width. Empty if a kernel can do without it.
  std::string_view required_property;
};

// OpenCL lets a device flush floats, and translation keeps double subnormals by itself.
constexpr Control kControls[] = {
    {spv::ExecutionMode::SignedZeroInfNanPreserve, spv::Capability::SignedZeroInfNanPreserve,
     &Target::Limits::preserves_signed_zero_inf_nan, "shaderSignedZeroInfNanPreserveFloat"},
    {spv::ExecutionMode::RoundingModeRTE, spv::Capability::RoundingModeRTE,
     &Target::Limits::rounds_to_nearest, "shaderRoundingModeRTEFloat"},
    {spv::ExecutionMode::DenormPreserve, spv::Capability::DenormPreserve,
     &Target::Limits::preserves_subnormals, ""},
};

bool IsFloatArithmetic(Op op) {
  return op == Op::OpFAdd || op == Op::OpFSub || op == Op::OpFMul || op == Op::OpFDiv ||
         op == Op::OpExtInst || op == Op::OpFConvert || op == Op::OpConvertSToF ||
         op == Op::OpConvertUToF || op == Op::OpGroupNonUniformFAdd ||
         op == Op::OpGroupNonUniformFMul;
}

/// The width of each float type, by id.
std::map<Id, uint32_t> FloatTypes(const Editor& module) {
  std::map<Id, uint32_t> types;
  for (const Instruction& type : SplitInstructions(module[Section::kGlobals])) {
    if (type.op() == Op::OpTypeFloat) types[type[1]] = type[2];
  }
  return types;
}

/// A translated kernel computes on scalars only.
bool ComputesIn(const Editor& module, Id type) {
  return std::ranges::any_of(
      SplitInstructions(module[Section::kFunctions]),
      [&](const Instruction& inst) { return IsFloatArithmetic(inst.op()) && inst[1] == type; });
}

void EraseFloatControls(Editor& module, const Target::Limits& limits) {
  for (const Control& control : kControls) {
    EraseIf(module[Section::kExecutionModes],
            [&](const Instruction& mode) { return mode[2] == Word(control.mode); });
    if (!(limits.*control.widths).empty()) continue;
    EraseIf(module[Section::kCapabilities], [&](const Instruction& capability) {
      return capability[1] == Word(control.capability);
    });
  }
}

}  // namespace

void RequestFloatControls(Editor& module, Id entry, const std::set<uint32_t>& widths,
                          const Target::Limits& limits) {
  for (const Control& control : kControls) {
    // A device may tie the rounding and the subnormals of several widths together.
    const bool is_independent = control.mode == spv::ExecutionMode::SignedZeroInfNanPreserve;
    for (const uint32_t width : limits.*control.widths) {
      const bool is_used = width == 32 || widths.contains(width);
      if (is_independent && !is_used) continue;
      module.Capability(control.capability);
      Append(module[Section::kExecutionModes], Op::OpExecutionMode,
             {entry, Word(control.mode), width});
    }
  }
}

void FitFloatControls(Editor& module, const Target::Limits& limits) {
  std::set<uint32_t> widths;
  for (const auto& [type, width] : FloatTypes(module)) {
    widths.insert(width);
    for (const Control& control : kControls) {
      if (control.required_property.empty() || (limits.*control.widths).contains(width)) continue;
      if (!ComputesIn(module, type)) continue;
      Fail(
          ErrorCode::kUnsupported,
          "the kernel's {} arithmetic needs {}{} to give OpenCL's results, and the device lacks it",
          width == 64   ? "double"
          : width == 32 ? "float"
                        : "half",
          control.required_property, width);
    }
  }
  EraseFloatControls(module, limits);
  RequestFloatControls(module, Instruction(module[Section::kEntryPoints])[2], widths, limits);
}

}  // namespace clprintf2vk::spirv
