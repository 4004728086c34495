#pragma once

#include <string>
#include <string_view>

namespace clprintf2vk {

/// Takes the functions that no kernel reaches out of LLVM's `code`, with their lines. The optimizer
/// would work on them all, since another module might call them.
///
/// If `only_kernel` is defined, the kernels that it does not reach keep only their names and
/// parameters. Returns whether there were any.
bool DropUnusedCode(std::string& code, std::string_view only_kernel);

}  // namespace clprintf2vk
