#include "runner/runtime/shadow_memory.h"

#include <algorithm>
#include <cstring>
#include <map>

#include "clprintf2vk/fail.h"
#include "clprintf2vk/pointer.h"

namespace clprintf2vk::runtime {
namespace {

/// What the groups of one batch may take together. A CPU runs few groups at once, and is quicker
/// with bytes that stay in its cache.
constexpr uint64_t kBatchBytesOnCpu = 16 << 20;
constexpr uint64_t kBatchBytesOnGpu = 256 << 20;

uint64_t DivideUp(uint64_t value, uint64_t unit) { return (value + unit - 1) / unit; }
uint64_t InUnits(uint64_t bytes) { return DivideUp(bytes, kShadowUnit) * kShadowUnit; }

uint64_t GroupsOf(const Range& range) {
  return Volume({range.Groups(0), range.Groups(1), range.Groups(2)});
}

/// For each object, or zero if the kernel does not write it.
std::vector<uint32_t> Granules(const Kernel& kernel, const BoundArguments& arguments,
                               size_t objects, size_t variables,
                               std::span<const std::byte> argument_block) {
  const Shadow& needs = *kernel.shadow;
  std::vector<uint32_t> granules(objects, needs.writes_anywhere ? needs.granule : 0);
  if (needs.writes_variables) std::fill_n(granules.begin() + 1, variables, needs.granule);
  const auto set = [&](uint32_t offset, uint32_t granule) {
    uint64_t pointer = 0;
    std::memcpy(&pointer, &argument_block[offset], sizeof(pointer));
    if (PointerObject(pointer) < objects) granules[PointerObject(pointer)] = granule;
  };
  for (const uint32_t offset : needs.written_pointers) set(offset, needs.granule);
  for (const auto& [parameter, uses] : BufferUses(kernel, arguments))
    set(kernel.parameters[parameter].offset, uses & -uses & kUsedGranules);
  return granules;
}

}  // namespace

std::map<size_t, uint32_t> BufferUses(const Kernel& kernel, const BoundArguments& arguments) {
  if (!kernel.shadow) return {};
  const std::vector<uint32_t>& own = kernel.shadow->buffer_uses;
  std::map<size_t, uint32_t> by_parameter;
  std::map<size_t, uint32_t> by_buffer;
  std::map<size_t, size_t> buffers;
  for (size_t i = 0; i < own.size(); ++i) {
    if (own[i] == 0) continue;
    by_parameter[i] = 0;
    const auto pointer = std::ranges::find(arguments.pointers, kernel.parameters[i].offset,
                                           &BoundArguments::Pointer::offset);
    if (pointer == arguments.pointers.end()) continue;
    buffers[i] = pointer->buffer;
    by_buffer[pointer->buffer] |= own[i];
  }
  for (const auto& [parameter, buffer] : buffers) by_parameter[parameter] = by_buffer[buffer];
  return by_parameter;
}

LaunchShadow::LaunchShadow(const ResidentModule& module, const Kernel& kernel, const Range& range,
                           const BoundArguments& arguments,
                           std::span<const std::array<uint64_t, 2>> object_table,
                           std::span<const std::byte> argument_block)
    : context_(module.context()), kernel_name_(kernel.name) {
  const Shadow& needs = kernel.shadow.value();
  if (Volume({GroupsOf(range), Volume(range.local), 1}) > kMaxShadowedItems) {
    Fail(ErrorCode::kLimitExceeded,
         "races can be checked among at most {} work-items\n  note: run a smaller range, or do "
         "without --check",
         kMaxShadowedItems);
  }
  PlanGroups(kernel, range, arguments);
  if (needs.tracks_releases) {
    header_.releases_address = Take(
        kReleaseTableBytes + GroupsOf(range) * (Volume(range.local) + 1) * kReleaseRecordBytes);
  }
  if (!needs.written_images.empty()) PlanImages(kernel, arguments);
  if (needs.cell_bytes != 0) {
    const std::vector<uint32_t> granules =
        Granules(kernel, arguments, object_table.size(),
                 module.translated().reflection().program_variables.size(), argument_block);
    for (size_t i = 0; i < object_table.size(); ++i) {
      const uint64_t size = object_table[i][1];
      rows_.push_back(granules[i] == 0
                          ? ShadowRow{}
                          : ShadowRow{Take(DivideUp(size, granules[i]) * needs.cell_bytes), size});
    }
    header_.object_rows = object_table.size();
    rate_ = fmt::format(
        "\n  note: it takes up to {} times the size of each buffer that the kernel writes",
        needs.cell_bytes / needs.granule);
  }
  const vulkan::PhysicalDevice& device = context_->physical();
  if (size_ > std::min(device.max_allocation(), device.LargestHeap())) FailForRoom();
}

uint64_t LaunchShadow::Take(uint64_t bytes) { return std::exchange(size_, size_ + InUnits(bytes)); }

void LaunchShadow::PlanGroups(const Kernel& kernel, const Range& range,
                              const BoundArguments& arguments) {
  const Shadow& needs = *kernel.shadow;
  header_.group_stride = needs.group_bytes;
  for (const auto& [parameter, size] : arguments.local_sizes)
    header_.group_stride += InUnits(size) * needs.local_argument_factor;
  batch_groups_ = GroupsOf(range);
  if (header_.group_stride == 0) return;
  const uint64_t room = context_->physical().is_cpu() ? kBatchBytesOnCpu : kBatchBytesOnGpu;
  // A shader would notice that its dispatch was cut.
  if (!kernel.is_shader)
    batch_groups_ = std::clamp<uint64_t>(room / header_.group_stride, 1, batch_groups_);
  header_.groups_address = Take(batch_groups_ * header_.group_stride);
}

void LaunchShadow::PlanImages(const Kernel& kernel, const BoundArguments& arguments) {
  std::map<size_t, ShadowRow> by_buffer;
  for (const uint32_t parameter : kernel.shadow->written_images) {
    const auto& [buffer, shape] = arguments.images.at(parameter);
    const uint64_t texels = uint64_t{shape.width} * shape.height * shape.depth * shape.layers;
    if (!by_buffer.contains(buffer))
      by_buffer[buffer] = {Take(texels * kernel.shadow->cell_bytes), texels};
  }
  rows_.resize(kernel.parameters.size());
  for (const auto& [parameter, image] : arguments.images)
    rows_[parameter] = by_buffer[image.buffer];
}

void LaunchShadow::FailForRoom() const {
  Fail(ErrorCode::kLimitExceeded,
       "checking kernel '{}' for races needs {} MiB of shadow memory, and {} has no room for "
       "that{}\n"
       "  note: use smaller data, or do without --check",
       kernel_name_, DivideUp(size_, 1 << 20), context_->physical().name(), rate_);
}

void LaunchShadow::Place(SharedBuffer& spare) {
  unclear_bytes_ = size_;
  if (spare == nullptr || spare->size() < size_) {
    spare.reset();
    try {
      spare = std::make_shared<vulkan::Buffer>(context_, std::max<uint64_t>(size_, kShadowUnit),
                                               vulkan::Buffer::Placement::kDevice);
    } catch (const Error& error) {
      if (error.code() != ErrorCode::kOutOfMemory) throw;
      FailForRoom();
    }
    if (context_->physical().shares_host_memory()) unclear_bytes_ = 0;
  }
  buffer_ = spare;
}

std::vector<std::byte> LaunchShadow::Table() const {
  ShadowHeader header = header_;
  header.groups_address = groups_address();
  header.releases_address += buffer_->address();
  std::vector<ShadowRow> rows = rows_;
  for (ShadowRow& row : rows) row.address += buffer_->address();
  std::vector<std::byte> table(sizeof(header) + std::span(rows).size_bytes());
  std::memcpy(table.data(), &header, sizeof(header));
  std::ranges::copy(std::as_bytes(std::span(rows)), table.begin() + sizeof(header));
  return table;
}

std::vector<GroupBlock> LaunchShadow::Batches(const GroupBlock& groups) const {
  Extent most{};
  uint64_t left = batch_groups_;
  for (size_t i = 0; i < most.size(); ++i) {
    most[i] = std::min(left, groups.count[i]);
    left /= most[i];
  }
  // Taken as a range of its own, whose groups have one work-item.
  std::vector<GroupBlock> batches =
      SplitRange({.dimensions = 3, .global = groups.count, .local = {1, 1, 1}}, most);
  for (GroupBlock& batch : batches) {
    batch.local = groups.local;
    for (size_t i = 0; i < most.size(); ++i) batch.first[i] += groups.first[i];
  }
  return batches;
}

void LaunchShadow::RecordClearing(VkCommandBuffer commands) {
  if (unclear_bytes_ != 0) vkCmdFillBuffer(commands, buffer_->get(), 0, unclear_bytes_, 0);
  unclear_bytes_ = batch_groups_ * header_.group_stride;
}

}  // namespace clprintf2vk::runtime
