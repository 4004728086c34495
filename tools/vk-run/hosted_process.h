#pragma once

#include <array>
#include <map>
#include <memory>
#include <optional>
#include <span>

#include "runner/hosted/protocol.h"
#include "runner/hosted/settings.h"
#include "runner/runtime/ending.h"
#include "runner/runtime/translated_module.h"
#include "tools/cli/console.h"

namespace clprintf2vk::cli {

/// What vk-run knows of one of a program's processes, which outlives that process.
class HostedProcess {
 public:
  void Add(const hosted::DeviceOpened& opened, pid_t process);
  void Add(const hosted::SharedMemory& shared);
  void Add(const hosted::KernelLoaded& kernel);

  /// It has that kernel alone.
  const runtime::TranslatedModule& Module(uint32_t kernel);

  /// The first launch that the device has been given and that has not been ended, or 0.
  uint64_t AwaitedLaunch() const;

  /// Writes the text and the failures that the process had not, when it ended with this status.
  /// Returns whether there were no failures.
  bool DeliverRemains(const hosted::Settings& settings, int status, Console& console);

 private:
  struct KnownKernel {
    hosted::KernelLoaded message;
    std::unique_ptr<runtime::TranslatedModule> module{};
  };
  struct Verdict {
    std::optional<Error> failure;
    bool was_running = false;
  };

  const hosted::Journal& journal() const {
    return *reinterpret_cast<const hosted::Journal*>(journal_->bytes().data());
  }
  /// Empty if that memory was not shared.
  std::span<std::byte> BytesAt(const hosted::Journal::Place& place) const;
  Verdict Deliver(const hosted::Journal::Launch& launch, int status, const Output& output,
                  const WarningCallback& on_warning);

  runtime::DeviceFacts device_;
  bool shares_our_output_ = true;
  std::unique_ptr<HostMemory> journal_;
  std::array<std::unique_ptr<HostMemory>, 2> memories_;  ///< By SharedMemory::holds_counters.
  std::map<uint32_t, KnownKernel> kernels_;
};

}  // namespace clprintf2vk::cli
