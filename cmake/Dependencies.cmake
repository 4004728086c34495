find_package(Threads REQUIRED)
find_package(SPIRV-Headers CONFIG REQUIRED)
find_package(SPIRV-Tools CONFIG REQUIRED)
find_package(fmt CONFIG REQUIRED)
find_package(nlohmann_json CONFIG REQUIRED)
find_program(CLPRINTF2VK_GLSLANG NAMES glslangValidator glslang REQUIRED)

# Distributions export the library under either name.
if(TARGET SPIRV-Tools-static)
  set(CLPRINTF2VK_SPIRV_TOOLS SPIRV-Tools-static)
else()
  set(CLPRINTF2VK_SPIRV_TOOLS SPIRV-Tools)
endif()

if(CLPRINTF2VK_TRANSLATOR_ONLY)
  return()
endif()

# For the runner and the programs.
find_package(Vulkan REQUIRED)
find_package(SPIRV-Tools-opt CONFIG REQUIRED)
find_package(SPIRV-Tools-link CONFIG REQUIRED)
find_package(glslang CONFIG REQUIRED)
find_package(CLI11 CONFIG REQUIRED)
find_package(PNG REQUIRED)
find_path(CLPRINTF2VK_OPENCL_HEADERS CL/cl_icd.h REQUIRED)
