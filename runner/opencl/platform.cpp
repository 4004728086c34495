#include "runner/opencl/platform.h"

namespace clprintf2vk::opencl {
namespace {

constexpr cl_name_version kExtensions[] = {
    {CL_MAKE_VERSION(1, 0, 0), "cl_khr_icd"},
    {CL_MAKE_VERSION(1, 0, 0), "cl_khr_il_program"},
    {CL_MAKE_VERSION(1, 0, 0), "cl_khr_create_command_queue"},
    {CL_MAKE_VERSION(1, 0, 0), "cl_khr_extended_versioning"},
    {CL_MAKE_VERSION(1, 1, 0), "cl_intel_unified_shared_memory"},
};

Answer PlatformInfo(cl_platform_info name) {
  switch (name) {
    case CL_PLATFORM_PROFILE: return Text("FULL_PROFILE");
    case CL_PLATFORM_VERSION: return Text("OpenCL 3.0 clprintf2vk " CLPRINTF2VK_VERSION);
    case CL_PLATFORM_NUMERIC_VERSION: return Uint(kOpenClVersion);
    case CL_PLATFORM_NAME: return Text("clprintf2vk");
    case CL_PLATFORM_VENDOR: return Text("The clprintf2vk project");
    case CL_PLATFORM_EXTENSIONS: return Text(JoinNames(kExtensions));
    case CL_PLATFORM_EXTENSIONS_WITH_VERSION: return List(kExtensions);
    case CL_PLATFORM_HOST_TIMER_RESOLUTION: return Ulong(1);
    case CL_PLATFORM_ICD_SUFFIX_KHR: return Text("CLPRINTF2VK");
    default: Refuse(CL_INVALID_VALUE);
  }
}

}  // namespace

cl_platform_id Platform() {
  static _cl_platform_id platform;
  return &platform;
}

void RequirePlatform(cl_platform_id platform) {
  Require(platform == nullptr || platform == Platform(), CL_INVALID_PLATFORM);
}

std::span<const cl_name_version> PlatformExtensions() { return kExtensions; }

std::string JoinNames(std::span<const cl_name_version> items) {
  std::string names;
  for (const cl_name_version& item : items)
    names.append(names.empty() ? "" : " ").append(item.name);
  return names;
}

extern "C" {

cl_int clIcdGetPlatformIDsKHR(cl_uint num_entries, cl_platform_id* platforms,
                              cl_uint* num_platforms) {
  return Guard([&] {
    Require(platforms != nullptr ? num_entries > 0 : num_platforms != nullptr, CL_INVALID_VALUE);
    Store(platforms, Platform());
    Store(num_platforms, 1);
  });
}

cl_int clGetPlatformInfo(cl_platform_id platform, cl_platform_info param_name,
                         size_t param_value_size, void* param_value, size_t* param_value_size_ret) {
  return Guard([&] {
    RequirePlatform(platform);
    Reply{param_value_size, param_value, param_value_size_ret}.Send(PlatformInfo(param_name));
  });
}

cl_int clUnloadPlatformCompiler(cl_platform_id platform) {
  return platform == Platform() ? CL_SUCCESS : CL_INVALID_PLATFORM;
}

cl_int clUnloadCompiler() { return CL_SUCCESS; }

}  // extern "C"

}  // namespace clprintf2vk::opencl
