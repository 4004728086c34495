#include "runner/opencl/transfer.h"

#include <fmt/core.h>

#include <bit>
#include <cstring>
#include <optional>

#include "runner/opencl/device.h"

namespace clprintf2vk::opencl {
namespace {

/// The session copies a smaller write aside, and does not wait.
constexpr uint64_t kLargeWriteBytes = 64 << 10;

bool IsEmpty(const DeviceArea& part) { return part.area.box.row_bytes == 0; }

/// The same bytes in a buffer, if the host has them in pinned memory. A GPU copies those directly.
std::optional<DeviceArea> Pinned(const void* pointer, const BoxPlace& place, const Box& box) {
  if (Device::Get().limits.shares_host_memory) return std::nullopt;
  const auto found =
      FindAddress(hosted::Session::Get().runtime(), AddressOf(pointer) + place.offset);
  if (!found || found->buffer.mapped().empty()) return std::nullopt;
  const Area area =
      Area::At({found->offset}, box,
               CompletePitches({place.row_pitch, place.slice_pitch}, box, CL_INVALID_VALUE));
  if (area.End() > found->buffer.size()) return std::nullopt;
  return DeviceArea(found->buffer, area);
}

hosted::Event Copy(hosted::Session& session, const DeviceArea& from, const DeviceArea& to) {
  return session.Copy(from.buffer, from.area.place, to.buffer, to.area.place, from.area.box);
}

}  // namespace

DeviceArea::DeviceArea(std::shared_ptr<Memory> memory, const Area& part)
    : buffer(memory->storage()), area(part), owner(std::move(memory)) {
  owner->RequireInside(area);
}

Work Reading(const DeviceArea& from, void* to, const BoxPlace& to_place) {
  Require(to != nullptr, CL_INVALID_VALUE);
  if (from.owner) from.owner->RequireHostAccess(/*reads=*/true, /*writes=*/false);
  if (IsEmpty(from)) return {&hosted::Session::Mark};
  return {[=, pinned = Pinned(to, to_place, from.area.box)](hosted::Session& session) {
            if (pinned) {
              session.Wait(Copy(session, from, *pinned));
            } else {
              session.Read(from.buffer, from.area.place, to, to_place, from.area.box);
            }
            return session.Mark();
          },
          /*may_wait=*/true};
}

Work Writing(const void* from, const DeviceArea& to, const BoxPlace& from_place) {
  Require(from != nullptr, CL_INVALID_VALUE);
  if (to.owner) to.owner->RequireHostAccess(/*reads=*/false, /*writes=*/true);
  if (IsEmpty(to)) return {&hosted::Session::Mark};
  const Box& box = to.area.box;
  if (const std::optional<DeviceArea> pinned = Pinned(from, from_place, box))
    return Copying(*pinned, to);
  return {[=](hosted::Session& session) {
            return session.Write(from, from_place, to.buffer, to.area.place, to.area.box);
          },
          box.row_bytes * box.rows * box.slices > kLargeWriteBytes};
}

Work Copying(const DeviceArea& from, const DeviceArea& to) {
  if (IsEmpty(from)) return {&hosted::Session::Mark};
  Require(!from.owner || !from.owner->Overlaps(from.area, *to.owner, to.area), CL_MEM_COPY_OVERLAP);
  return {[=](hosted::Session& session) { return Copy(session, from, to); }};
}

Work Filling(const DeviceArea& to, std::vector<std::byte> pattern) {
  if (IsEmpty(to)) return {&hosted::Session::Mark};
  return {[to, pattern = std::move(pattern)](hosted::Session& session) {
    return session.Fill(to.buffer, to.area.place.offset, to.area.box.row_bytes, pattern);
  }};
}

std::optional<DeviceArea> AreaAt(const CommandQueue& queue, const void* pointer, size_t size) {
  Require(pointer != nullptr, CL_INVALID_VALUE);
  const auto found = queue.context()->unified_memory().Find(pointer);
  if (!found) return std::nullopt;
  const Area area = Area::Linear(AddressOf(pointer) - found->address, size);
  if (area.End() > found->buffer.size()) {
    Refuse(CL_INVALID_VALUE,
           fmt::format("{} bytes at offset {} do not fit an allocation of {} bytes", size,
                       area.place.offset, found->buffer.size()));
  }
  return DeviceArea(found->buffer, area);
}

Work OnHost(std::function<void()> action) {
  return {[action = std::move(action)](hosted::Session& session) {
            session.Finish();
            action();
            return session.Mark();
          },
          /*may_wait=*/true};
}

Work CopyingMemory(const CommandQueue& queue, void* to, const void* from, size_t size) {
  const std::optional<DeviceArea> source = AreaAt(queue, from, size);
  const std::optional<DeviceArea> target = AreaAt(queue, to, size);
  Require(!Area::Linear(AddressOf(from), size).Overlaps(Area::Linear(AddressOf(to), size)),
          CL_MEM_COPY_OVERLAP);
  if (source && target) return Copying(*source, *target);
  if (source) return Reading(*source, to);
  if (target) return Writing(from, *target);
  return OnHost([=] { std::memcpy(to, from, size); });
}

Work FillingMemory(const CommandQueue& queue, void* to, const void* pattern, size_t pattern_size,
                   size_t size) {
  const std::optional<DeviceArea> target = AreaAt(queue, to, size);
  Require(target.has_value(), CL_INVALID_VALUE);
  return Filling(*target, PatternOf(pattern, pattern_size, AddressOf(to), size));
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
