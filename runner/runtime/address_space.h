#pragma once

#include <cstdint>
#include <map>
#include <memory>

#include "runner/vulkan/buffer.h"

namespace clprintf2vk::runtime {

/// The places of buffers among a 32-bit module's addresses (clprintf2vk/address_map.h). A buffer
/// keeps its place while it lives, so an address that one launch stores is good in the next.
class AddressSpace {
 public:
  explicit AddressSpace(uint64_t program_data_size) : program_data_size_(program_data_size) {}

  /// Throws Error if there is no room for it.
  uint32_t AddressOf(const std::shared_ptr<vulkan::Buffer>& buffer);

 private:
  uint64_t program_data_size_;
  std::map<uint32_t, std::weak_ptr<vulkan::Buffer>> buffers_;
};

}  // namespace clprintf2vk::runtime
