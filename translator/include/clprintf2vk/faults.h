#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "clprintf2vk/decoder.h"

namespace clprintf2vk {

/// With this bit, the rest of FaultRecord::access is an index into Kernel::traps.
inline constexpr uint32_t kTrapFault = 0x80000000;
/// For a failed assertion, FaultRecord::pointer has the line in its low 32 bits. Above are 16 bits
/// each for the text and the file: a position in Trap::strings counted from 1, or 0 if not known.
inline constexpr unsigned kAssertionTextShift = 32;
inline constexpr unsigned kAssertionFileShift = 48;

/// With this bit and not kTrapFault, the rest of FaultRecord::access is an index into
/// Kernel::checked_image_accesses. FaultRecord::pointer then has the signed coordinates, x lowest,
/// each saturated to ImageFaultBits, which leaves a pointer's tag clear.
inline constexpr uint32_t kImageFault = 0x40000000;
constexpr unsigned ImageFaultBits(uint32_t coordinates) { return coordinates < 3 ? 31 : 20; }

/// With this bit and neither of those, the rest of FaultRecord::access is an index into
/// Kernel::checked_places.
inline constexpr uint32_t kPlaceFault = 0x20000000;
constexpr bool IsPlaceFault(uint32_t access) { return access / kPlaceFault == 1; }

/// FaultRecord::second_item is 0 for none. Otherwise it is 1 more than a work-item's index in its
/// group, and above this shift has the index of the group in the range, x fastest in both.
inline constexpr unsigned kSecondGroupShift = 16;

/// Memory that a pointer may name.
struct MemoryObject {
  std::string name;  ///< Such as "argument 1 'out'".
  uint64_t size = 0;
};

/// The memory that the host gave one launch of a checked kernel.
struct LaunchObjects {
  /// In the order of their object numbers, which follow the program-scope variables'.
  std::vector<MemoryObject> buffers;
  std::map<size_t, uint64_t> local_sizes;  ///< By parameter.
  std::map<size_t, ImageShape> images{};   ///< Likewise.
};

/// A launch that faulted.
struct FaultScene {
  const Reflection& reflection;
  const Kernel& kernel;
  const LaunchObjects& objects;
  // Its range.
  WorkItem global{1, 1, 1};
  WorkItem local{1, 1, 1};
  WorkItem offset{};
};

/// Such as "argument 1 'out'".
std::string ArgumentName(const Kernel& kernel, size_t index);

/// Describes a kernel's faults: for each place and object, the first work-item in full and
/// the others as a count.
std::string DescribeFaults(const FaultScene& scene, std::span<const FaultRecord> faults);

/// The same, as one JSON object a line for each place.
std::string FaultsAsJson(const FaultScene& scene, std::span<const FaultRecord> faults);

}  // namespace clprintf2vk
