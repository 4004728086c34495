#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "runner/runtime/resident_module.h"

namespace clprintf2vk::hosted {

/// The bytes of some buffers, which may overlap, at one time. The device must be idle for both
/// calls.
class SavedBuffers {
 public:
  explicit SavedBuffers(std::span<const runtime::SharedBuffer> buffers);

  /// Writes only to those that have changed.
  void Restore() const;

 private:
  struct Saved {
    runtime::SharedBuffer buffer;
    std::vector<std::byte> bytes;
  };

  std::vector<Saved> saved_;
};

}  // namespace clprintf2vk::hosted
