#include "translator/reader/float_modes.h"

#include <memory>
#include <string_view>

#include "clprintf2vk/fail.h"

namespace clprintf2vk::reader {
namespace {

using spv::ExecutionMode;

struct RefusedMode {
  ExecutionMode mode;
  std::string_view name;
  std::string_view reason;
};

constexpr std::string_view kRoundsToNearest = "arithmetic always rounds to nearest";

constexpr RefusedMode kRefusedModes[] = {
    {ExecutionMode::RoundingModeRTZ, "RoundingModeRTZ", kRoundsToNearest},
    {ExecutionMode::RoundingModeRTPINTEL, "RoundingModeRTPINTEL", kRoundsToNearest},
    {ExecutionMode::RoundingModeRTNINTEL, "RoundingModeRTNINTEL", kRoundsToNearest},
    {ExecutionMode::DenormFlushToZero, "DenormFlushToZero", "subnormals are kept where possible"},
    {ExecutionMode::FloatingPointModeALTINTEL, "FloatingPointModeALTINTEL",
     "arithmetic follows IEEE 754"},
};

bool IsExecutionMode(spv::Op op) {
  return op == spv::Op::OpExecutionMode || op == spv::Op::OpExecutionModeId;
}

/// Translation keeps those of half itself, and in a kernel those of double too.
bool KeepsSubnormals(uint32_t width, const SourceModule& source, const Target& target) {
  return width == 16 || (width == 64 && !source.is_shader()) ||
         target.limits.preserves_subnormals.contains(width);
}

}  // namespace

void CheckFloatModes(const SourceModule& source, Id entry, const Target& target) {
  for (const RefusedMode& refused : kRefusedModes) {
    if (source.ExecutionMode(entry, refused.mode) == nullptr) continue;
    Fail(ErrorCode::kUnsupported, "the execution mode {} is not supported: {}", refused.name,
         refused.reason);
  }
  // Modes follow one another, and this one may be there once for each width.
  const Instruction* end = std::to_address(source.instructions().end());
  for (const Instruction* mode = source.ExecutionMode(entry, ExecutionMode::DenormPreserve);
       mode != nullptr && mode != end && IsExecutionMode(mode->op()); ++mode) {
    if ((*mode)[1] != entry || (*mode)[2] != spirv::Word(ExecutionMode::DenormPreserve)) continue;
    const uint32_t width = (*mode)[3];
    if (KeepsSubnormals(width, source, target)) continue;
    Fail(ErrorCode::kUnsupported,
         "the execution mode DenormPreserve {0} is supported only in a translation for a device "
         "that has shaderDenormPreserveFloat{0}",
         width);
  }
}

void RequireRoundingToNearest(const SourceModule& source, Id result) {
  const Instruction* mode = source.Decoration(result, spv::Decoration::FPRoundingMode);
  if (mode == nullptr || (*mode)[3] == spirv::Word(spv::FPRoundingMode::RTE)) return;
  Fail(ErrorCode::kUnsupported, "FPRoundingMode is supported on conversions only: {}",
       kRoundsToNearest);
}

}  // namespace clprintf2vk::reader
