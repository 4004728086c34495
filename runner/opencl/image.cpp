// Making images, and asking about them.

#include <algorithm>

#include "runner/opencl/device.h"
#include "runner/opencl/image_format.h"
#include "runner/opencl/memory.h"

namespace clprintf2vk::opencl {
namespace {

/// Kernels address texels with 32 bits.
constexpr uint64_t kMaxImageBytes = uint64_t{1} << 32;

bool IsImageType(cl_mem_object_type type) {
  return type >= CL_MEM_OBJECT_IMAGE2D && type <= CL_MEM_OBJECT_IMAGE1D_BUFFER;
}

bool HasRows(cl_mem_object_type type) {
  return type == CL_MEM_OBJECT_IMAGE2D || type == CL_MEM_OBJECT_IMAGE2D_ARRAY ||
         type == CL_MEM_OBJECT_IMAGE3D;
}

bool HasLayers(cl_mem_object_type type) {
  return type == CL_MEM_OBJECT_IMAGE1D_ARRAY || type == CL_MEM_OBJECT_IMAGE2D_ARRAY;
}

/// `wrong` is the status for a size of 0 or a bad pitch, which depends on the call.
ImageLayout LayOut(const ImageFormat& format, const cl_image_desc& desc, bool has_host_bytes,
                   cl_int wrong) {
  const cl_mem_object_type type = desc.image_type;
  const auto extent = [&](bool is_used, size_t given, size_t limit) {
    Require(!is_used || given > 0, wrong);
    Require(!is_used || given <= limit, CL_INVALID_IMAGE_SIZE);
    return is_used ? static_cast<uint32_t>(given) : 1;
  };
  const size_t side = type == CL_MEM_OBJECT_IMAGE3D ? kMax3dImageSide
                      : type == CL_MEM_OBJECT_IMAGE1D_BUFFER
                          ? Device::Get().max_image_buffer_texels()
                          : kMaxImageSide;
  ImageLayout image{
      type,
      {format, extent(true, desc.image_width, side), extent(HasRows(type), desc.image_height, side),
       extent(type == CL_MEM_OBJECT_IMAGE3D, desc.image_depth, side),
       extent(HasLayers(type), desc.image_array_size, kMaxImageLayers)}};
  const Pitches given{desc.image_row_pitch, image.has_slices() ? desc.image_slice_pitch : 0};
  Require(has_host_bytes || (given.row == 0 && given.slice == 0), wrong);
  image.host_pitches = CompletePitches(given, image.box(), wrong);
  Require(image.host_pitches.row % format.texel_bytes() == 0 &&
              image.host_pitches.slice % image.host_pitches.row == 0,
          wrong);
  return image;
}

cl_mem NewImage(cl_context context, const cl_mem_properties* properties, cl_mem_flags flags,
                const cl_image_format* image_format, const cl_image_desc* desc, void* host_pointer,
                cl_int wrong) {
  Memory::Description image{.context = Context::From(context),
                            .flags = flags,
                            .host_pointer = host_pointer,
                            .properties = MemoryProperties(properties)};
  // Some programs pass on the flag with which they asked for the formats.
  CheckFlags(flags & ~cl_mem_flags{CL_MEM_KERNEL_READ_AND_WRITE}, host_pointer);
  const ImageFormat format = FormatOf(image_format);
  Require(desc != nullptr && IsImageType(desc->image_type) && desc->num_mip_levels == 0 &&
              desc->num_samples == 0,
          CL_INVALID_IMAGE_DESCRIPTOR);
  if (desc->buffer != nullptr || desc->image_type == CL_MEM_OBJECT_IMAGE1D_BUFFER) {
    image.parent = Memory::Find(desc->buffer);
    Require(!image.parent || desc->image_type != CL_MEM_OBJECT_IMAGE2D, CL_INVALID_OPERATION);
    Require(image.parent && !image.parent->image() &&
                image.parent->description().context == image.context &&
                desc->image_type == CL_MEM_OBJECT_IMAGE1D_BUFFER,
            CL_INVALID_IMAGE_DESCRIPTOR);
    image.flags = InheritFlags(flags, *image.parent);
  }
  image.image = LayOut(format, *desc, host_pointer != nullptr || image.parent, wrong);
  Require(IsSupported(format, desc->image_type), CL_IMAGE_FORMAT_NOT_SUPPORTED);
  image.size = image.image->pitches().slice * image.image->box().slices;
  Require(!image.parent || image.size <= image.parent->description().size,
          CL_INVALID_IMAGE_DESCRIPTOR);
  Require(image.size <= std::min(kMaxImageBytes, Device::Get().limits.max_buffer_bytes),
          CL_MEM_OBJECT_ALLOCATION_FAILURE);
  return std::make_shared<Memory>(std::move(image))->Share();
}

Answer ImageInfo(const Memory& memory, cl_image_info name) {
  Require(memory.image().has_value(), CL_INVALID_MEM_OBJECT);
  const ImageLayout& image = *memory.image();
  switch (name) {
    case CL_IMAGE_FORMAT: return One(ToOpenCl(image.shape.format));
    case CL_IMAGE_ELEMENT_SIZE: return Size(image.shape.format.texel_bytes());
    case CL_IMAGE_ROW_PITCH: return Size(image.host_pitches.row);
    case CL_IMAGE_SLICE_PITCH: return Size(image.has_slices() ? image.host_pitches.slice : 0);
    case CL_IMAGE_WIDTH: return Size(image.shape.width);
    case CL_IMAGE_HEIGHT: return Size(HasRows(image.type) ? image.shape.height : 0);
    case CL_IMAGE_DEPTH: return Size(image.type == CL_MEM_OBJECT_IMAGE3D ? image.shape.depth : 0);
    case CL_IMAGE_ARRAY_SIZE: return Size(HasLayers(image.type) ? image.shape.layers : 0);
    case CL_IMAGE_BUFFER: return memory.Info(CL_MEM_ASSOCIATED_MEMOBJECT);
    case CL_IMAGE_NUM_MIP_LEVELS:
    case CL_IMAGE_NUM_SAMPLES: return Uint(0);
    default: Refuse(CL_INVALID_VALUE);
  }
}

}  // namespace

extern "C" {

cl_mem clCreateImageWithProperties(cl_context context, const cl_mem_properties* properties,
                                   cl_mem_flags flags, const cl_image_format* image_format,
                                   const cl_image_desc* image_desc, void* host_ptr,
                                   cl_int* errcode_ret) {
  return Guard(errcode_ret, [&] {
    return NewImage(context, properties, flags, image_format, image_desc, host_ptr,
                    CL_INVALID_IMAGE_DESCRIPTOR);
  });
}

cl_mem clCreateImage(cl_context context, cl_mem_flags flags, const cl_image_format* image_format,
                     const cl_image_desc* image_desc, void* host_ptr, cl_int* errcode_ret) {
  return clCreateImageWithProperties(context, nullptr, flags, image_format, image_desc, host_ptr,
                                     errcode_ret);
}

cl_mem clCreateImage2D(cl_context context, cl_mem_flags flags, const cl_image_format* image_format,
                       size_t image_width, size_t image_height, size_t image_row_pitch,
                       void* host_ptr, cl_int* errcode_ret) {
  const cl_image_desc desc{.image_type = CL_MEM_OBJECT_IMAGE2D,
                           .image_width = image_width,
                           .image_height = image_height,
                           .image_row_pitch = image_row_pitch};
  return Guard(errcode_ret, [&] {
    return NewImage(context, nullptr, flags, image_format, &desc, host_ptr, CL_INVALID_IMAGE_SIZE);
  });
}

cl_mem clCreateImage3D(cl_context context, cl_mem_flags flags, const cl_image_format* image_format,
                       size_t image_width, size_t image_height, size_t image_depth,
                       size_t image_row_pitch, size_t image_slice_pitch, void* host_ptr,
                       cl_int* errcode_ret) {
  const cl_image_desc desc{.image_type = CL_MEM_OBJECT_IMAGE3D,
                           .image_width = image_width,
                           .image_height = image_height,
                           .image_depth = image_depth,
                           .image_row_pitch = image_row_pitch,
                           .image_slice_pitch = image_slice_pitch};
  return Guard(errcode_ret, [&] {
    Require(image_depth > 1, CL_INVALID_IMAGE_SIZE);
    return NewImage(context, nullptr, flags, image_format, &desc, host_ptr, CL_INVALID_IMAGE_SIZE);
  });
}

cl_int clGetSupportedImageFormats(cl_context context, cl_mem_flags flags,
                                  cl_mem_object_type image_type, cl_uint num_entries,
                                  cl_image_format* image_formats, cl_uint* num_image_formats) {
  return Guard([&] {
    Context::From(context);
    // Only the kernels' access could make a difference.
    CheckFlags(flags & ~cl_mem_flags{CL_MEM_KERNEL_READ_AND_WRITE | CL_MEM_USE_HOST_PTR |
                                     CL_MEM_COPY_HOST_PTR},
               nullptr);
    Require(IsImageType(image_type) && (num_entries > 0 || image_formats == nullptr),
            CL_INVALID_VALUE);
    const std::vector<cl_image_format> formats = SupportedFormats(image_type);
    if (image_formats != nullptr)
      std::copy_n(formats.begin(), std::min<size_t>(num_entries, formats.size()), image_formats);
    Store(num_image_formats, formats.size());
  });
}

cl_int clGetImageInfo(cl_mem image, cl_image_info param_name, size_t param_value_size,
                      void* param_value, size_t* param_value_size_ret) {
  return Guard([&] {
    Reply{param_value_size, param_value, param_value_size_ret}.Send(
        ImageInfo(*Memory::From(image), param_name));
  });
}

}  // extern "C"

}  // namespace clprintf2vk::opencl
