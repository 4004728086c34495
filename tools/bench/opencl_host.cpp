// An OpenCL program that launches a kernel of one buffer again and again. With BENCH_COPY set to
// "write" or "read", it times a copy of the buffer after one launch. See workload.h.

#include <unistd.h>

#include <cstdlib>
#include <fstream>
#include <string_view>

#include "tools/bench/bare_opencl.h"

namespace clprintf2vk::bench {
namespace {

uint64_t ResidentBytes() {
  uint64_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages >> pages;
  return pages * sysconf(_SC_PAGESIZE);
}

double Run(Workload& workload) {
  const BareOpenCl cl(workload);
  std::string& bytes = workload.buffers.back();
  int launches = 0;
  const auto launch_and_wait = [&](int batch) {
    for (int i = 0; i < batch; ++i) {
      CALL(clEnqueueNDRangeKernel, cl.queue, cl.kernel, 1, nullptr, &workload.global,
           &workload.local, 0, nullptr, nullptr);
      ++launches;
      if (launches == workload.repeats / 10 || launches == workload.repeats)
        fmt::print(stderr, "resident {}\n", ResidentBytes());
    }
    CALL(clFinish, cl.queue);
  };
  const char* const copy = std::getenv("BENCH_COPY");
  if (copy == nullptr) {
    const double seconds = TimeLaunches(workload, launch_and_wait);
    cl.ReadResult(workload);
    return seconds;
  }

  launch_and_wait(1);
  cl.ReadResult(workload);
  const double seconds = TimeLaunches(workload, [&](int) {
    if (std::string_view(copy) == "read") return cl.ReadResult(workload);
    CALL(clEnqueueWriteBuffer, cl.queue, cl.buffers.back(), CL_TRUE, 0, bytes.size(), bytes.data(),
         0, nullptr, nullptr);
    CALL(clFinish, cl.queue);
  });
  cl.ReadResult(workload);
  return seconds;
}

}  // namespace
}  // namespace clprintf2vk::bench

int main(int argc, char** argv) {
  return clprintf2vk::bench::Main(argc, argv, clprintf2vk::bench::Run);
}
