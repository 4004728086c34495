#include "runner/opencl/transfer.h"

#include <bit>

#include "runner/opencl/device.h"

namespace clprintf2vk::opencl {
namespace {

/// The session copies a smaller write aside, and does not wait.
constexpr uint64_t kLargeWriteBytes = 64 << 10;

bool IsEmpty(const DeviceArea& part) { return part.area.box.row_bytes == 0; }

}  // namespace

DeviceArea::DeviceArea(std::shared_ptr<Memory> memory, const Area& part)
    : buffer(memory->storage()), area(part), owner(std::move(memory)) {
  owner->RequireInside(area);
}

Work Reading(const DeviceArea& from, void* to, const BoxPlace& to_place) {
  Require(to != nullptr, CL_INVALID_VALUE);
  if (from.owner) from.owner->RequireHostAccess(/*reads=*/true, /*writes=*/false);
  if (IsEmpty(from)) return {&hosted::Session::Mark};
  return {[=](hosted::Session& session) {
            session.Read(from.buffer, from.area.place, to, to_place, from.area.box);
            return session.Mark();
          },
          /*may_wait=*/true};
}

Work Writing(const void* from, const DeviceArea& to, const BoxPlace& from_place) {
  Require(from != nullptr, CL_INVALID_VALUE);
  if (to.owner) to.owner->RequireHostAccess(/*reads=*/false, /*writes=*/true);
  if (IsEmpty(to)) return {&hosted::Session::Mark};
  const Box& box = to.area.box;
  return {[=](hosted::Session& session) {
            return session.Write(from, from_place, to.buffer, to.area.place, to.area.box);
          },
          box.row_bytes * box.rows * box.slices > kLargeWriteBytes};
}

Work Copying(const DeviceArea& from, const DeviceArea& to) {
  if (IsEmpty(from)) return {&hosted::Session::Mark};
  Require(!from.owner || !from.owner->Overlaps(from.area, *to.owner, to.area), CL_MEM_COPY_OVERLAP);
  return {[=](hosted::Session& session) {
    return session.Copy(from.buffer, from.area.place, to.buffer, to.area.place, from.area.box);
  }};
}

Work Filling(const DeviceArea& to, std::vector<std::byte> pattern) {
  if (IsEmpty(to)) return {&hosted::Session::Mark};
  return {[to, pattern = std::move(pattern)](hosted::Session& session) {
    return session.Fill(to.buffer, to.area.place.offset, to.area.box.row_bytes, pattern);
  }};
}

std::vector<std::byte> PatternOf(const void* pattern, size_t pattern_size, uint64_t start,
                                 uint64_t size) {
  Require(pattern != nullptr && std::has_single_bit(pattern_size) &&
              pattern_size <= kLargestTypeBytes && start % pattern_size == 0 &&
              size % pattern_size == 0,
          CL_INVALID_VALUE);
  const auto* const bytes = static_cast<const std::byte*>(pattern);
  return {bytes, bytes + pattern_size};
}

}  // namespace clprintf2vk::opencl
