#include "runner/platform/channel.h"

#include <poll.h>
#include <sys/socket.h>
#include <sys/un.h>

#include <cstddef>

#include "runner/platform/system_call.h"

namespace clprintf2vk {
namespace {

/// An abstract socket's name follows a zero byte.
constexpr socklen_t kBytesBeforeName = offsetof(sockaddr_un, sun_path) + 1;

FileHandle NewSocket(int flags) {
  return FileHandle(CheckSystem(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | flags, 0), "socket"));
}

}  // namespace

Listener::Listener() : socket_(NewSocket(SOCK_NONBLOCK)) {
  sockaddr_un address{.sun_family = AF_UNIX};
  auto* const general = reinterpret_cast<sockaddr*>(&address);
  // Given no name, the system picks one.
  CheckSystem(bind(number(), general, sizeof(address.sun_family)), "bind");
  CheckSystem(listen(number(), SOMAXCONN), "listen");
  socklen_t size = sizeof(address);
  CheckSystem(getsockname(number(), general, &size), "getsockname");
  name_.assign(address.sun_path + 1, size - kBytesBeforeName);
}

std::optional<Listener::Caller> Listener::Accept() const {
  while (FileHandle socket{accept4(number(), nullptr, nullptr, SOCK_CLOEXEC)}) {
    ucred caller{};
    socklen_t size = sizeof(caller);
    CheckSystem(getsockopt(socket.get(), SOL_SOCKET, SO_PEERCRED, &caller, &size), "getsockopt");
    if (caller.uid == geteuid()) return Caller{Channel(std::move(socket)), caller.pid};
  }
  return std::nullopt;
}

Channel Channel::Connect(const std::string& name) {
  sockaddr_un address{.sun_family = AF_UNIX};
  const size_t size = name.copy(address.sun_path + 1, sizeof(address.sun_path) - 1);
  Channel channel(NewSocket(0));
  CheckSystem(
      connect(channel.number(), reinterpret_cast<sockaddr*>(&address), kBytesBeforeName + size),
      "connect");
  return channel;
}

std::pair<Channel, Channel> Channel::Pair() {
  int ends[2] = {};
  CheckSystem(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends), "socketpair");
  return {Channel(FileHandle(ends[0])), Channel(FileHandle(ends[1]))};
}

void Channel::Send(std::span<const uint8_t> message) const {
  const uint64_t size = message.size();
  SendAll(std::as_bytes(std::span(&size, 1)));
  SendAll(std::as_bytes(message));
}

std::optional<std::vector<uint8_t>> Channel::Receive() const {
  uint64_t size = 0;
  if (!ReceiveAll(std::as_writable_bytes(std::span(&size, 1)))) return std::nullopt;
  std::vector<uint8_t> message(size);
  if (!ReceiveAll(std::as_writable_bytes(std::span(message)))) return std::nullopt;
  return message;
}

bool Channel::IsReady(std::chrono::milliseconds patience) const {
  pollfd watched{number(), POLLIN, 0};
  return poll(&watched, 1, static_cast<int>(patience.count())) > 0;
}

void Channel::WaitUntilClosed() const {
  pollfd watched{number(), POLLRDHUP, 0};
  while (poll(&watched, 1, -1) <= 0) {
  }
}

void Channel::SendAll(std::span<const std::byte> bytes) const {
  while (!bytes.empty()) {
    // The host program may not be ignoring SIGPIPE.
    const ssize_t count = send(number(), bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (count < 0 && errno != EINTR) return;
    if (count > 0) bytes = bytes.subspan(count);
  }
}

bool Channel::ReceiveAll(std::span<std::byte> bytes) const {
  while (!bytes.empty()) {
    const ssize_t count = recv(number(), bytes.data(), bytes.size(), 0);
    if (count == 0 || (count < 0 && errno != EINTR)) return false;
    if (count > 0) bytes = bytes.subspan(count);
  }
  return true;
}

}  // namespace clprintf2vk
