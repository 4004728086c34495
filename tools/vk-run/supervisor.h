#pragma once

#include <chrono>
#include <list>
#include <set>
#include <string>
#include <vector>

#include "runner/hosted/protocol.h"
#include "runner/hosted/settings.h"
#include "runner/platform/process.h"
#include "tools/cli/console.h"
#include "tools/vk-run/hosted_process.h"

namespace clprintf2vk::cli {

/// vk-run's side of hosted/protocol.h.
class Supervisor {
 public:
  Supervisor(hosted::Settings settings, Console& console);

  /// Runs the program and passes signals on to it. Returns its status as a shell gives it.
  int Run(std::vector<std::string> words);

  hosted::Board& board() const { return *reinterpret_cast<hosted::Board*>(board_.bytes().data()); }
  /// Of the kernels that were launched.
  const std::set<std::string>& kernel_names() const { return kernel_names_; }
  const std::string& device_name() const { return device_name_; }

 private:
  struct Connection {
    Listener::Caller caller;
    HostedProcess process{};
    bool is_closed = false;
    uint64_t interrupted_launch = 0;
    std::chrono::steady_clock::time_point interrupted_at{};
  };

  void Serve(const Process& program, int signals);
  void NoteInterrupt();
  void TakeMessages();
  void Handle(Connection& connection, const hosted::HostedMessage& message);
  void Bury(Connection& connection, int status);

  hosted::Settings settings_;
  Console& console_;
  HostMemory board_{sizeof(hosted::Board), HostMemory::Sharing::kShared};
  Listener listener_;
  std::list<Connection> connections_;
  std::set<std::string> kernel_names_;
  std::string device_name_;
  bool must_end_program_ = false;
};

}  // namespace clprintf2vk::cli
