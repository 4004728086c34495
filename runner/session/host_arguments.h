#pragma once

#include <span>
#include <vector>

#include "clprintf2vk/faults.h"
#include "clprintf2vk/run.h"
#include "runner/runtime/bound_arguments.h"

namespace clprintf2vk::session {

/// A run's arguments, with the caller's memory that they name.
class HostArguments {
 public:
  /// Throws Error if they do not suit the kernel, or if two buffers overlap.
  HostArguments(const Kernel& kernel, std::span<const Argument> arguments);

  const runtime::BoundArguments& bound() const { return bound_; }
  /// By their numbers in `bound`.
  const std::vector<BufferArgument>& buffers() const { return buffers_; }
  LaunchObjects Describe() const;

 private:
  size_t NumberOf(const BufferArgument& buffer);
  void RefuseOverlaps() const;

  const Kernel& kernel_;
  std::vector<BufferArgument> buffers_;
  runtime::BoundArguments bound_;
};

}  // namespace clprintf2vk::session
