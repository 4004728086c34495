#pragma once

#include "tools/arguments/parse_argument.h"
#include "tools/cli/console.h"
#include "tools/cli/options.h"

namespace clprintf2vk::cli {

/// The buffers that --print and --save ask for.
class BufferOutputs {
 public:
  /// Checks the requests and marks their buffers to be read back. `arguments` must outlive this.
  BufferOutputs(const RunCommand& command, const Kernel& kernel,
                std::span<ParsedArgument> arguments);

  /// To be called after the run.
  void Deliver(Console& console) const;

 private:
  struct Request {
    const Array* buffer = nullptr;
    size_t index = 0;
    std::string path;
  };

  bool json_;
  std::vector<Request> prints_;
  std::vector<Request> saves_;
};

}  // namespace clprintf2vk::cli
