#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "clprintf2vk/decoder.h"

namespace clprintf2vk {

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
};

/// Such as "argument 1 'out'".
std::string ArgumentName(const Kernel& kernel, size_t index);

/// Describes a checked kernel's faults: for each place and object, the first work-item in full and
/// the others as a count.
std::string DescribeFaults(const Reflection& reflection, const Kernel& kernel,
                           const LaunchObjects& objects, std::span<const FaultRecord> faults);

}  // namespace clprintf2vk
