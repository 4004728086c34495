#pragma once

#include <functional>
#include <map>

#include "clprintf2vk/reflection.h"
#include "clprintf2vk/target.h"
#include "tools/cli/console.h"
#include "tools/cli/options.h"

namespace clprintf2vk::cli {

struct Input {
  std::vector<uint32_t> words;
  std::string prerequisites;  ///< As in LoadedModule.
  std::vector<std::string> kernel_names;
  std::string entry;  ///< The exact name that --entry stands for, or empty.
};

/// Reads or compiles the module, and shows the compiler's warnings. With `target`, source is
/// compiled for that device. It is asked for last, so the device can be opening meanwhile.
Input LoadInput(const InputOptions& options, Console& console,
                const std::function<const Target&()>& target = {});

/// The bits of each --spec ID=VALUE, where ID may also be the constant's name.
std::map<uint32_t, uint64_t> ParseSpecValues(std::span<const std::string> specs,
                                             const Reflection& reflection);

/// "7 (tile): i32 = 16"
std::string DescribeSpecConstant(const SpecConstant& constant);

}  // namespace clprintf2vk::cli
