#pragma once

#include <string>
#include <string_view>

namespace clprintf2vk {

/// Takes the body out of each kernel in LLVM's `code` that is not `kernel` and that nothing refers
/// to, so that the optimizer drops whatever only they use. Their names and parameters stay. Returns
/// whether it changed anything, which it does not unless `kernel` is defined.
bool EmptyOtherKernels(std::string& code, std::string_view kernel);

}  // namespace clprintf2vk
