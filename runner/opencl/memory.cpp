#include "runner/opencl/memory.h"

#include <algorithm>
#include <bit>

#include "runner/runtime/borrow_memory.h"

namespace clprintf2vk::opencl {
namespace {

constexpr cl_mem_flags kKernelAccess = CL_MEM_READ_WRITE | CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY;
constexpr cl_mem_flags kHostAccess =
    CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS;
constexpr cl_mem_flags kTakesHostBytes = CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR;
constexpr cl_mem_flags kPlacement = kTakesHostBytes | CL_MEM_ALLOC_HOST_PTR;

DeviceBuffer StorageFor(const Memory::Description& description) {
  if (description.parent)
    return description.parent->storage().Part(description.origin, description.size);
  const Runtime& device = hosted::Session::Get().runtime();
  const bool has_gaps =
      description.image && description.image->host_pitches != description.image->pitches();
  if ((description.flags & CL_MEM_USE_HOST_PTR) != 0 && !has_gaps) {
    const auto shared = description.context->unified_memory().Find(description.host_pointer);
    if (shared && !description.image)
      return shared->buffer.Part(AddressOf(description.host_pointer) - shared->address,
                                 description.size);
    const std::span bytes(static_cast<std::byte*>(description.host_pointer), description.size);
    if (std::optional<DeviceBuffer> borrowed = runtime::BorrowMemory(device, bytes))
      return *borrowed;
  }
  return {device, description.size};
}

}  // namespace

Box ImageLayout::box() const {
  return {uint64_t{shape.width} * shape.format.texel_bytes(), shape.height,
          uint64_t{shape.depth} * shape.layers};
}

Pitches ImageLayout::pitches() const { return CompletePitches({}, box(), CL_INVALID_VALUE); }

bool ImageLayout::has_slices() const {
  return type == CL_MEM_OBJECT_IMAGE3D || type == CL_MEM_OBJECT_IMAGE2D_ARRAY ||
         type == CL_MEM_OBJECT_IMAGE1D_ARRAY;
}

Memory::Memory(Description description)
    : description_(std::move(description)),
      storage_(description_.context->TellingOfErrors([&] { return StorageFor(description_); })) {
  if (description_.parent) {
    auto* const base = static_cast<std::byte*>(description_.parent->description_.host_pointer);
    description_.host_pointer = base != nullptr ? base + description_.origin : nullptr;
    return;
  }
  if (description_.host_pointer != nullptr && !IsMappedInPlace()) {
    const Area given = image() ? Area::At({}, image()->box(), image()->host_pitches)
                               : Area::Linear(0, description_.size);
    hosted::Session::Get().Write(description_.host_pointer, given.place, storage_, {}, given.box);
  }
  if ((description_.flags & CL_MEM_USE_HOST_PTR) != 0) return;
  description_.host_pointer = nullptr;
  if (image()) description_.image->host_pitches = image()->pitches();
}

Memory::~Memory() {
  // The host may free its memory once the object is gone, and takes a callback to mean that every
  // command is done with it.
  const bool is_borrowed =
      description_.host_pointer != nullptr && IsMappedInPlace() && !description_.parent;
  if (is_borrowed || !last_calls_.empty()) Guard([] { hosted::Session::Get().Finish(); });
}

std::shared_ptr<Memory> Memory::For(const CommandQueue& queue, cl_mem handle) {
  std::shared_ptr<Memory> memory = From(handle);
  Require(memory->description_.context == queue.context(), CL_INVALID_CONTEXT);
  return memory;
}

std::shared_ptr<Memory> Memory::BufferFor(const CommandQueue& queue, cl_mem handle) {
  std::shared_ptr<Memory> memory = For(queue, handle);
  Require(!memory->image(), CL_INVALID_MEM_OBJECT);
  return memory;
}

std::shared_ptr<Memory> Memory::ImageFor(const CommandQueue& queue, cl_mem handle) {
  std::shared_ptr<Memory> memory = For(queue, handle);
  Require(memory->image().has_value(), CL_INVALID_MEM_OBJECT);
  return memory;
}

Answer Memory::Info(cl_mem_info name) const {
  switch (name) {
    case CL_MEM_TYPE: return Uint(image() ? image()->type : CL_MEM_OBJECT_BUFFER);
    case CL_MEM_FLAGS: return Ulong(description_.flags);
    case CL_MEM_SIZE: return Size(description_.size);
    case CL_MEM_HOST_PTR: return Pointer(description_.host_pointer);
    case CL_MEM_REFERENCE_COUNT: return ReferenceCount();
    case CL_MEM_CONTEXT: return Pointer(description_.context->handle());
    case CL_MEM_ASSOCIATED_MEMOBJECT:
      return Pointer(description_.parent ? description_.parent->handle() : nullptr);
    case CL_MEM_OFFSET: return Size(description_.origin);
    case CL_MEM_USES_SVM_POINTER:
      return Bool(
          description_.context->unified_memory().Find(description_.host_pointer).has_value());
    case CL_MEM_PROPERTIES: return List(description_.properties.words());
    case CL_MEM_MAP_COUNT: {
      const std::lock_guard lock(mutex_);
      return Uint(mappings_.size());
    }
    default: Refuse(CL_INVALID_VALUE);
  }
}

void Memory::RequireHostAccess(bool reads, bool writes) const {
  const cl_mem_flags forbidding = (reads || writes ? CL_MEM_HOST_NO_ACCESS : 0) |
                                  (reads ? CL_MEM_HOST_WRITE_ONLY : 0) |
                                  (writes ? CL_MEM_HOST_READ_ONLY : 0);
  Require((description_.flags & forbidding) == 0, CL_INVALID_OPERATION);
}

void Memory::RequireInside(const Area& area) const {
  Require(area.End() <= description_.size, CL_INVALID_VALUE);
}

const Memory& Memory::Root(Area& area) const {
  area.place.offset += description_.origin;
  return description_.parent ? description_.parent->Root(area) : *this;
}

bool Memory::Overlaps(Area area, const Memory& other, Area other_area) const {
  return &Root(area) == &other.Root(other_area) && area.Overlaps(other_area);
}

void CheckFlags(cl_mem_flags flags, const void* host_pointer) {
  Require((flags & ~(kKernelAccess | kHostAccess | kPlacement)) == 0 &&
              std::popcount(flags & kKernelAccess) <= 1 &&
              std::popcount(flags & kHostAccess) <= 1 &&
              ((flags & CL_MEM_USE_HOST_PTR) == 0 || (flags & kPlacement) == CL_MEM_USE_HOST_PTR),
          CL_INVALID_VALUE);
  Require(((flags & kTakesHostBytes) != 0) == (host_pointer != nullptr), CL_INVALID_HOST_PTR);
}

cl_mem_flags InheritFlags(cl_mem_flags flags, const Memory& parent) {
  Require((flags & kPlacement) == 0, CL_INVALID_VALUE);
  CheckFlags(flags, nullptr);
  const cl_mem_flags inherited = parent.description().flags;
  const auto narrow = [&](cl_mem_flags group, cl_mem_flags widest, cl_mem_flags narrowest) {
    const cl_mem_flags theirs = inherited & group;
    const cl_mem_flags ours = (flags & group) != 0 ? flags & group : theirs;
    Require(ours == theirs || ours == narrowest || theirs == widest || theirs == 0,
            CL_INVALID_VALUE);
    return ours;
  };
  return narrow(kKernelAccess, CL_MEM_READ_WRITE, 0) |
         narrow(kHostAccess, 0, CL_MEM_HOST_NO_ACCESS) | (inherited & kPlacement);
}

extern "C" {

cl_int clSetMemObjectDestructorCallback(cl_mem memobj, void (*pfn_notify)(cl_mem, void*),
                                        void* user_data) {
  return Guard([&] { Memory::From(memobj)->last_calls().Add(pfn_notify, memobj, user_data); });
}

cl_int clEnqueueMigrateMemObjects(cl_command_queue command_queue, cl_uint num_mem_objects,
                                  const cl_mem* mem_objects, cl_mem_migration_flags flags,
                                  cl_uint num_events_in_wait_list, const cl_event* event_wait_list,
                                  cl_event* event) {
  return Guard([&] {
    const auto queue = CommandQueue::From(command_queue);
    Require(num_mem_objects > 0 && mem_objects != nullptr && (flags & ~kMigrationFlags) == 0,
            CL_INVALID_VALUE);
    for (cl_mem handle : std::span(mem_objects, num_mem_objects)) Memory::For(*queue, handle);
    queue->Mark(CL_COMMAND_MIGRATE_MEM_OBJECTS, {num_events_in_wait_list, event_wait_list, event});
  });
}

cl_int clRetainMemObject(cl_mem memobj) { return Memory::Retain(memobj); }

cl_int clReleaseMemObject(cl_mem memobj) { return Memory::Release(memobj); }

cl_int clGetMemObjectInfo(cl_mem memobj, cl_mem_info param_name, size_t param_value_size,
                          void* param_value, size_t* param_value_size_ret) {
  return Memory::Query(memobj, param_name, {param_value_size, param_value, param_value_size_ret});
}

}  // extern "C"

}  // namespace clprintf2vk::opencl
