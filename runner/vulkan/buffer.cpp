#include "runner/vulkan/buffer.h"

#include <sys/mman.h>

#include <algorithm>
#include <initializer_list>

#include "clprintf2vk/fail.h"
#include "runner/vulkan/memory_type.h"
#include "runner/vulkan/staging.h"
#include "runner/vulkan/submission.h"

namespace clprintf2vk::vulkan {
namespace {

/// Narrow accesses that are emulated on words may touch the rest of the last word.
constexpr uint64_t kPadding = 16;

constexpr VkMemoryPropertyFlags kMappable =
    VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
constexpr auto kHostPages = VK_EXTERNAL_MEMORY_HANDLE_TYPE_HOST_ALLOCATION_BIT_EXT;

void RequireAllocatable(const PhysicalDevice& device, uint64_t size) {
  if (size <= device.max_allocation()) return;
  Fail(ErrorCode::kLimitExceeded, "a buffer of {} bytes is too large: {} allows {}", size,
       device.name(), device.max_allocation());
}

}  // namespace

Buffer::Buffer(std::shared_ptr<Context> context, uint64_t size, Placement placement)
    : context_(std::move(context)), size_(size) {
  const PhysicalDevice& physical = context_->physical();
  RequireAllocatable(physical, size);
  if (physical.shares_host_memory()) {
    Import(std::make_shared<HostMemory>(size, HostMemory::Sharing::kPrivate));
    return;
  }
  CreateHandle((size / kPadding + 1) * kPadding, nullptr);
  VkMemoryRequirements needs{};
  vkGetBufferMemoryRequirements(context_->device(), get(), &needs);
  const auto find = [&](std::initializer_list<VkMemoryPropertyFlags> preferences) {
    return FindMemoryType(physical, needs.memoryTypeBits, preferences);
  };
  if (placement == Placement::kDevice) {
    Allocate(needs.size, find({VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT, 0}), nullptr);
    return;
  }
  const VkMemoryPropertyFlags quick = placement == Placement::kHost
                                          ? VK_MEMORY_PROPERTY_HOST_CACHED_BIT
                                          : VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT;
  // Where it exists, this keeps a hung kernel's writes from waiting in the device's caches.
  const VkMemoryPropertyFlags prompt =
      physical.Has("deviceCoherentMemory") ? VK_MEMORY_PROPERTY_DEVICE_COHERENT_BIT_AMD : 0;
  Allocate(needs.size, find({kMappable | quick | prompt, kMappable | quick, kMappable}), nullptr);
  void* bytes = nullptr;
  Check(vkMapMemory(context_->device(), memory_.get(), 0, VK_WHOLE_SIZE, 0, &bytes), "vkMapMemory");
  mapped_ = {static_cast<std::byte*>(bytes), size};
}

Buffer::Buffer(std::shared_ptr<Context> context, std::shared_ptr<HostMemory> pages)
    : context_(std::move(context)), size_(pages->bytes().size()) {
  RequireAllocatable(context_->physical(), size_);
  Import(std::move(pages));
}

Buffer::Buffer(std::shared_ptr<Context> context, std::span<std::byte> pages)
    : context_(std::move(context)), size_(pages.size()), mapped_(pages) {
  Import(pages);
}

Buffer::Buffer(const std::shared_ptr<Buffer>& other, uint64_t offset, uint64_t size)
    : context_(other->context_),
      whole_(other->whole_ ? other->whole_ : other),
      offset_(other->offset_ + offset),
      size_(size),
      address_(other->address_ + offset) {
  if (!other->mapped_.empty()) mapped_ = other->mapped_.subspan(offset, size);
}

void Buffer::Import(std::shared_ptr<HostMemory> memory) {
  pages_ = std::move(memory);
  mapped_ = pages_->bytes();
  Import(pages_->pages());
}

void Buffer::Import(std::span<std::byte> pages) {
  if (!context_->physical().Has(VK_EXT_EXTERNAL_MEMORY_HOST_EXTENSION_NAME))
    Fail(ErrorCode::kMissingFeature, "{} cannot use the host's pages", context_->physical().name());
  const VkExternalMemoryBufferCreateInfo external{
      .sType = VK_STRUCTURE_TYPE_EXTERNAL_MEMORY_BUFFER_CREATE_INFO, .handleTypes = kHostPages};
  CreateHandle(pages.size(), &external);
  const auto query = reinterpret_cast<PFN_vkGetMemoryHostPointerPropertiesEXT>(
      vkGetDeviceProcAddr(context_->device(), "vkGetMemoryHostPointerPropertiesEXT"));
  VkMemoryHostPointerPropertiesEXT properties{VK_STRUCTURE_TYPE_MEMORY_HOST_POINTER_PROPERTIES_EXT};
  Check(query(context_->device(), kHostPages, pages.data(), &properties),
        "vkGetMemoryHostPointerPropertiesEXT");
  const VkImportMemoryHostPointerInfoEXT import{
      .sType = VK_STRUCTURE_TYPE_IMPORT_MEMORY_HOST_POINTER_INFO_EXT,
      .handleType = kHostPages,
      .pHostPointer = pages.data()};
  Allocate(pages.size(),
           FindMemoryType(context_->physical(), properties.memoryTypeBits, {kMappable}), &import);
}

void Buffer::CreateHandle(uint64_t size, const void* next) {
  buffer_ = Create<OwnedBuffer>(
      context_->device(), vkCreateBuffer, "vkCreateBuffer",
      VkBufferCreateInfo{
          .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
          .pNext = next,
          .size = size,
          .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT |
                   VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT | VK_BUFFER_USAGE_TRANSFER_SRC_BIT |
                   VK_BUFFER_USAGE_TRANSFER_DST_BIT | VK_BUFFER_USAGE_UNIFORM_TEXEL_BUFFER_BIT |
                   VK_BUFFER_USAGE_STORAGE_TEXEL_BUFFER_BIT});
}

void Buffer::Allocate(uint64_t size, uint32_t type, const void* next) {
  VkDevice device = context_->device();
  const VkMemoryAllocateFlagsInfo flags{.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
                                        .pNext = next,
                                        .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
  memory_ = Create<OwnedMemory>(
      device, vkAllocateMemory, fmt::format("vkAllocateMemory of {} bytes", size),
      VkMemoryAllocateInfo{.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                           .pNext = &flags,
                           .allocationSize = size,
                           .memoryTypeIndex = type});
  Check(vkBindBufferMemory(device, get(), memory_.get(), 0), "vkBindBufferMemory");
  const VkBufferDeviceAddressInfo info{.sType = VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO,
                                       .buffer = get()};
  address_ = vkGetBufferDeviceAddress(device, &info);
}

void Buffer::HideFromHost() {
  if (mapped_.data() == nullptr) return;
  stand_in_ = std::make_shared<HostMemory>(size_, HostMemory::Sharing::kPrivate);
  mprotect(stand_in_->pages().data(), stand_in_->pages().size(), PROT_NONE);
}

void Buffer::Write(std::span<const std::byte> bytes, uint64_t offset) {
  if (bytes.empty()) return;
  if (!mapped_.empty()) {
    std::ranges::copy(bytes, mapped_.data() + offset);
    return;
  }
  context_->staging().Write(bytes, get(), offset_ + offset);
}

void Buffer::Read(std::span<std::byte> bytes, uint64_t offset) {
  if (bytes.empty()) return;
  if (!mapped_.empty()) {
    std::ranges::copy(mapped_.subspan(offset, bytes.size()), bytes.begin());
    return;
  }
  context_->staging().Read(get(), offset_ + offset, bytes);
}

void Buffer::Clear(uint64_t offset, uint64_t size) {
  if (size == 0) return;
  // The host would also have to fault in each page, which makes the device much quicker.
  constexpr uint64_t kMaxBytesClearedByHost = 16 << 20;
  if (!mapped_.empty() && size <= kMaxBytesClearedByHost) {
    std::ranges::fill(mapped_.subspan(offset, size), std::byte{0});
    return;
  }
  RunNow(*context_, [&](VkCommandBuffer commands) {
    vkCmdFillBuffer(commands, get(), offset_ + offset, (size + 3) / 4 * 4, 0);
  });
}

std::shared_ptr<Buffer> NewClearedBuffer(std::shared_ptr<Context> context, uint64_t size,
                                         Buffer::Placement placement) {
  const bool starts_clear = context->physical().shares_host_memory();
  auto buffer = std::make_shared<Buffer>(std::move(context), size, placement);
  if (!starts_clear) buffer->Clear(0, size);
  return buffer;
}

}  // namespace clprintf2vk::vulkan
