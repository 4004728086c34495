#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "tests/random/family.h"

namespace clprintf2vk::test {

/// All that a random kernel leaves behind.
struct Trace {
  std::vector<uint32_t> memory;
  std::string text;  ///< In order of work-item.
};

/// Compiles the seeds' source as C with GCC and runs it, so that neither LLVM nor anything of ours
/// has a part in the result. The sanitizer fails a program that has undefined behaviour. If
/// CLPRINTF2VK_MODULE_CACHE names a folder, the results are kept there beside the modules.
std::vector<Trace> RunOnHost(const Family& family, std::span<const uint64_t> seeds);

}  // namespace clprintf2vk::test
