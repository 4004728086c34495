#pragma once

#include <string>

namespace clprintf2vk {

struct OpenClToolchain {
  std::string clang;
  std::string llvm_spirv;  ///< Empty if Clang's own SPIR-V back end is to be used.
  int version = 0;         ///< LLVM's major version.

  bool has_typed_pointers() const { return version <= 16; }
};

/// The newest Clang on the PATH that has an llvm-spirv of its own version, or failing that the
/// newest with a SPIR-V back end, which gives no line information. The environment variables
/// CLPRINTF2VK_CLANG and CLPRINTF2VK_LLVM_SPIRV override the search.
OpenClToolchain FindOpenClToolchain();

}  // namespace clprintf2vk
