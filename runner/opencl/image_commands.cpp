#include <algorithm>
#include <array>
#include <cstring>
#include <utility>

#include "clprintf2vk/texel.h"
#include "runner/opencl/transfer.h"

namespace clprintf2vk::opencl {
namespace {

/// Some texels of an image.
struct Region {
  /// Refuses a region that is empty or that the image does not hold.
  Region(std::shared_ptr<Memory> of, const size_t* origin, const size_t* region);

  DeviceArea OnDevice() const { return {memory, Area::At(start, box, image().pitches())}; }
  /// Where the host has them, by the pitches that it gave.
  BoxPlace OnHost(const Pitches& given) const;
  const ImageLayout& image() const { return *memory->image(); }

  std::shared_ptr<Memory> memory;
  Position start;
  Box box;
};

Region::Region(std::shared_ptr<Memory> of, const size_t* origin, const size_t* region)
    : memory(std::move(of)) {
  Require(origin != nullptr && region != nullptr, CL_INVALID_VALUE);
  start = {origin[0], origin[1], origin[2]};
  Position size{region[0], region[1], region[2]};
  if (image().type == CL_MEM_OBJECT_IMAGE1D_ARRAY) {
    std::swap(start[1], start[2]);
    std::swap(size[1], size[2]);
  }
  const Position extent{image().shape.width, image().box().rows, image().box().slices};
  for (size_t i = 0; i < extent.size(); ++i)
    Require(size[i] > 0 && size[i] <= extent[i] && start[i] <= extent[i] - size[i],
            CL_INVALID_VALUE);
  const uint64_t texel_bytes = image().shape.format.texel_bytes();
  start[0] *= texel_bytes;
  box = {size[0] * texel_bytes, size[1], size[2]};
}

BoxPlace Region::OnHost(const Pitches& given) const {
  const Pitches used{given.row, image().has_slices() ? given.slice : 0};
  return Area::At({}, box, CompletePitches(used, box, CL_INVALID_VALUE)).place;
}

/// The texels of `box` without gaps, from `offset` on.
DeviceArea Packed(std::shared_ptr<Memory> buffer, size_t offset, const Box& box) {
  return {std::move(buffer), Area::At({offset}, box, CompletePitches({}, box, CL_INVALID_VALUE))};
}

/// Fills one row, and copies it to the others.
Work FillingRegion(const DeviceArea& to, std::vector<std::byte> texel) {
  return {[to, texel = std::move(texel)](hosted::Session& session) {
    const auto& [box, place] = to.area;
    hosted::Event end = session.Fill(to.buffer, place.offset, box.row_bytes, texel);
    // Each copy doubles what is filled.
    const auto spread = [&](Box filled, uint64_t Box::* count, uint64_t pitch) {
      for (uint64_t done = 1; done < box.*count; done *= 2) {
        filled.*count = std::min(done, box.*count - done);
        end =
            session.Copy(to.buffer, place, to.buffer,
                         {place.offset + done * pitch, place.row_pitch, place.slice_pitch}, filled);
      }
    };
    spread({box.row_bytes}, &Box::rows, place.row_pitch);
    spread({box.row_bytes, box.rows}, &Box::slices, place.slice_pitch);
    return end;
  }};
}

}  // namespace

extern "C" {

cl_int clEnqueueReadImage(cl_command_queue command_queue, cl_mem image, cl_bool blocking_read,
                          const size_t* origin, const size_t* region, size_t row_pitch,
                          size_t slice_pitch, void* ptr, cl_uint num_events_in_wait_list,
                          const cl_event* event_wait_list, cl_event* event) {
  return Guard([&] {
    const auto queue = CommandQueue::From(command_queue);
    const Region from(Memory::ImageFor(*queue, image), origin, region);
    queue->Enqueue(CL_COMMAND_READ_IMAGE, {num_events_in_wait_list, event_wait_list, event},
                   Reading(from.OnDevice(), ptr, from.OnHost({row_pitch, slice_pitch})),
                   blocking_read != CL_FALSE);
  });
}

cl_int clEnqueueWriteImage(cl_command_queue command_queue, cl_mem image, cl_bool blocking_write,
                           const size_t* origin, const size_t* region, size_t input_row_pitch,
                           size_t input_slice_pitch, const void* ptr,
                           cl_uint num_events_in_wait_list, const cl_event* event_wait_list,
                           cl_event* event) {
  return Guard([&] {
    const auto queue = CommandQueue::From(command_queue);
    const Region to(Memory::ImageFor(*queue, image), origin, region);
    queue->Enqueue(CL_COMMAND_WRITE_IMAGE, {num_events_in_wait_list, event_wait_list, event},
                   Writing(ptr, to.OnDevice(), to.OnHost({input_row_pitch, input_slice_pitch})),
                   blocking_write != CL_FALSE);
  });
}

cl_int clEnqueueCopyImage(cl_command_queue command_queue, cl_mem src_image, cl_mem dst_image,
                          const size_t* src_origin, const size_t* dst_origin, const size_t* region,
                          cl_uint num_events_in_wait_list, const cl_event* event_wait_list,
                          cl_event* event) {
  return Guard([&] {
    const auto queue = CommandQueue::From(command_queue);
    const auto source = Memory::ImageFor(*queue, src_image);
    const auto target = Memory::ImageFor(*queue, dst_image);
    Require(source->image()->shape.format == target->image()->shape.format,
            CL_IMAGE_FORMAT_MISMATCH);
    DeviceArea from = Region(source, src_origin, region).OnDevice();
    DeviceArea to = Region(target, dst_origin, region).OnDevice();
    // The layers of a 1-D array meet the other image's rows. They lie one row's pitch apart.
    from.area.box = to.area.box = {from.area.box.row_bytes, region[1], region[2]};
    for (DeviceArea* part : {&from, &to}) {
      BoxPlace& place = part->area.place;
      place.slice_pitch = std::max(place.slice_pitch, place.row_pitch * region[1]);
    }
    queue->Enqueue(CL_COMMAND_COPY_IMAGE, {num_events_in_wait_list, event_wait_list, event},
                   Copying(from, to));
  });
}

cl_int clEnqueueCopyImageToBuffer(cl_command_queue command_queue, cl_mem src_image,
                                  cl_mem dst_buffer, const size_t* src_origin, const size_t* region,
                                  size_t dst_offset, cl_uint num_events_in_wait_list,
                                  const cl_event* event_wait_list, cl_event* event) {
  return Guard([&] {
    const auto queue = CommandQueue::From(command_queue);
    const auto buffer = Memory::BufferFor(*queue, dst_buffer);
    const Region from(Memory::ImageFor(*queue, src_image), src_origin, region);
    Require(from.memory->description().parent != buffer, CL_INVALID_MEM_OBJECT);
    queue->Enqueue(CL_COMMAND_COPY_IMAGE_TO_BUFFER,
                   {num_events_in_wait_list, event_wait_list, event},
                   Copying(from.OnDevice(), Packed(buffer, dst_offset, from.box)));
  });
}

cl_int clEnqueueCopyBufferToImage(cl_command_queue command_queue, cl_mem src_buffer,
                                  cl_mem dst_image, size_t src_offset, const size_t* dst_origin,
                                  const size_t* region, cl_uint num_events_in_wait_list,
                                  const cl_event* event_wait_list, cl_event* event) {
  return Guard([&] {
    const auto queue = CommandQueue::From(command_queue);
    const auto buffer = Memory::BufferFor(*queue, src_buffer);
    const Region to(Memory::ImageFor(*queue, dst_image), dst_origin, region);
    Require(to.memory->description().parent != buffer, CL_INVALID_MEM_OBJECT);
    queue->Enqueue(CL_COMMAND_COPY_BUFFER_TO_IMAGE,
                   {num_events_in_wait_list, event_wait_list, event},
                   Copying(Packed(buffer, src_offset, to.box), to.OnDevice()));
  });
}

cl_int clEnqueueFillImage(cl_command_queue command_queue, cl_mem image, const void* fill_color,
                          const size_t* origin, const size_t* region,
                          cl_uint num_events_in_wait_list, const cl_event* event_wait_list,
                          cl_event* event) {
  return Guard([&] {
    const auto queue = CommandQueue::From(command_queue);
    const Region to(Memory::ImageFor(*queue, image), origin, region);
    Require(fill_color != nullptr, CL_INVALID_VALUE);
    const ImageFormat& format = to.image().shape.format;
    std::array<uint32_t, 4> colour{};
    std::memcpy(colour.data(), fill_color,
                format.order == ChannelOrder::kDepth ? sizeof(float) : sizeof(colour));
    queue->Enqueue(CL_COMMAND_FILL_IMAGE, {num_events_in_wait_list, event_wait_list, event},
                   FillingRegion(to.OnDevice(), EncodeTexel(colour, format)));
  });
}

void* clEnqueueMapImage(cl_command_queue command_queue, cl_mem image, cl_bool blocking_map,
                        cl_map_flags map_flags, const size_t* origin, const size_t* region,
                        size_t* image_row_pitch, size_t* image_slice_pitch,
                        cl_uint num_events_in_wait_list, const cl_event* event_wait_list,
                        cl_event* event, cl_int* errcode_ret) {
  return Guard(errcode_ret, [&] {
    const auto queue = CommandQueue::From(command_queue);
    const Region part(Memory::ImageFor(*queue, image), origin, region);
    const bool has_slices = part.image().has_slices();
    Require(image_row_pitch != nullptr && (image_slice_pitch != nullptr || !has_slices),
            CL_INVALID_VALUE);
    const Pitches& pitches = part.image().host_pitches;
    *image_row_pitch = pitches.row;
    Store(image_slice_pitch, has_slices ? pitches.slice : 0);
    return part.memory->Map(*queue, {num_events_in_wait_list, event_wait_list, event},
                            {part.OnDevice().area, Area::At(part.start, part.box, pitches)},
                            map_flags, blocking_map != CL_FALSE);
  });
}

}  // extern "C"

}  // namespace clprintf2vk::opencl
