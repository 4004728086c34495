#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "runner/compile/describe_parameters.h"

namespace clprintf2vk {

/// From LLVM 17 on a pointer has no type, and its SPIR-V type is bytes or a guess. This adds what
/// the source says that each parameter points to, for the translator's ParameterHints.
///
/// Only Clang can lay out a struct, so if there is one, `clang_command` runs on a file that
/// includes the source and uses each. A type that cannot be named there is marked as unknown.
void DescribePointees(std::vector<uint32_t>& module, const std::vector<KernelTypes>& kernels,
                      const std::vector<std::string>& clang_command);

}  // namespace clprintf2vk
