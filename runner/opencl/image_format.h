#pragma once

#include <vector>

#include "clprintf2vk/image.h"
#include "runner/opencl/api.h"

namespace clprintf2vk::opencl {

/// Refuses a null format, and one whose order and type the specification does not pair.
ImageFormat FormatOf(const cl_image_format* format);
cl_image_format ToOpenCl(const ImageFormat& format);

bool IsSupported(const ImageFormat& format, cl_mem_object_type type);
std::vector<cl_image_format> SupportedFormats(cl_mem_object_type type);

}  // namespace clprintf2vk::opencl
