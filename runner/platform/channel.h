#pragma once

#include <sys/types.h>

#include <chrono>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "runner/platform/file_handle.h"

namespace clprintf2vk {

/// One end of a connection that carries whole messages between two processes.
class Channel {
 public:
  explicit Channel(FileHandle socket) : socket_(std::move(socket)) {}
  static std::pair<Channel, Channel> Pair();
  /// To the Listener of that name. Throws Error if there is none.
  static Channel Connect(const std::string& name);

  int number() const { return socket_.get(); }

  /// Does nothing if the other end is closed: the next Receive tells.
  void Send(std::span<const uint8_t> message) const;
  /// The bytes alone, for a program that reads the other end as a file.
  void SendAll(std::span<const std::byte> bytes) const;
  FileHandle TakeSocket() { return std::move(socket_); }
  /// No value once the other end is closed.
  std::optional<std::vector<uint8_t>> Receive() const;

  /// Whether Receive has something to say within this time.
  bool IsReady(std::chrono::milliseconds patience) const;
  void WaitUntilClosed() const;

 private:
  bool ReceiveAll(std::span<std::byte> bytes) const;

  FileHandle socket_;
};

/// Takes channels from this user's processes that know its name. It leaves nothing on disk.
class Listener {
 public:
  Listener();

  const std::string& name() const { return name_; }
  int number() const { return socket_.get(); }

  struct Caller {
    Channel channel;
    pid_t process = 0;
  };
  /// No value if nobody is calling.
  std::optional<Caller> Accept() const;

 private:
  FileHandle socket_;
  std::string name_;
};

}  // namespace clprintf2vk
