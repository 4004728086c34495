#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <utility>

#include "clprintf2vk/runtime.h"
#include "runner/runtime/launch_queue.h"

namespace clprintf2vk::hosted {

/// For a kernel that gained loops so as to compile faster: the same kernel without them. It is made
/// only when a launch needs it, and then serves all later ones. Use it under the queue's lock.
class PlainForm {
 public:
  using Kernel = std::shared_ptr<runtime::ResidentKernel>;

  explicit PlainForm(std::function<Kernel()> translate) : translate_(std::move(translate)) {}

  /// Whether this launch should run with the added loops, and have its buffers saved first.
  bool MaySpare(const runtime::QueuedLaunch& launch, std::span<const DeviceArgument> arguments);
  const Kernel& Get();

 private:
  std::function<Kernel()> translate_;
  Kernel kernel_;
  uint64_t saved_bytes_ = 0;  ///< By all launches so far.
};

}  // namespace clprintf2vk::hosted
