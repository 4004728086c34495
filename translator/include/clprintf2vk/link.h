#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace clprintf2vk {

struct LinkInput {
  std::string name;  ///< For messages.
  std::vector<uint32_t> words;
};

/// Joins Kernel modules into one for Translate, in which each import is the export of its name. An
/// import that none defines stays one: it may be a built-in, and otherwise Translate refuses the
/// kernels that reach it. Throws Error if a name is defined twice, if the modules' pointers differ
/// in width, or if one is not a Kernel module.
std::vector<uint32_t> Link(std::span<const LinkInput> inputs);

}  // namespace clprintf2vk
