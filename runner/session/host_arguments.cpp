#include "runner/session/host_arguments.h"

#include <algorithm>
#include <functional>

#include "clprintf2vk/fail.h"

namespace clprintf2vk::session {

HostArguments::HostArguments(const Kernel& kernel, std::span<const Argument> arguments)
    : kernel_(kernel),
      bound_(
          runtime::BindArguments(kernel, arguments, std::bind_front(&HostArguments::NumberOf, this),
                                 [](const BufferArgument& buffer) { return buffer.data.size(); })) {
  RefuseOverlaps();
}

LaunchObjects HostArguments::Describe() const {
  LaunchObjects objects{.local_sizes = bound_.local_sizes, .images = bound_.ImageShapes()};
  for (size_t i = 0; i < buffers_.size(); ++i) {
    objects.buffers.push_back({BufferName(kernel_, bound_.buffers[i]), buffers_[i].data.size()});
  }
  return objects;
}

size_t HostArguments::NumberOf(const BufferArgument& buffer) {
  for (size_t i = 0; i < buffers_.size(); ++i) {
    BufferArgument& earlier = buffers_[i];
    if (buffer.data.empty() || earlier.data.empty() || earlier.data.data() != buffer.data.data())
      continue;
    if (buffer.data.size() > earlier.data.size()) earlier.data = buffer.data;
    earlier.read_back |= buffer.read_back;
    return i;
  }
  buffers_.push_back(buffer);
  return buffers_.size() - 1;
}

/// Separate copies of overlapping memory would each miss the other's writes.
void HostArguments::RefuseOverlaps() const {
  std::vector<size_t> by_address;
  for (size_t i = 0; i < buffers_.size(); ++i) {
    if (!buffers_[i].data.empty()) by_address.push_back(i);
  }
  std::ranges::sort(by_address, {}, [&](size_t i) { return buffers_[i].data.data(); });
  for (size_t i = 1; i < by_address.size(); ++i) {
    const std::span<std::byte> before = buffers_[by_address[i - 1]].data;
    if (std::less()(buffers_[by_address[i]].data.data(), before.data() + before.size())) {
      Fail(ErrorCode::kInvalidArgument,
           "{} starts inside {}\n  note: pass the same buffer and an offset",
           BufferName(kernel_, bound_.buffers[by_address[i]]),
           BufferName(kernel_, bound_.buffers[by_address[i - 1]]));
    }
  }
}

}  // namespace clprintf2vk::session
