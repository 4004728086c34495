// Runs OpenCL C source on a GPU's OpenCL platform, or else on the first. See workload.h.
//
// Runtimes drop printf output that outgrows their buffer. If BENCH_BATCH is set, the range is run
// that many work-items at a time. If BENCH_NEW_BUFFERS is set, each repeat uploads its buffers
// first, as the library does.

#include <algorithm>
#include <cstdlib>

#include "tools/bench/bare_opencl.h"

namespace clprintf2vk::bench {
namespace {

double Run(Workload& workload) {
  BareOpenCl cl(workload);
  const char* const batch_text = std::getenv("BENCH_BATCH");
  const size_t batch = batch_text != nullptr ? std::stoull(batch_text) : workload.global;
  const auto dispatch = [&] {
    for (size_t first = 0; first < workload.global; first += batch) {
      const size_t count = std::min(batch, workload.global - first);
      CALL(clEnqueueNDRangeKernel, cl.queue, cl.kernel, 1, &first, &count, &workload.local, 0,
           nullptr, nullptr);
      CALL(clFinish, cl.queue);
    }
  };
  double best = std::numeric_limits<double>::infinity();
  for (int repeat = 0; repeat < workload.repeats; ++repeat) {
    if (std::getenv("BENCH_NEW_BUFFERS") != nullptr) cl.UploadNewBuffers(workload);
    best = std::min(best, Time(dispatch));
  }
  cl.ReadResult(workload);
  return best;
}

}  // namespace
}  // namespace clprintf2vk::bench

int main(int argc, char** argv) {
  return clprintf2vk::bench::Main(argc, argv, clprintf2vk::bench::Run);
}
