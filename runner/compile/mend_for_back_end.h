#pragma once

#include <string>
#include <string_view>

namespace clprintf2vk {

/// Rewrites, in LLVM's text form, what the SPIR-V back end of LLVM 22 gets wrong.
///
/// - In a `convert_` between integers it extends by the sign of the result and not of the operand,
///   and saturates as if the two always differed. It takes `vloada_half3` for `vload_half3`, and
///   crashes on a fence whose scope is not a constant. These get other names, and so stay imports.
/// - It merges a truncation with the extension that follows, and gives the result the wrong width.
///   A `freeze` keeps them apart.
std::string MendForBackEnd(std::string_view text);

}  // namespace clprintf2vk
