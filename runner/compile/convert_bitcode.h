#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "runner/platform/channel.h"
#include "runner/platform/subprocess.h"

namespace clprintf2vk {

/// A program that starts before its input is ready, because loading LLVM takes most of its time.
class Filter {
 public:
  explicit Filter(std::vector<std::string> command) : Filter(std::move(command), Channel::Pair()) {}

  /// Gives it all of its input, and waits for it. Call it once.
  Subprocess::Result Run(std::string_view input);

 private:
  Filter(std::vector<std::string> command, std::pair<Channel, Channel> ends)
      : input_(std::move(ends.first)), process_(std::move(command), ends.second.TakeSocket()) {}

  std::optional<Channel> input_;
  Subprocess process_;
};

/// A second try at `bitcode` that llvm-spirv rejected, with what MendLlvmIr knows of taken out. It
/// keeps the work of Clang's front end and optimizer. No value if that does not help.
std::optional<std::string> ConvertMendedBitcode(std::string_view bitcode,
                                                const std::vector<std::string>& clang_command,
                                                std::vector<std::string> converter_command);

}  // namespace clprintf2vk
