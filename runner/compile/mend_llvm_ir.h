#pragma once

#include <string>
#include <string_view>

namespace clprintf2vk {

/// Rewrites, in LLVM's text form, two things that its optimizer makes and llvm-spirv 15 rejects: a
/// `freeze` becomes a copy, and a `switch` on an odd width gets a selector of 32 or 64 bits. A copy
/// means less to LLVM's optimizer, so that must not see the result.
///
/// It also hides the name of a sampler parameter's type. llvm-spirv 15 takes that as a cue to
/// change the type, and then fails on unoptimized code that passes the sampler to a function.
/// And it crashes on a barrier or fence whose arguments are not constants, so such a built-in gets
/// another name, under which the translator reads it.
std::string MendLlvmIr(std::string_view text);

/// The name of the barrier or fence that `line` calls or declares, with its `@`, or nothing.
std::string_view FenceIn(std::string_view line);

/// Renames the built-in that `line` calls or declares, so that it stays an import. The translator
/// knows it by that name too.
std::string WithBuiltInHidden(std::string_view line);

}  // namespace clprintf2vk
