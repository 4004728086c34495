#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "runner/opencl/area.h"
#include "runner/opencl/command_queue.h"

namespace clprintf2vk::opencl {

/// What an image has beyond a buffer. Its texels lie on the device without gaps.
struct ImageLayout {
  cl_mem_object_type type = 0;
  ImageShape shape{};
  Pitches host_pitches{};  ///< Those of its mappings.

  /// The whole image. An array's layers count as slices.
  Box box() const;
  Pitches pitches() const;
  bool has_slices() const;
};

/// A buffer, a sub-buffer or an image.
class Memory : public Object<Memory, _cl_mem, CL_INVALID_MEM_OBJECT> {
 public:
  struct Description {
    std::shared_ptr<Context> context;
    cl_mem_flags flags = 0;
    uint64_t size = 0;
    void* host_pointer = nullptr;
    /// The buffer of a sub-buffer or of a buffer image, and where in it this starts.
    std::shared_ptr<Memory> parent{};
    uint64_t origin = 0;
    std::optional<ImageLayout> image{};
    Properties<cl_mem_properties> properties{};
  };

  /// A part of it that the host may touch, until the pointer is unmapped.
  struct Mapping {
    Area on_device;
    Area on_host;
    bool writes = false;
    void* pointer = nullptr;
  };

  /// Takes in the host's bytes if the flags say so.
  explicit Memory(Description description);
  ~Memory();

  /// Each refuses an object of the other kind, or of another context than the queue's.
  static std::shared_ptr<Memory> BufferFor(const CommandQueue& queue, cl_mem handle);
  static std::shared_ptr<Memory> ImageFor(const CommandQueue& queue, cl_mem handle);
  static std::shared_ptr<Memory> For(const CommandQueue& queue, cl_mem handle);

  Answer Info(cl_mem_info name) const;
  const Description& description() const { return description_; }
  const std::optional<ImageLayout>& image() const { return description_.image; }
  const DeviceBuffer& storage() const { return storage_; }
  LastCalls& last_calls() { return last_calls_; }

  bool IsMappedForWriting() const;
  void RequireHostAccess(bool reads, bool writes) const;
  /// Refuses with CL_INVALID_VALUE an area that it does not hold.
  void RequireInside(const Area& area) const;
  /// Whether the two areas have a byte in common.
  bool Overlaps(Area area, const Memory& other, Area other_area) const;

  /// Enqueues the command, and returns the pointer.
  void* Map(CommandQueue& queue, const Events& events, Mapping mapping, cl_map_flags flags,
            bool blocking);
  void Unmap(CommandQueue& queue, const Events& events, void* pointer);

 private:
  /// The object that owns the storage. `area` is moved to its place there.
  const Memory& Root(Area& area) const;
  /// Where mappings lie.
  std::byte* HostBytes();
  hosted::Event CopyToHost(hosted::Session& session, const Mapping& mapping) const;
  hosted::Event CopyFromHost(hosted::Session& session, const Mapping& mapping) const;
  /// Kernels work in the very bytes that the host maps.
  bool IsMappedInPlace() const;

  Description description_;
  LastCalls last_calls_;
  DeviceBuffer storage_;

  mutable std::mutex mutex_;
  std::vector<Mapping> mappings_;
  std::optional<DeviceBuffer> shadow_;  ///< For mappings that have no other place.
};

/// Refuses flags that do not exist, that exclude each other or that do not go with `host_pointer`.
void CheckFlags(cl_mem_flags flags, const void* host_pointer);
void CheckMapFlags(cl_map_flags flags);
/// The flags of an object that is made from `parent`. They may narrow its access, and no more.
cl_mem_flags InheritFlags(cl_mem_flags flags, const Memory& parent);

/// No property of a memory object is supported.
inline Properties<cl_mem_properties> MemoryProperties(const cl_mem_properties* list) {
  return {list, {}, CL_INVALID_PROPERTY};
}

}  // namespace clprintf2vk::opencl
