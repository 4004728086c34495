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

  /// Gives it all of its input. Call each of these once.
  void Feed(std::string_view input);
  Subprocess::Result Wait() { return process_.Wait(); }
  Subprocess::Result Run(std::string_view input) {
    Feed(input);
    return Wait();
  }

  bool HasEnded() const { return process_.HasEnded(); }

 private:
  Filter(std::vector<std::string> command, std::pair<Channel, Channel> ends)
      : input_(std::move(ends.first)), process_(std::move(command), ends.second.TakeSocket()) {}

  std::optional<Channel> input_;
  Subprocess process_;
};

/// Has `converter`, which runs `converter_command`, turn Clang's `bitcode` into SPIR-V. If it
/// cannot, there is a second try with what MendLlvmIr knows of taken out, and a failure has the
/// first's log.
Subprocess::Result ConvertBitcode(std::string_view bitcode, Filter& converter,
                                  const std::vector<std::string>& clang_command,
                                  const std::vector<std::string>& converter_command);

}  // namespace clprintf2vk
