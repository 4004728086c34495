#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <unordered_map>

#include "runner/hosted/protocol.h"
#include "runner/hosted/settings.h"
#include "runner/runtime/launch_queue.h"

namespace clprintf2vk::hosted {

/// vk-run's, or with no vk-run one of this process's own.
Board& SharedBoard();

/// A process's journal, and its channel to vk-run if there is one.
class Link {
 public:
  Link(const Settings& settings, std::shared_ptr<vulkan::Context> context);

  Journal& journal() const { return *reinterpret_cast<Journal*>(journal_.bytes().data()); }
  /// They keep the queue's records where vk-run can read them.
  runtime::OutputStream::Sources Sources();

  /// Sends the kernel if vk-run does not have it yet.
  uint32_t KernelId(const std::shared_ptr<runtime::ResidentKernel>& kernel);
  /// Call it once the launch has its memory, and before the device gets it.
  void NoteLaunch(const runtime::QueuedLaunch& launch, uint64_t number, bool is_named);

  void Tell(const HostedMessage& message) const;
  /// Also waits for vk-run's answer, or for its end.
  void Ask(const HostedMessage& message) const;
  /// In the child of a fork, so that vk-run still learns when the parent ends.
  void Drop() { channel_.reset(); }

 private:
  struct KnownKernel {
    std::weak_ptr<runtime::ResidentKernel> kernel;
    uint32_t id = 0;
  };

  runtime::SharedBuffer NewSharedBuffer(bool holds_counters, uint64_t size) const;

  std::shared_ptr<vulkan::Context> context_;
  std::optional<Channel> channel_;
  HostMemory journal_;
  std::unordered_map<const runtime::ResidentKernel*, KnownKernel> kernels_;
};

}  // namespace clprintf2vk::hosted
