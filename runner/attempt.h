#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "runner/bound_arguments.h"
#include "runner/launch_plan.h"
#include "runner/platform/host_memory.h"
#include "runner/stream_plan.h"

// An attempt runs a kernel once. It is described by a Job and leaves all its results in an
// Exchange, so that the same code serves whether or not it happens in a child process.

namespace clprintf2vk {

struct Job {
  const Program& program;
  const spirv::Words& module;  ///< From KeepEntryPoint.
  const BoundArguments& arguments;
  const Range& range;
  const std::map<uint32_t, uint64_t>& spec_values;
  bool has_loops = false;
  StreamPlan plan;
  Extent only{};  ///< From the start of the range.
};

/// Text that can lie in shared memory.
template <size_t Size>
class FixedText {
 public:
  void Set(std::string_view text) {
    bytes_ = {};
    text.copy(bytes_.data(), Size);
  }
  std::string Get() const { return {bytes_.begin(), std::ranges::find(bytes_, '\0')}; }

 private:
  std::array<char, Size> bytes_{};
};

struct Report {
  enum class Outcome {
    kUnfinished,
    kFinished,        ///< The kernel ran to its end, though records may have been lost.
    kFailed,          ///< `message` says why.
    kFaulted,         ///< A crash or a lost device, which `message` describes.
    kStopped,         ///< On request.
    kNeedsWideTypes,  ///< The device lacks 8-bit or 16-bit types that the translation uses.
  };
  std::atomic<Outcome> outcome = Outcome::kUnfinished;
  std::atomic<bool> started = false;  ///< The kernel has been handed to the device.
  std::atomic<bool> stop_requested = false;

  uint32_t capacity = 0;  ///< The room that the stream really had.
  uint64_t layer_messages = 0;
  double setup_seconds = 0;
  double compile_seconds = 0;
  double kernel_seconds = 0;
  double fetch_seconds = 0;  ///< Copying the records from the device.
  FixedText<256> device;
  FixedText<16384> message;
};

/// On a CPU device this is the very memory that the kernel writes, so a crash loses nothing.
class Exchange {
 public:
  Exchange(const Job& job, bool shared);

  Report& report() const { return report_memory_.As<Report>()[0]; }
  transport::StreamCounters& counters() const {
    return counters_memory.As<transport::StreamCounters>()[0];
  }
  /// The part of the stream that may hold records.
  std::span<uint32_t> records() const;

  HostMemory counters_memory;
  HostMemory stream;
  std::vector<HostMemory> buffers;  ///< As in BoundArguments::buffers, after the run.

 private:
  HostMemory report_memory_;
};

/// Polled during an attempt. Returns true to end it.
using StopPoll = std::function<bool()>;

inline constexpr std::chrono::milliseconds kPollInterval{10};

inline double SecondsSince(std::chrono::steady_clock::time_point start) {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

}  // namespace clprintf2vk
