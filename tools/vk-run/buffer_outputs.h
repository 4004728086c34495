#pragma once

#include "tools/arguments/comparison.h"
#include "tools/arguments/parse_argument.h"
#include "tools/cli/console.h"
#include "tools/cli/options.h"

namespace clprintf2vk::cli {

/// The buffers that --print, --save and --expect ask for.
class BufferOutputs {
 public:
  /// Checks the requests and marks their buffers to be read back. `arguments` must outlive this.
  BufferOutputs(const RunCommand& command, const Kernel& kernel,
                std::span<ParsedArgument> arguments, Console& console);

  /// To be called after the run. Last of all, throws Error if a buffer is not as expected.
  void Deliver(Console& console) const;

 private:
  struct Request {
    const Array* buffer = nullptr;
    size_t index = 0;
    std::string path{};
  };

  struct Expectation {
    Request request;
    Array values;
  };

  Request FindBuffer(std::string_view option, std::string_view key) const;
  Request FindBufferAndFile(std::string_view option, std::string_view word) const;
  void AddSave(std::string_view word, const InputOptions& input);
  void AddExpectation(std::string_view word, Console& console);
  void WarnOfSigns(Console& console) const;
  void Compare(Console& console) const;

  const Kernel& kernel_;
  std::span<ParsedArgument> arguments_;
  bool json_;
  Tolerance tolerance_;
  std::vector<Request> prints_;
  std::vector<Request> saves_;
  std::vector<Expectation> expectations_;
};

}  // namespace clprintf2vk::cli
