#pragma once

#include <cstddef>
#include <map>
#include <span>
#include <vector>

#include "clprintf2vk/shadow.h"
#include "runner/runtime/bound_arguments.h"
#include "runner/runtime/range.h"
#include "runner/runtime/resident_module.h"

namespace clprintf2vk::runtime {

/// The value of the constant of each buffer parameter that has one; see Shadow::buffer_uses.
std::map<size_t, uint32_t> BufferUses(const Kernel& kernel, const BoundArguments& arguments);

/// Where one launch keeps its shadow (clprintf2vk/shadow.h).
class LaunchShadow {
 public:
  /// `object_table` and `argument_block` are as the kernel will see them. Throws Error if the
  /// device has no room for the shadow.
  LaunchShadow(const ResidentModule& module, const Kernel& kernel, const Range& range,
               const BoundArguments& arguments,
               std::span<const std::array<uint64_t, 2>> object_table,
               std::span<const std::byte> argument_block);

  /// Uses `spare`, which earlier launches of the same queue may still be using. Replaces it first
  /// if it is too small.
  void Place(SharedBuffer& spare);
  /// What the launch field kShadowTable points to. Needs Place.
  std::vector<std::byte> Table() const;
  uint64_t groups_address() const { return buffer_->address() + header_.groups_address; }

  /// Cuts a dispatch into batches whose groups have room for their own bytes.
  std::vector<GroupBlock> Batches(const GroupBlock& groups) const;
  /// Records what must come before the next batch.
  void RecordClearing(VkCommandBuffer commands);

 private:
  uint64_t Take(uint64_t bytes);
  void PlanGroups(const Kernel& kernel, const Range& range, const BoundArguments& arguments);
  void PlanImages(const Kernel& kernel, const BoundArguments& arguments);
  [[noreturn]] void FailForRoom() const;

  std::shared_ptr<vulkan::Context> context_;
  std::string kernel_name_;
  std::string rate_;  ///< What the shadow takes for each byte that the kernel writes.
  // These hold offsets into the buffer.
  ShadowHeader header_;
  std::vector<ShadowRow> rows_;
  uint64_t size_ = 0;
  uint64_t batch_groups_ = 0;
  uint64_t unclear_bytes_ = 0;  ///< From the start of the buffer, where the groups' bytes lie.
  SharedBuffer buffer_;
};

}  // namespace clprintf2vk::runtime
