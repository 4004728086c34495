#include "runner/vulkan/staging.h"

#include <algorithm>
#include <atomic>
#include <future>
#include <vector>

namespace clprintf2vk::vulkan {
namespace {

constexpr size_t kChunkBytes = size_t{2} << 20;
constexpr size_t kLanes = 4;

}  // namespace

// The context owns the lane, so the lane's buffer must not own the context.
Staging::Lane::Lane(Context& context)
    : buffer({std::shared_ptr<Context>(), &context}, kChunkBytes, Buffer::Placement::kHost),
      submission(context) {}

void Staging::Lane::Copy(VkBuffer from, VkBuffer to, const VkBufferCopy& copy) {
  submission.Record(
      [&](VkCommandBuffer commands) { vkCmdCopyBuffer(commands, from, to, 1, &copy); });
  submission.Submit();
  submission.Wait();
}

void Staging::ForEachChunk(size_t bytes, const std::function<void(Lane&, size_t, size_t)>& copy) {
  const std::lock_guard lock(mutex_);
  const size_t lanes = std::clamp<size_t>((bytes + kChunkBytes - 1) / kChunkBytes, 1, kLanes);
  while (lanes_.size() < lanes) lanes_.emplace_back(context_);
  std::atomic<size_t> next = 0;
  const auto work = [&](size_t lane) {
    for (size_t start = 0; (start = next.fetch_add(kChunkBytes)) < bytes;)
      copy(lanes_[lane], start, std::min(bytes - start, kChunkBytes));
  };
  std::vector<std::future<void>> helpers;
  for (size_t lane = 1; lane < lanes; ++lane)
    helpers.push_back(std::async(std::launch::async, work, lane));
  work(0);
  for (std::future<void>& helper : helpers) helper.get();
}

void Staging::Write(std::span<const std::byte> bytes, VkBuffer to, uint64_t offset) {
  ForEachChunk(bytes.size(), [&](Lane& lane, size_t start, size_t size) {
    lane.buffer.Write(bytes.subspan(start, size));
    lane.Copy(lane.buffer.get(), to, {0, offset + start, size});
  });
}

void Staging::Read(VkBuffer from, uint64_t offset, std::span<std::byte> bytes) {
  ForEachChunk(bytes.size(), [&](Lane& lane, size_t start, size_t size) {
    lane.Copy(from, lane.buffer.get(), {offset + start, 0, size});
    lane.buffer.Read(bytes.subspan(start, size));
  });
}

}  // namespace clprintf2vk::vulkan
