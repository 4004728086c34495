// Launches a kernel of one buffer again and again through the runtime: with checks if BENCH_CHECK
// is set, and through Device::Run if BENCH_RUN is. See workload.h.

#include "clprintf2vk/runtime.h"

#include <numeric>

#include "clprintf2vk/run.h"
#include "tools/bench/workload.h"

namespace clprintf2vk::bench {
namespace {

double RunEach(const Workload& workload, std::span<const uint32_t> words,
               std::span<std::byte> data) {
  const Program program(words);
  const Argument arguments[] = {BufferArgument{data}};
  Device device;
  std::vector<double> compiling;
  const double seconds = TimeLaunches(workload, [&](int) {
    const RunResult result =
        device.Run(program, arguments, {{workload.global}, {workload.local}}, {});
    compiling.push_back(result.compile_seconds);
  });
  const double later = std::accumulate(compiling.begin() + 1, compiling.end(), 0.0);
  fmt::print(stderr, "compiling {:.9f}\n", later / (compiling.size() - 1));
  return seconds;
}

double Run(Workload& workload) {
  const std::vector<uint32_t> words = LoadWords(std::as_bytes(std::span(workload.kernel)));
  const std::span<std::byte> data = std::as_writable_bytes(std::span(workload.buffers.at(0)));
  if (std::getenv("BENCH_RUN") != nullptr) return RunEach(workload, words, data);

  const Runtime runtime;
  const DeviceKernel kernel(
      DeviceModule(runtime, words, {.check = std::getenv("BENCH_CHECK") != nullptr}));
  const DeviceBuffer buffer(runtime, data.size());
  const DeviceArgument arguments[] = {buffer};
  const Launch launch{{workload.global}, {workload.local}};
  Queue queue(runtime, {});
  queue.Write(buffer, data);
  const double seconds = TimeLaunches(workload, [&](int batch) {
    for (int i = 0; i < batch; ++i) queue.Enqueue(kernel, arguments, launch);
    queue.Finish();
  });
  queue.Read(buffer, data);
  return seconds;
}

}  // namespace
}  // namespace clprintf2vk::bench

int main(int argc, char** argv) {
  return clprintf2vk::bench::Main(argc, argv, clprintf2vk::bench::Run);
}
