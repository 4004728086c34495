#pragma once

#include <cstdint>

#include "runner/platform/file_handle.h"

namespace clprintf2vk {

/// Keeps the loader from loading drivers that can find no device on this machine, which would take
/// a fifth of a short run, and a layer of Mesa's that is of no use here.
void SkipNeedlessVulkanParts();

/// Makes the loader and the validation layer see our settings and none of the user's. The
/// environment outranks all that an application can pass through the API, and layers before 1.3.283
/// take their buffer size from a settings file alone.
class LayerEnvironment {
 public:
  /// Changes this process's environment for good, so it must be made before any thread. It serves
  /// the processes that inherit it too, while it exists.
  LayerEnvironment();

  /// Sets the size of the layer's buffer for each dispatch. Only the first call counts, because old
  /// layers read their settings once.
  void SetBufferSize(uint32_t bytes);

 private:
  FileHandle settings_;
  bool has_size_ = false;
};

}  // namespace clprintf2vk
