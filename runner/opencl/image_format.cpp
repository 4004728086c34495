#include "runner/opencl/image_format.h"

#include "runner/opencl/status.h"

namespace clprintf2vk::opencl {
namespace {

using enum ChannelOrder;

bool IsPacked(const ImageFormat& format) {
  return format.type >= ChannelType::kUnorm565 && format.type <= ChannelType::kUnorm101010;
}

/// Kernels can use more pairs than the specification allows.
bool IsAllowed(const ImageFormat& format) {
  if (!format.is_valid()) return false;
  if (format.order == kRgb || format.order == kRgbx) return IsPacked(format);
  const bool is_reordered = format.order == kBgra || format.order == kArgb || format.order == kAbgr;
  return !is_reordered || format.element_bytes() == 1;
}

}  // namespace

// OpenCL numbers orders and types in SPIR-V's order, from CL_R and CL_SNORM_INT8.

ImageFormat FormatOf(const cl_image_format* format) {
  Require(format != nullptr, CL_INVALID_IMAGE_FORMAT_DESCRIPTOR);
  const ImageFormat ours{static_cast<ChannelOrder>(format->image_channel_order - CL_R),
                         static_cast<ChannelType>(format->image_channel_data_type - CL_SNORM_INT8)};
  Require(IsAllowed(ours), CL_INVALID_IMAGE_FORMAT_DESCRIPTOR);
  return ours;
}

cl_image_format ToOpenCl(const ImageFormat& format) {
  return {CL_R + static_cast<cl_uint>(format.order),
          CL_SNORM_INT8 + static_cast<cl_uint>(format.type)};
}

bool IsSupported(const ImageFormat& format, cl_mem_object_type type) {
  if (format.order == kDepth)
    return type == CL_MEM_OBJECT_IMAGE2D || type == CL_MEM_OBJECT_IMAGE2D_ARRAY;
  // Programs disagree about the size of these texels.
  return format.order != kRx && format.order != kRgx && format.order != kSrgb &&
         format.order != kSrgbx;
}

std::vector<cl_image_format> SupportedFormats(cl_mem_object_type type) {
  std::vector<cl_image_format> formats;
  for (uint32_t order = 0; order <= CL_ABGR - CL_R; ++order) {
    for (uint32_t channel = 0; channel <= CL_UNORM_INT_101010_2 - CL_SNORM_INT8; ++channel) {
      const ImageFormat format{ChannelOrder{order}, ChannelType{channel}};
      if (IsAllowed(format) && IsSupported(format, type)) formats.push_back(ToOpenCl(format));
    }
  }
  return formats;
}

}  // namespace clprintf2vk::opencl
