// Making buffers, and the commands on them.

#include "runner/opencl/device.h"
#include "runner/opencl/transfer.h"

namespace clprintf2vk::opencl {
namespace {

Area RectangleAt(const size_t* origin, const size_t* region, const Pitches& given) {
  Require(
      origin != nullptr && region != nullptr && region[0] != 0 && region[1] != 0 && region[2] != 0,
      CL_INVALID_VALUE);
  const Box box{region[0], region[1], region[2]};
  const Pitches pitches = CompletePitches(given, box, CL_INVALID_VALUE);
  Require(pitches.slice % pitches.row == 0, CL_INVALID_VALUE);
  return Area::At({origin[0], origin[1], origin[2]}, box, pitches);
}

}  // namespace

extern "C" {

cl_mem clCreateBufferWithProperties(cl_context context, const cl_mem_properties* properties,
                                    cl_mem_flags flags, size_t size, void* host_ptr,
                                    cl_int* errcode_ret) {
  return Guard(errcode_ret, [&] {
    Memory::Description buffer{.context = Context::From(context),
                               .flags = flags,
                               .size = size,
                               .host_pointer = host_ptr,
                               .properties = MemoryProperties(properties)};
    CheckFlags(flags, host_ptr);
    Require(size > 0 && size <= Device::Get().limits.max_buffer_bytes, CL_INVALID_BUFFER_SIZE);
    return std::make_shared<Memory>(std::move(buffer))->Share();
  });
}

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void* host_ptr,
                      cl_int* errcode_ret) {
  return clCreateBufferWithProperties(context, nullptr, flags, size, host_ptr, errcode_ret);
}

cl_mem clCreateSubBuffer(cl_mem buffer, cl_mem_flags flags,
                         cl_buffer_create_type buffer_create_type, const void* buffer_create_info,
                         cl_int* errcode_ret) {
  return Guard(errcode_ret, [&] {
    const auto parent = Memory::From(buffer);
    Require(!parent->image() && !parent->description().parent, CL_INVALID_MEM_OBJECT);
    const cl_mem_flags inherited = InheritFlags(flags, *parent);
    Require(buffer_create_type == CL_BUFFER_CREATE_TYPE_REGION && buffer_create_info != nullptr,
            CL_INVALID_VALUE);
    const auto& region = *static_cast<const cl_buffer_region*>(buffer_create_info);
    Require(region.size > 0, CL_INVALID_BUFFER_SIZE);
    parent->RequireInside(Area::Linear(region.origin, region.size));
    Require(region.origin % kLargestTypeBytes == 0, CL_MISALIGNED_SUB_BUFFER_OFFSET);
    return std::make_shared<Memory>(Memory::Description{.context = parent->description().context,
                                                        .flags = inherited,
                                                        .size = region.size,
                                                        .parent = parent,
                                                        .origin = region.origin})
        ->Share();
  });
}

cl_int clEnqueueReadBuffer(cl_command_queue command_queue, cl_mem buffer, cl_bool blocking_read,
                           size_t offset, size_t size, void* ptr, cl_uint num_events_in_wait_list,
                           const cl_event* event_wait_list, cl_event* event) {
  return Guard([&] {
    const auto queue = CommandQueue::From(command_queue);
    const DeviceArea from(Memory::BufferFor(*queue, buffer), Area::Linear(offset, size));
    queue->Enqueue(CL_COMMAND_READ_BUFFER, {num_events_in_wait_list, event_wait_list, event},
                   Reading(from, ptr), blocking_read != CL_FALSE);
  });
}

cl_int clEnqueueWriteBuffer(cl_command_queue command_queue, cl_mem buffer, cl_bool blocking_write,
                            size_t offset, size_t size, const void* ptr,
                            cl_uint num_events_in_wait_list, const cl_event* event_wait_list,
                            cl_event* event) {
  return Guard([&] {
    const auto queue = CommandQueue::From(command_queue);
    const DeviceArea to(Memory::BufferFor(*queue, buffer), Area::Linear(offset, size));
    queue->Enqueue(CL_COMMAND_WRITE_BUFFER, {num_events_in_wait_list, event_wait_list, event},
                   Writing(ptr, to), blocking_write != CL_FALSE);
  });
}

cl_int clEnqueueCopyBuffer(cl_command_queue command_queue, cl_mem src_buffer, cl_mem dst_buffer,
                           size_t src_offset, size_t dst_offset, size_t size,
                           cl_uint num_events_in_wait_list, const cl_event* event_wait_list,
                           cl_event* event) {
  return Guard([&] {
    const auto queue = CommandQueue::From(command_queue);
    const DeviceArea from(Memory::BufferFor(*queue, src_buffer), Area::Linear(src_offset, size));
    const DeviceArea to(Memory::BufferFor(*queue, dst_buffer), Area::Linear(dst_offset, size));
    queue->Enqueue(CL_COMMAND_COPY_BUFFER, {num_events_in_wait_list, event_wait_list, event},
                   Copying(from, to));
  });
}

cl_int clEnqueueFillBuffer(cl_command_queue command_queue, cl_mem buffer, const void* pattern,
                           size_t pattern_size, size_t offset, size_t size,
                           cl_uint num_events_in_wait_list, const cl_event* event_wait_list,
                           cl_event* event) {
  return Guard([&] {
    const auto queue = CommandQueue::From(command_queue);
    const DeviceArea to(Memory::BufferFor(*queue, buffer), Area::Linear(offset, size));
    queue->Enqueue(CL_COMMAND_FILL_BUFFER, {num_events_in_wait_list, event_wait_list, event},
                   Filling(to, PatternOf(pattern, pattern_size, offset, size)));
  });
}

cl_int clEnqueueReadBufferRect(cl_command_queue command_queue, cl_mem buffer, cl_bool blocking_read,
                               const size_t* buffer_origin, const size_t* host_origin,
                               const size_t* region, size_t buffer_row_pitch,
                               size_t buffer_slice_pitch, size_t host_row_pitch,
                               size_t host_slice_pitch, void* ptr, cl_uint num_events_in_wait_list,
                               const cl_event* event_wait_list, cl_event* event) {
  return Guard([&] {
    const auto queue = CommandQueue::From(command_queue);
    const auto memory = Memory::BufferFor(*queue, buffer);
    const DeviceArea from(
        memory, RectangleAt(buffer_origin, region, {buffer_row_pitch, buffer_slice_pitch}));
    const Area to = RectangleAt(host_origin, region, {host_row_pitch, host_slice_pitch});
    queue->Enqueue(CL_COMMAND_READ_BUFFER_RECT, {num_events_in_wait_list, event_wait_list, event},
                   Reading(from, ptr, to.place), blocking_read != CL_FALSE);
  });
}

cl_int clEnqueueWriteBufferRect(cl_command_queue command_queue, cl_mem buffer,
                                cl_bool blocking_write, const size_t* buffer_origin,
                                const size_t* host_origin, const size_t* region,
                                size_t buffer_row_pitch, size_t buffer_slice_pitch,
                                size_t host_row_pitch, size_t host_slice_pitch, const void* ptr,
                                cl_uint num_events_in_wait_list, const cl_event* event_wait_list,
                                cl_event* event) {
  return Guard([&] {
    const auto queue = CommandQueue::From(command_queue);
    const auto memory = Memory::BufferFor(*queue, buffer);
    const DeviceArea to(memory,
                        RectangleAt(buffer_origin, region, {buffer_row_pitch, buffer_slice_pitch}));
    const Area from = RectangleAt(host_origin, region, {host_row_pitch, host_slice_pitch});
    queue->Enqueue(CL_COMMAND_WRITE_BUFFER_RECT, {num_events_in_wait_list, event_wait_list, event},
                   Writing(ptr, to, from.place), blocking_write != CL_FALSE);
  });
}

cl_int clEnqueueCopyBufferRect(cl_command_queue command_queue, cl_mem src_buffer, cl_mem dst_buffer,
                               const size_t* src_origin, const size_t* dst_origin,
                               const size_t* region, size_t src_row_pitch, size_t src_slice_pitch,
                               size_t dst_row_pitch, size_t dst_slice_pitch,
                               cl_uint num_events_in_wait_list, const cl_event* event_wait_list,
                               cl_event* event) {
  return Guard([&] {
    const auto queue = CommandQueue::From(command_queue);
    const auto source = Memory::BufferFor(*queue, src_buffer);
    const auto target = Memory::BufferFor(*queue, dst_buffer);
    const DeviceArea from(source,
                          RectangleAt(src_origin, region, {src_row_pitch, src_slice_pitch}));
    const DeviceArea to(target, RectangleAt(dst_origin, region, {dst_row_pitch, dst_slice_pitch}));
    Require(source != target || from.area.place.row_pitch == to.area.place.row_pitch ||
                from.area.place.slice_pitch == to.area.place.slice_pitch,
            CL_INVALID_VALUE);
    queue->Enqueue(CL_COMMAND_COPY_BUFFER_RECT, {num_events_in_wait_list, event_wait_list, event},
                   Copying(from, to));
  });
}

void* clEnqueueMapBuffer(cl_command_queue command_queue, cl_mem buffer, cl_bool blocking_map,
                         cl_map_flags map_flags, size_t offset, size_t size,
                         cl_uint num_events_in_wait_list, const cl_event* event_wait_list,
                         cl_event* event, cl_int* errcode_ret) {
  return Guard(errcode_ret, [&] {
    const auto queue = CommandQueue::From(command_queue);
    const DeviceArea part(Memory::BufferFor(*queue, buffer), Area::Linear(offset, size));
    Require(size > 0, CL_INVALID_VALUE);
    return part.owner->Map(*queue, {num_events_in_wait_list, event_wait_list, event},
                           {part.area, part.area}, map_flags, blocking_map != CL_FALSE);
  });
}

}  // extern "C"

}  // namespace clprintf2vk::opencl
