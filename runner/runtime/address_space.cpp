#include "runner/runtime/address_space.h"

#include "clprintf2vk/address_map.h"
#include "clprintf2vk/fail.h"

namespace clprintf2vk::runtime {
namespace {

/// The first place for a buffer after something that ends at `end`.
uint64_t After(uint64_t end) { return (end / kAddressMargin + 3) * kAddressMargin; }

}  // namespace

uint32_t AddressSpace::AddressOf(const std::shared_ptr<vulkan::Buffer>& buffer) {
  for (const auto& [address, placed] : buffers_) {
    if (placed.lock() == buffer) return address;
  }
  std::erase_if(buffers_, [](const auto& entry) { return entry.second.expired(); });
  uint64_t start = After(kProgramDataAddress + program_data_size_);
  for (const auto& [address, placed] : buffers_) {
    if (After(start + buffer->size()) <= address) break;
    if (const auto alive = placed.lock()) start = After(address + alive->size());
  }
  if (After(start + buffer->size()) > kVariablesAddress) {
    Fail(ErrorCode::kLimitExceeded,
         "the buffers of a 32-bit module pass the limit of {} bytes in all\n"
         "  note: compile it for a 64-bit target",
         kVariablesAddress);
  }
  buffers_[start] = buffer;
  return start;
}

}  // namespace clprintf2vk::runtime
