// Mapping and unmapping. A mapping lies in the host's own memory under CL_MEM_USE_HOST_PTR, in the
// storage itself if the host can reach that, and otherwise in a shadow of the object.

#include <algorithm>

#include "runner/opencl/memory.h"

namespace clprintf2vk::opencl {

void CheckMapFlags(cl_map_flags flags) {
  Require(flags == CL_MAP_WRITE_INVALIDATE_REGION ||
              (flags & ~cl_map_flags{CL_MAP_READ | CL_MAP_WRITE}) == 0,
          CL_INVALID_VALUE);
}

bool Memory::IsMappedInPlace() const {
  std::byte* const bytes = storage_.mapped().data();
  return bytes != nullptr &&
         (description_.host_pointer == nullptr || description_.host_pointer == bytes);
}

bool Memory::IsMappedForWriting() const {
  const std::lock_guard lock(mutex_);
  return std::ranges::any_of(mappings_, &Mapping::writes);
}

std::byte* Memory::HostBytes() {
  if (description_.host_pointer != nullptr)
    return static_cast<std::byte*>(description_.host_pointer);
  if (IsMappedInPlace()) return storage_.mapped().data();
  const std::lock_guard lock(mutex_);
  if (!shadow_) {
    shadow_.emplace(hosted::Session::Get().runtime(), description_.size,
                    DeviceBuffer::Memory::kHost);
    // That is how programs get pinned memory. Taking its address lets copies find it.
    if ((description_.flags & CL_MEM_ALLOC_HOST_PTR) != 0) shadow_->address();
  }
  return shadow_->mapped().data();
}

hosted::Event Memory::CopyToHost(hosted::Session& session, const Mapping& mapping) const {
  const auto& [box, place] = mapping.on_device;
  if (shadow_) return session.Copy(storage_, place, *shadow_, mapping.on_host.place, box);
  if (!IsMappedInPlace())
    session.Read(storage_, place, description_.host_pointer, mapping.on_host.place, box);
  return session.Mark();
}

hosted::Event Memory::CopyFromHost(hosted::Session& session, const Mapping& mapping) const {
  const auto& [box, place] = mapping.on_device;
  if (!mapping.writes || IsMappedInPlace()) return session.Mark();
  if (shadow_) return session.Copy(*shadow_, mapping.on_host.place, storage_, place, box);
  return session.Write(description_.host_pointer, mapping.on_host.place, storage_, place, box);
}

void* Memory::Map(CommandQueue& queue, const Events& events, Mapping mapping, cl_map_flags flags,
                  bool blocking) {
  const bool discards = flags == CL_MAP_WRITE_INVALIDATE_REGION;
  CheckMapFlags(flags);
  RequireHostAccess((flags & CL_MAP_READ) != 0, (flags & ~cl_map_flags{CL_MAP_READ}) != 0);
  mapping.writes = flags != CL_MAP_READ;
  mapping.pointer = HostBytes() + mapping.on_host.place.offset;
  const auto issue = [self = shared_from_this(), mapping, discards](hosted::Session& session) {
    const hosted::Event end = discards ? session.Mark() : self->CopyToHost(session, mapping);
    session.Wait(end);
    return end;
  };
  queue.Enqueue(image() ? CL_COMMAND_MAP_IMAGE : CL_COMMAND_MAP_BUFFER, events,
                {issue, /*may_wait=*/true}, blocking);
  const std::lock_guard lock(mutex_);
  mappings_.push_back(mapping);
  return mapping.pointer;
}

void Memory::Unmap(CommandQueue& queue, const Events& events, void* pointer) {
  std::unique_lock lock(mutex_);
  const auto found = std::ranges::find(mappings_, pointer, &Mapping::pointer);
  Require(found != mappings_.end(), CL_INVALID_VALUE);
  const Mapping mapping = *found;
  mappings_.erase(found);
  lock.unlock();
  const auto issue = [self = shared_from_this(), mapping](hosted::Session& session) {
    return self->CopyFromHost(session, mapping);
  };
  const bool copies_from_host =
      mapping.writes && description_.host_pointer != nullptr && !IsMappedInPlace();
  try {
    queue.Enqueue(CL_COMMAND_UNMAP_MEM_OBJECT, events, {issue, copies_from_host});
  } catch (...) {
    lock.lock();
    mappings_.push_back(mapping);
    throw;
  }
}

extern "C" cl_int clEnqueueUnmapMemObject(cl_command_queue command_queue, cl_mem memobj,
                                          void* mapped_ptr, cl_uint num_events_in_wait_list,
                                          const cl_event* event_wait_list, cl_event* event) {
  return Guard([&] {
    const auto queue = CommandQueue::From(command_queue);
    Memory::For(*queue, memobj)
        ->Unmap(*queue, {num_events_in_wait_list, event_wait_list, event}, mapped_ptr);
  });
}

}  // namespace clprintf2vk::opencl
