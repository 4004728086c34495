#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

#include "clprintf2vk/runtime.h"
#include "runner/hosted/event.h"
#include "runner/hosted/module.h"
#include "runner/hosted/report.h"
#include "runner/hosted/settings.h"
#include "runner/runtime/box.h"

// All that a front end, such as the OpenCL driver, uses inside a user's process. Any thread may
// call anything here. A call that is refused throws Error, with nothing queued or reported.

namespace clprintf2vk::hosted {

/// The process's device and its one queue, which carries out commands in the order of the calls.
/// A queued command starts within milliseconds, with or without Flush.
///
/// A launch's text is on standard output, and its failure on standard error, by the time that its
/// event has ended. A failure does not stop later commands. After a timeout or the loss of the
/// device, every event ends with that failure and every command is refused.
class Session {
 public:
  /// Opens the device on first use, and never closes it. Throws Error if there is none. The child
  /// of a fork gets a new session, and its parent's refuses everything there.
  static Session& Get();
  static bool WasOpenInParent();

  const Settings& settings() const;
  /// For making buffers, and for the device's name, limits and target.
  const Runtime& runtime() const;
  /// The value for SourceOptions::for_checks.
  bool has_checks() const;

  /// Copies the arguments.
  Event Enqueue(const ModuleKernel& kernel, std::span<const DeviceArgument> arguments,
                const Launch& launch);

  /// Repeats `pattern`, whose size must divide `size`.
  Event Fill(const DeviceBuffer& buffer, uint64_t offset, uint64_t size,
             std::span<const std::byte> pattern);
  /// The two places must not overlap. Copy(a, {8}, b, {0}, {100}) is a plain copy of 100 bytes.
  Event Copy(const DeviceBuffer& from, const BoxPlace& from_place, const DeviceBuffer& to,
             const BoxPlace& to_place, const Box& box);
  /// Is done with `from` when it returns. Only a large write waits for earlier commands.
  Event Write(const void* from, const BoxPlace& from_place, const DeviceBuffer& to,
              const BoxPlace& to_place, const Box& box);
  /// Returns when all earlier commands have ended and the bytes are copied.
  void Read(const DeviceBuffer& from, const BoxPlace& from_place, void* to,
            const BoxPlace& to_place, const Box& box);

  /// Ends when all earlier commands have.
  Event Mark();
  /// Likewise, with the device's time.
  Event MarkTime();
  /// Likewise, for profiling the next command: if that is a launch, its compiling comes first.
  Event MarkStart();

  /// Hands what is queued to the device now.
  void Flush();
  /// Never waits for a kernel.
  bool HasEnded(const Event& event);
  /// Other threads may queue commands meanwhile.
  void Wait(const Event& event);
  void Finish() { Wait(Mark()); }

  // For a front end that holds commands back.
  /// vk-run tells of those launches if the process dies.
  void SetHeldLaunches(uint64_t count);
  /// `release` is called as the process exits or crashes, before the session's last wait.
  void BeforeLastWait(void (*release)());

 private:
  class State;

  Session();
  ~Session();

  std::unique_ptr<State> state_;
};

}  // namespace clprintf2vk::hosted
