#pragma once

#include <string>
#include <string_view>

namespace clprintf2vk {

/// Rewrites, in LLVM's text form, the unoptimized device code that Clang makes of CUDA, so that it
/// has a SPIR-V form and means what nvcc's would.
///
/// With `keeps_variables` it gains a kernel that uses every `__device__` and `__constant__`
/// variable, because the host may read one that no other kernel does.
std::string MendCudaIr(std::string_view text, bool keeps_variables);

}  // namespace clprintf2vk
