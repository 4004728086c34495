// Runs a module through the library, with a callback for each message. See workload.h.

#include <algorithm>

#include "clprintf2vk/run.h"
#include "tools/bench/workload.h"

namespace clprintf2vk::bench {
namespace {

double Run(Workload& workload) {
  const Program program(LoadWords(std::as_bytes(std::span(workload.kernel))));
  const auto print = [](const Message& message) {
    fwrite_unlocked(message.text.data(), 1, message.text.size(), stdout);
  };
  Device device;
  double best = std::numeric_limits<double>::infinity();
  for (int repeat = 1; repeat <= workload.repeats; ++repeat) {
    std::vector<Argument> arguments;
    for (std::string& buffer : workload.buffers) {
      const bool is_result = repeat == workload.repeats && &buffer == &workload.buffers.back();
      arguments.emplace_back(BufferArgument{std::as_writable_bytes(std::span(buffer)), is_result});
    }
    const RunResult result = device.Run(program, arguments, {{workload.global}, {workload.local}},
                                        {.on_message = print});
    // A kernel that prints one line is timed for its arithmetic.
    best = std::min(best, result.kernel_seconds + (result.calls > 1 ? result.output_seconds : 0));
  }
  return best;
}

}  // namespace
}  // namespace clprintf2vk::bench

int main(int argc, char** argv) {
  return clprintf2vk::bench::Main(argc, argv, clprintf2vk::bench::Run);
}
