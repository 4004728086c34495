#include "runner/platform/channel.h"

#include <poll.h>
#include <sys/socket.h>

#include "runner/platform/system_call.h"

namespace clprintf2vk {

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
