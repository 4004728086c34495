#include "runner/runtime/borrow_memory.h"

#include <unistd.h>

#include <cstdint>
#include <memory>

#include "runner/runtime/handles.h"
#include "runner/vulkan/buffer.h"

namespace clprintf2vk::runtime {
namespace {

/// What a translated kernel may assume of a buffer or an image.
constexpr uintptr_t kAlignment = 16;

}  // namespace

std::optional<DeviceBuffer> BorrowMemory(const Runtime& runtime, std::span<std::byte> bytes) {
  const std::shared_ptr<vulkan::Context>& context = Handles::Of(runtime);
  const auto start = reinterpret_cast<uintptr_t>(bytes.data());
  if (!context->physical().shares_host_memory() || start % kAlignment != 0) return std::nullopt;
  const auto page = static_cast<size_t>(getpagesize());
  const size_t lead = start % page;
  const std::span pages(bytes.data() - lead, (lead + bytes.size() + page - 1) / page * page);
  return Handles::Wrap(std::make_shared<vulkan::Buffer>(context, pages)).Part(lead, bytes.size());
}

}  // namespace clprintf2vk::runtime
