#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <limits>
#include <string>
#include <vector>

#include "clprintf2vk/fail.h"
#include "runner/platform/files.h"

// What the benchmark's programs share. Each is started as
//
//     PROGRAM KERNEL GLOBAL LOCAL REPEATS [BUFFER_FILE]...
//
// runs the kernel on one dimension, writes its text to standard output and its last buffer to
// result.bin, and ends standard error with "seconds S": the shortest time from dispatch to the end
// of the output.

namespace clprintf2vk::bench {

struct Workload {
  explicit Workload(std::vector<std::string> words) {
    if (words.size() < 4)
      Fail(ErrorCode::kSystem, "usage: KERNEL GLOBAL LOCAL REPEATS [BUFFER_FILE]...");
    kernel = Read(words[0]);
    global = std::stoull(words[1]);
    local = std::stoull(words[2]);
    repeats = std::stoi(words[3]);
    for (size_t i = 4; i < words.size(); ++i) buffers.push_back(Read(words[i]));
  }

  static std::string Read(const std::string& path) {
    return ReadFile(path, std::numeric_limits<uint32_t>::max());
  }

  std::string kernel;
  size_t global = 0;
  size_t local = 0;
  int repeats = 0;
  std::vector<std::string> buffers;
};

/// The seconds that `work` takes, with standard output flushed.
double Time(auto work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  std::fflush(stdout);
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

/// The median seconds for one of the workload's repeats. `launch_and_wait` makes as many launches
/// as it is given, which the variable BENCH_BATCH says, and then waits for them.
double TimeLaunches(const Workload& workload, auto launch_and_wait) {
  const char* variable = std::getenv("BENCH_BATCH");
  const int batch = variable != nullptr ? std::stoi(variable) : 1;
  std::vector<double> times;
  for (int done = 0; done < workload.repeats; done += batch) {
    times.push_back(Time([&] { launch_and_wait(batch); }) / batch);
  }
  std::ranges::sort(times);
  return times[times.size() / 2];
}

/// `run` takes the workload, leaves results in its last buffer and returns the shortest time.
int Main(int argc, char** argv, auto run) try {
  Workload workload({argv + 1, argv + argc});
  const double seconds = run(workload);
  if (!workload.buffers.empty()) {
    const OutputFile result{"result.bin", workload.buffers.back()};
    WriteFiles({&result, 1});
  }
  fmt::print(stderr, "seconds {:.9f}\n", seconds);
  return 0;
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}

}  // namespace clprintf2vk::bench
