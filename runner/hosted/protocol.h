#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "runner/platform/channel.h"
#include "runner/platform/host_memory.h"
#include "runner/runtime/stream_plan.h"

// What vk-run shares with the processes of a program. Each process writes its own text and reports.
// It also keeps its records in memory that vk-run has attached, so that vk-run can write what is
// left if the process dies.

namespace clprintf2vk::hosted {

/// Shared memory that vk-run makes for all the processes. It starts as zeros.
struct Board {
  using Count = std::atomic<uint64_t>;

  Count launches;
  Count errors;
  Count hidden_reports;
  Count captured_launches;
  Count captured_bytes;

  // For --stats, of the kernels that the settings apply to.
  Count named_launches;
  Count calls;
  Count layer_messages;
  Count setup_nanoseconds;
  Count compile_nanoseconds;
  Count kernel_nanoseconds;
  Count output_nanoseconds;
};

/// Shared memory that each process makes. It starts as zeros.
struct Journal {
  /// Bytes of a HostMemory that a SharedMemory message has announced.
  struct Place {
    int memory = -1;
    uint64_t offset = 0;
    uint64_t size = 0;
  };
  /// One of a launch's own buffers, for a fault's report.
  struct Buffer {
    uint64_t parameter = 0;
    uint64_t size = 0;
  };
  struct Launch {
    uint64_t number = 0;
    uint32_t kernel = 0;  ///< A KernelLoaded::id.
    bool is_named = false;
    runtime::Range range;
    runtime::StreamPlan plan;
    Place window;
    Place counters;
    uint32_t buffer_count = 0;
    std::array<Buffer, 16> buffers;
  };

  /// More than a queue has between two drains.
  static constexpr size_t kLaunches = 512;
  static constexpr size_t kTextBytes = 32 << 10;

  // Counts of this process's launches.
  std::atomic<uint64_t> queued;
  std::atomic<uint64_t> sent;  ///< To the device.
  std::atomic<uint64_t> ended;
  std::atomic<uint64_t> held_back;         ///< Those that a front end has taken and not yet queued.
  std::array<Launch, kLaunches> launches;  ///< By their count, modulo its size.

  /// Text of launches that have ended, which is not yet written.
  std::atomic<uint64_t> text_size;
  std::array<char, kTextBytes> text;

  bool HasWorkLeft() const { return held_back != 0 || ended != queued || text_size != 0; }
};

/// The first message. vk-run answers it, once it has attached the journal.
struct DeviceOpened {
  HostMemory::Ticket journal;
  std::string name;
  bool shares_host_memory = false;
};

/// It replaces the earlier memory for the same use. vk-run answers it, once it has attached it.
struct SharedMemory {
  HostMemory::Ticket memory;
  bool holds_counters = false;
};

/// It replaces any kernel that had the id.
struct KernelLoaded {
  uint32_t id = 0;
  std::string name;
  std::vector<uint32_t> words;
  std::string reflection;  ///< With this kernel alone.
};

/// A folder has the module and the data of a launch, and needs its script.
struct LaunchCaptured {
  struct Buffer {
    uint64_t parameter = 0;
    std::vector<uint32_t> field;  ///< The offset of a pointer in a by-value struct, if it is one.
    std::string file;             ///< The same for arguments that are one buffer.
    uint64_t size = 0;
  };

  std::string folder;
  uint32_t kernel = 0;
  runtime::Range range;
  std::vector<std::byte> block;  ///< As BoundArguments has these four.
  std::map<size_t, uint64_t> local_sizes;
  std::map<size_t, ImageShape> images;
  std::map<size_t, Sampler> samplers;
  std::vector<Buffer> buffers;
  std::map<uint32_t, uint64_t> spec_values;
  std::vector<std::string> caveats;  ///< How a replay differs from the launch.
};

/// A kernel has timed out, and only the end of its process can stop it.
struct KernelAbandoned {};

using HostedMessage =
    std::variant<DeviceOpened, SharedMemory, KernelLoaded, LaunchCaptured, KernelAbandoned>;

/// The name of a captured launch's module in its folder.
inline constexpr const char* kCapturedModule = "module.spv";

void Send(const Channel& channel, const HostedMessage& message);
/// No value once the other end is closed.
std::optional<HostedMessage> Receive(const Channel& channel);

}  // namespace clprintf2vk::hosted
