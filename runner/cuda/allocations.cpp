#include "runner/cuda/allocations.h"

#include <iterator>

#include "runner/cuda/status.h"
#include "runner/hosted/session.h"
#include "runner/runtime/handles.h"
#include "runner/vulkan/buffer.h"

namespace clprintf2vk::cuda {

DeviceBuffer NewBuffer(uint64_t size, MemoryKind kind) {
  const Runtime& runtime = hosted::Session::Get().runtime();
  try {
    return {runtime, size,
            kind == MemoryKind::kManaged || kind == MemoryKind::kPinned
                ? DeviceBuffer::Memory::kHost
                : DeviceBuffer::Memory::kDevice};
  } catch (const Error& error) {
    if (error.code() != ErrorCode::kOutOfMemory && error.code() != ErrorCode::kLimitExceeded) throw;
    hosted::ReportWarning(error.what());
    throw Refusal{cudaErrorMemoryAllocation};
  }
}

void* Allocations::Allocate(uint64_t size, MemoryKind kind) {
  if (size == 0) return nullptr;
  const DeviceBuffer buffer = NewBuffer(size, kind);
  // Host code that follows a device pointer must crash on a CPU device too.
  if (kind == MemoryKind::kDevice &&
      hosted::Session::Get().settings().checks != hosted::Checks::kNone)
    runtime::Handles::Of(buffer)->HideFromHost();
  return Add(buffer, kind);
}

void* Allocations::Add(const DeviceBuffer& buffer, MemoryKind kind) {
  by_address_.emplace(buffer.address(), Place{buffer, 0, kind});
  return reinterpret_cast<void*>(buffer.address());  // NOLINT(performance-no-int-to-ptr)
}

std::optional<Place> Allocations::Find(const void* pointer) const {
  const auto address = reinterpret_cast<uintptr_t>(pointer);
  const auto after = by_address_.upper_bound(address);
  if (after == by_address_.begin()) return std::nullopt;
  auto [start, place] = *std::prev(after);
  place.offset = address - start;
  if (place.offset > place.buffer.size()) return std::nullopt;
  return place;
}

std::optional<Place> Allocations::FindIfJustBefore(const void* pointer) const {
  constexpr uintptr_t kReach = 4096;
  const auto address = reinterpret_cast<uintptr_t>(pointer);
  const auto after = by_address_.upper_bound(address);
  if (after == by_address_.end() || after->first - address > kReach) return std::nullopt;
  return Place{after->second.buffer, address - after->first, after->second.kind};
}

void Allocations::Remove(const void* pointer) {
  by_address_.erase(reinterpret_cast<uintptr_t>(pointer));
}

uint64_t Allocations::total_bytes() const {
  uint64_t total = 0;
  for (const auto& [address, place] : by_address_) total += place.buffer.size();
  return total;
}

}  // namespace clprintf2vk::cuda
