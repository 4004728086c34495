#include "runner/vulkan/staging.h"

#include <algorithm>

namespace clprintf2vk::vulkan {
namespace {

constexpr size_t kChunkBytes = size_t{2} << 20;
constexpr size_t kLanes = 3;

size_t CountChunks(size_t bytes) { return (bytes + kChunkBytes - 1) / kChunkBytes; }

template <typename Byte>
std::span<Byte> Chunk(std::span<Byte> bytes, size_t chunk) {
  const std::span<Byte> rest = bytes.subspan(chunk * kChunkBytes);
  return rest.first(std::min(rest.size(), kChunkBytes));
}

}  // namespace

// The context owns the lane, so the lane's buffer must not own the context.
Staging::Lane::Lane(Context& context)
    : buffer({std::shared_ptr<Context>(), &context}, kChunkBytes, Buffer::Placement::kHost),
      submission(context) {}

void Staging::Lane::StartCopy(VkBuffer from, VkBuffer to, const VkBufferCopy& copy) {
  submission.Record(
      [&](VkCommandBuffer commands) { vkCmdCopyBuffer(commands, from, to, 1, &copy); });
  submission.Submit();
}

Staging::Lane& Staging::LaneFor(size_t chunk) {
  if (chunk % kLanes == lanes_.size()) lanes_.emplace_back(context_);
  Lane& lane = lanes_[chunk % kLanes];
  lane.submission.Wait();
  return lane;
}

void Staging::Write(std::span<const std::byte> bytes, VkBuffer to, uint64_t offset) {
  const std::lock_guard lock(mutex_);
  for (size_t chunk = 0; chunk < CountChunks(bytes.size()); ++chunk) {
    Lane& lane = LaneFor(chunk);
    const std::span<const std::byte> part = Chunk(bytes, chunk);
    lane.buffer.Write(part);
    lane.StartCopy(lane.buffer.get(), to, {0, offset + chunk * kChunkBytes, part.size()});
  }
  for (Lane& lane : lanes_) lane.submission.Wait();
}

void Staging::Read(VkBuffer from, uint64_t offset, std::span<std::byte> bytes) {
  const std::lock_guard lock(mutex_);
  const size_t chunks = CountChunks(bytes.size());
  for (size_t chunk = 0, started = 0; chunk < chunks; ++chunk) {
    for (; started < std::min(chunk + kLanes, chunks); ++started) {
      Lane& lane = LaneFor(started);
      lane.StartCopy(from, lane.buffer.get(),
                     {offset + started * kChunkBytes, 0, Chunk(bytes, started).size()});
    }
    LaneFor(chunk).buffer.Read(Chunk(bytes, chunk));
  }
}

}  // namespace clprintf2vk::vulkan
