#pragma once

#include <cstdint>

// The memory in which a kernel made with TranslateOptions::check_all keeps what it knows of its own
// accesses. Kernel::shadow says how much it needs. All of it must start as zeros.
//
// The launch field kShadowTable is the address of a ShadowHeader. If the kernel writes images, a
// ShadowRow for each parameter follows. Then comes one for each entry of the object table
// (pointer.h). A row of zeros stands for memory that the kernel does not write.

namespace clprintf2vk {

struct ShadowHeader {
  /// Each group of a dispatch has `group_stride` bytes from here on, x fastest. A later dispatch
  /// may be given the same bytes, once they are zeros again.
  uint64_t groups_address = 0;
  uint64_t group_stride = 0;
  /// kReleaseTableBytes, and then for each group of the range kReleaseRecordBytes for itself and
  /// for each work-item that a full group has.
  uint64_t releases_address = 0;
  uint64_t object_rows = 0;
};

struct ShadowRow {
  uint64_t address = 0;  ///< Of the first cell.
  uint64_t size = 0;     ///< Of the object in bytes, or of the image in texels.
};

/// Shadow::buffer_uses has under this mask a bit for each granule that suits a write, and the
/// lowest is the one to take. The other bits are the kernel's own business. The host gives each
/// parameter the OR of the uses of all that name its buffer, and the driver drops the code that is
/// not needed.
inline constexpr uint32_t kUsedGranules = 0xF;

inline constexpr uint32_t kReleaseTableBytes = 512;
inline constexpr uint32_t kReleaseRecordBytes = 32;

/// Local arguments count with their sizes rounded up to this, and a group's bytes are as aligned.
inline constexpr uint32_t kShadowUnit = 16;

/// A range, with its partial groups made full, may have this many work-items.
inline constexpr uint64_t kMaxShadowedItems = uint64_t{1} << 31;

}  // namespace clprintf2vk
