#include "runner/hosted/saved_buffers.h"

namespace clprintf2vk::hosted {
namespace {

std::vector<std::byte> BytesOf(vulkan::Buffer& buffer) {
  std::vector<std::byte> bytes(buffer.size());
  buffer.Read(bytes);
  return bytes;
}

}  // namespace

SavedBuffers::SavedBuffers(std::span<const runtime::SharedBuffer> buffers) {
  for (const runtime::SharedBuffer& buffer : buffers) saved_.push_back({buffer, BytesOf(*buffer)});
}

void SavedBuffers::Restore() const {
  for (const auto& [buffer, bytes] : saved_) {
    if (BytesOf(*buffer) != bytes) buffer->Write(bytes);
  }
}

}  // namespace clprintf2vk::hosted
