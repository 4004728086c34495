#include "runner/runtime/transfers.h"

#include <algorithm>
#include <cstring>
#include <utility>
#include <vector>

#include "clprintf2vk/fail.h"

namespace clprintf2vk::runtime {
namespace {

constexpr uint64_t kWordBytes = sizeof(uint32_t);

using Rows = std::vector<VkBufferCopy>;

uint64_t BytesOf(const Box& box) { return Volume({box.row_bytes, box.rows, box.slices}); }

BoxPlace WithPitches(BoxPlace place, const Box& box) {
  if (place.row_pitch == 0) place.row_pitch = box.row_bytes;
  if (place.slice_pitch == 0) place.slice_pitch = Volume({place.row_pitch, box.rows, 1});
  return place;
}

/// From the box's first byte to its last, or the largest number if that overflows.
uint64_t Reach(const BoxPlace& place, const Box& box) {
  if (BytesOf(box) == 0) return 0;
  uint64_t reach = box.row_bytes;
  for (const uint64_t part : {Volume({place.row_pitch, box.rows - 1, 1}),
                              Volume({place.slice_pitch, box.slices - 1, 1})}) {
    if (__builtin_add_overflow(reach, part, &reach)) return UINT64_MAX;
  }
  return reach;
}

/// Rows that follow one another on both sides are joined.
Rows ListRows(BoxPlace from, BoxPlace to, const Box& box) {
  Rows rows;
  if (BytesOf(box) == 0) return rows;
  from = WithPitches(from, box);
  to = WithPitches(to, box);
  for (uint64_t z = 0; z < box.slices; ++z) {
    for (uint64_t y = 0; y < box.rows; ++y) {
      const VkBufferCopy row{from.offset + z * from.slice_pitch + y * from.row_pitch,
                             to.offset + z * to.slice_pitch + y * to.row_pitch, box.row_bytes};
      const bool follows = !rows.empty() &&
                           rows.back().srcOffset + rows.back().size == row.srcOffset &&
                           rows.back().dstOffset + rows.back().size == row.dstOffset;
      if (follows) {
        rows.back().size += row.size;
      } else {
        rows.push_back(row);
      }
    }
  }
  return rows;
}

void CopyOnHost(const std::byte* from, std::byte* to, const Rows& rows) {
  for (const VkBufferCopy& row : rows)
    std::memmove(to + row.dstOffset, from + row.srcOffset, row.size);
}

/// Needs rows that are sorted on both sides.
bool Overlap(const Rows& rows) {
  auto target = rows.begin();
  for (const VkBufferCopy& source : rows) {
    while (target != rows.end() && target->dstOffset + target->size <= source.srcOffset) ++target;
    if (target != rows.end() && target->dstOffset < source.srcOffset + source.size) return true;
  }
  return false;
}

void CopyOnDevice(LaunchQueue& queue, const SharedBuffer& from, const SharedBuffer& to, Rows rows) {
  if (rows.empty()) return;
  for (VkBufferCopy& row : rows) {
    row.srcOffset += from->offset();
    row.dstOffset += to->offset();
  }
  if (from->get() == to->get() && Overlap(rows))
    Fail(ErrorCode::kInvalidArgument, "a copy's source and target overlap");
  queue.Transfer({from, to}, [&](VkCommandBuffer commands) {
    vkCmdCopyBuffer(commands, from->get(), to->get(), rows.size(), rows.data());
  });
}

bool IsMapped(const Region& region) { return !region.buffer->mapped().empty(); }

/// Device memory through which a box with gaps travels whole.
SharedBuffer NewPacked(const LaunchQueue& queue, const Box& box) {
  return std::make_shared<vulkan::Buffer>(queue.context(), BytesOf(box),
                                          vulkan::Buffer::Placement::kDevice);
}

void Repeat(std::span<const std::byte> pattern, std::span<std::byte> bytes) {
  std::ranges::copy(pattern, bytes.begin());
  for (size_t done = pattern.size(); done < bytes.size(); done *= 2)
    std::memcpy(&bytes[done], bytes.data(), std::min(done, bytes.size() - done));
}

}  // namespace

void RequireSameDevice(const vulkan::Context& queues, const vulkan::Context& other) {
  if (&queues == &other) return;
  Fail(ErrorCode::kInvalidArgument,
       "a queue takes only the kernels and buffers of its own Runtime");
}

void RequireInside(const vulkan::Buffer& buffer, uint64_t offset, uint64_t size) {
  if (offset <= buffer.size() && size <= buffer.size() - offset) return;
  Fail(ErrorCode::kInvalidArgument, "{} bytes at offset {} do not fit a buffer of {} bytes", size,
       offset, buffer.size());
}

Region::Region(const vulkan::Context& queues, SharedBuffer in, const BoxPlace& at, const Box& size)
    : buffer(std::move(in)), place(WithPitches(at, size)), box(size) {
  RequireSameDevice(queues, buffer->context());
  RequireInside(*buffer, place.offset, Reach(place, box));
  const bool rows_overlap = box.rows > 1 && place.row_pitch < box.row_bytes;
  if (rows_overlap ||
      (box.slices > 1 && place.slice_pitch < Reach(place, {box.row_bytes, box.rows})))
    Fail(ErrorCode::kInvalidArgument, "a copy's pitch is less than what it steps over");
}

void Fill(LaunchQueue& queue, const Region& to, std::span<const std::byte> pattern) {
  const uint64_t size = to.box.row_bytes;
  if (pattern.empty() || pattern.size() > LaunchQueue::kMaxStagedBytes ||
      size % pattern.size() != 0) {
    Fail(ErrorCode::kInvalidArgument, "a pattern of {} bytes cannot fill {}", pattern.size(), size);
  }
  if (size == 0 || queue.breakdown()) return;
  const uint64_t start = to.buffer->offset() + to.place.offset;
  if (kWordBytes % pattern.size() == 0 && start % kWordBytes == 0 && size % kWordBytes == 0) {
    uint32_t word = 0;
    Repeat(pattern, std::as_writable_bytes(std::span(&word, 1)));
    return queue.Transfer({to.buffer}, [&](VkCommandBuffer commands) {
      vkCmdFillBuffer(commands, to.buffer->get(), start, size, word);
    });
  }
  const uint64_t most = LaunchQueue::kMaxStagedBytes / pattern.size() * pattern.size();
  const Slice staged = queue.Stage(std::min(size, most));
  Repeat(pattern, staged.bytes());
  CopyOnDevice(queue, staged.buffer, to.buffer, {{staged.offset, to.place.offset, staged.size}});
  for (uint64_t done = staged.size; done < size; done *= 2) {
    CopyOnDevice(queue, to.buffer, to.buffer,
                 {{to.place.offset, to.place.offset + done, std::min(done, size - done)}});
  }
}

void Copy(LaunchQueue& queue, const Region& from, const Region& to) {
  CopyOnDevice(queue, from.buffer, to.buffer, ListRows(from.place, to.place, to.box));
}

void Write(LaunchQueue& queue, const std::byte* from, const BoxPlace& from_place,
           const Region& to) {
  const uint64_t size = BytesOf(to.box);
  if (size == 0) return;
  if (size <= LaunchQueue::kMaxStagedBytes && !(IsMapped(to) && queue.IsEmpty())) {
    const Slice staged = queue.Stage(size);
    CopyOnHost(from, staged.bytes().data(), ListRows(from_place, {}, to.box));
    return CopyOnDevice(queue, staged.buffer, to.buffer,
                        ListRows({staged.offset}, to.place, to.box));
  }
  queue.Wait();
  if (queue.breakdown()) return;
  const Rows rows = ListRows(from_place, to.place, to.box);
  if (IsMapped(to)) return CopyOnHost(from, to.buffer->mapped().data(), rows);
  if (rows.size() == 1) return to.buffer->Write({from + from_place.offset, size}, to.place.offset);

  std::vector<std::byte> bytes(size);
  CopyOnHost(from, bytes.data(), ListRows(from_place, {}, to.box));
  const SharedBuffer packed = NewPacked(queue, to.box);
  packed->Write(bytes);
  CopyOnDevice(queue, packed, to.buffer, ListRows({}, to.place, to.box));
}

void Read(LaunchQueue& queue, const Region& from, std::byte* to, const BoxPlace& to_place) {
  const uint64_t size = BytesOf(from.box);
  const Rows rows = ListRows(from.place, to_place, from.box);
  const auto drain = [&] {
    queue.Drain();
    return !queue.breakdown();
  };
  if (IsMapped(from) || size == 0) {
    if (drain()) CopyOnHost(from.buffer->mapped().data(), to, rows);
  } else if (size <= LaunchQueue::kMaxStagedBytes) {
    // It shares a submission, and so a wait, with the launches before it.
    const Slice staged = queue.Stage(size);
    CopyOnDevice(queue, from.buffer, staged.buffer,
                 ListRows(from.place, {staged.offset}, from.box));
    if (drain()) CopyOnHost(staged.bytes().data(), to, ListRows({}, to_place, from.box));
  } else if (rows.size() == 1) {
    if (drain()) from.buffer->Read({to + to_place.offset, size}, from.place.offset);
  } else {
    const SharedBuffer packed = NewPacked(queue, from.box);
    CopyOnDevice(queue, from.buffer, packed, ListRows(from.place, {}, from.box));
    if (!drain()) return;
    std::vector<std::byte> bytes(size);
    packed->Read(bytes);
    CopyOnHost(bytes.data(), to, ListRows({}, to_place, from.box));
  }
}

}  // namespace clprintf2vk::runtime
