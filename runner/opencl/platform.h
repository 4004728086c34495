#pragma once

#include <span>
#include <string>

#include "runner/opencl/answer.h"

namespace clprintf2vk::opencl {

inline constexpr cl_version kOpenClVersion = CL_MAKE_VERSION(3, 0, 0);

cl_platform_id Platform();

/// A null handle stands for our platform.
void RequirePlatform(cl_platform_id platform);

/// Those that every device has.
std::span<const cl_name_version> PlatformExtensions();

/// The names, with spaces between.
std::string JoinNames(std::span<const cl_name_version> items);

}  // namespace clprintf2vk::opencl
