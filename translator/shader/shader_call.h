#pragma once

#include <string>
#include <vector>

#include "clprintf2vk/reflection.h"
#include "translator/shader/shader_module.h"
#include "translator/shader/shader_strings.h"
#include "translator/spirv/code.h"

namespace clprintf2vk {

/// One OpenCL.std printf or DebugPrintf in a Shader module, checked against its format.
struct ShaderCall {
  PrintSite site;                 ///< Without its kernel and location.
  std::vector<spirv::Id> values;  ///< The operands that are not strings.
  std::vector<std::string> warnings;
};

/// The dialect of an instruction that prints, or no value for any other.
std::optional<PrintSite::Dialect> PrintDialect(const ShaderModule& module,
                                               const spirv::Instruction& instruction);

/// Throws Error for a call that is undefined or has an operand that cannot be printed.
ShaderCall ReadShaderCall(const ShaderModule& module, const ShaderStrings& strings,
                          const spirv::Instruction& call);

/// Emits the code for the fixed words of the call's record, and returns their ids.
spirv::Words EmitRecordWords(const ShaderModule& module, const ShaderCall& call, spirv::Code& code);

}  // namespace clprintf2vk
