#pragma once

#include <functional>
#include <string>
#include <string_view>

// What glslang gets wrong of HLSL's matrices. `tree` is the syntax tree as it prints it, since not
// every version installs the headers that would walk it.

namespace clprintf2vk {

/// Throws Error for what would crash glslang or come out invalid: arithmetic on a matrix of
/// integers or bools, and a comparison of matrices.
void RefuseFaultyMatrixOperations(std::string_view tree);

/// Throws Error for `*` between matrices, which works on components and which glslang takes for
/// `mul`. `tree_with` gives the tree under one more -D, or nothing if that does not compile.
void RefuseStarBetweenMatrices(std::string_view tree,
                               const std::function<std::string(std::string)>& tree_with);

}  // namespace clprintf2vk
