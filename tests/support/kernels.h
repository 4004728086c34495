#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "clprintf2vk/run.h"
#include "runner/compile/source.h"

// Compiling and running kernels in tests. Link with clprintf2vk_test_support.

namespace clprintf2vk::test {

using Module = std::vector<uint32_t>;

/// Compiles OpenCL C text, as a file named kernel.cl. If CLPRINTF2VK_MODULE_CACHE names a folder,
/// modules are kept there, so that a machine with no Clang can run the tests from a copy of it.
Module OpenClModule(std::string_view source, const SourceOptions& options = {});
Module GlslModule(std::string_view source);
Module AssemblyModule(std::string_view source);

/// The default device, made once for each thread. It is not isolated.
Device& SharedDevice();

struct RunSettings {
  std::string entry{};
  bool check = false;
  Output output{};  ///< Its `on_text` is ignored.
  RunOptions options{};
  Device* device = nullptr;  ///< Null means SharedDevice.
  bool check_all = false;
};

struct RunOutcome {
  std::string text;
  std::string error;  ///< Empty if the run succeeded.
  RunResult result;
};

/// Runs a kernel. Build arguments with ByValue(7) and ByPointer(vector).
RunOutcome TryRun(const Module& module, const std::vector<Argument>& arguments = {},
                  const Launch& launch = {}, const RunSettings& settings = {});

/// Returns what the kernel printed, and throws Error if the run fails.
std::string RunForText(const Module& module, const std::vector<Argument>& arguments = {},
                       const Launch& launch = {}, const RunSettings& settings = {});

/// Without their newlines.
std::vector<std::string> Lines(std::string_view text);
std::vector<std::string> SortedLines(std::string_view text);

}  // namespace clprintf2vk::test
