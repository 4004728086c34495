#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "clprintf2vk/faults.h"
#include "clprintf2vk/run.h"

namespace clprintf2vk {

/// Arguments matched with a kernel's parameters, complete but for device addresses.
struct BoundArguments {
  struct Buffer {
    std::span<std::byte> data;
    bool read_back = false;
    std::string name;  ///< Such as "argument 1 'out'".
  };
  /// The eight bytes at `offset` in the block hold the address of `buffer`.
  struct Pointer {
    uint32_t offset = 0;
    size_t buffer = 0;
  };
  struct Descriptor {
    size_t parameter = 0;
    size_t buffer = 0;
  };

  std::vector<std::byte> block;
  std::vector<Buffer> buffers;
  std::vector<Pointer> pointers;
  std::vector<Descriptor> descriptors;
  std::map<size_t, uint64_t> local_sizes;  ///< By parameter.
};

/// Throws Error if the arguments are of the wrong number, kind or size.
BoundArguments BindArguments(const Kernel& kernel, std::span<const Argument> arguments);

}  // namespace clprintf2vk
