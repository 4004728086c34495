#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "runner/platform/channel.h"
#include "runner/session/executor.h"

// What a Device and its worker say to each other. Buffers and records are not sent: they lie in
// shared memory that the Device makes.
//
//   Device               worker
//   OpenRequest    ->    DeviceFacts or Failure
//   RunRequest     ->    Started and then RunTrace, or Failure
//   StopRequest          after Started: the RunTrace comes at once
//   QuitRequest          closes the device, and ends

namespace clprintf2vk::session {

/// The worker's one argument, which keeps it from serving another release.
inline constexpr const char* kProtocolName = "clprintf2vk-" CLPRINTF2VK_VERSION "-protocol-1";

struct OpenRequest {
  RuntimeOptions options;
  bool open_early = false;  ///< As in DeviceOptions.
};

struct RunRequest {
  /// Names the module and kernel for as long as the worker lives.
  uint64_t module_number = 0;
  // A module of that one kernel. It is left out if the last run had the same number.
  std::vector<uint32_t> words;
  std::string reflection;
  runtime::SpecValues spec_values;

  RunOrder order;
  HostMemory::Ticket records;
  std::vector<HostMemory::Ticket> buffers;
};

struct StopRequest {
  runtime::Ending ending;
};

struct QuitRequest {};

struct Started {};

struct Failure {
  ErrorCode code = ErrorCode::kInternal;
  std::string text;
};

using WorkerMessage = std::variant<OpenRequest, RunRequest, StopRequest, QuitRequest,
                                   runtime::DeviceFacts, Started, RunTrace, Failure>;

void Send(const Channel& channel, const WorkerMessage& message);
/// No value once the other process has gone.
std::optional<WorkerMessage> Receive(const Channel& channel);

}  // namespace clprintf2vk::session
