# Rows of `{number, "name"},` for Vulkan's errors.
file(STRINGS ${Vulkan_INCLUDE_DIR}/vulkan/vulkan_core.h lines REGEX "^ +VK_ERROR_[A-Z0-9_]+ = -[0-9]+,")
string(REGEX REPLACE " +([A-Z0-9_]+) = (-[0-9]+),;?" "{\\2, \"\\1\"},\n" rows "${lines}")
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/generated/vulkan_result_names.inc CONTENT "${rows}")

add_library(clprintf2vk_runner_headers INTERFACE)
target_include_directories(clprintf2vk_runner_headers INTERFACE include)
target_link_libraries(clprintf2vk_runner_headers INTERFACE clprintf2vk_translator)

# Of the translator, each of these sees the public headers alone.
clprintf2vk_add_folder(platform OBJECT USES translator)
clprintf2vk_add_folder(compile STATIC USES platform
  PRIVATE glslang::SPIRV glslang::glslang glslang::glslang-default-resource-limits SPIRV-Tools-opt
          ${CLPRINTF2VK_SPIRV_TOOLS} nlohmann_json::nlohmann_json)
clprintf2vk_add_folder(vulkan OBJECT USES platform runner_headers)
clprintf2vk_add_folder(runtime OBJECT USES vulkan)
clprintf2vk_add_folder(session OBJECT USES runtime PRIVATE nlohmann_json::nlohmann_json)
clprintf2vk_add_folder(hosted STATIC USES runtime vulkan platform
  PRIVATE nlohmann_json::nlohmann_json)

target_link_libraries(clprintf2vk_vulkan PUBLIC Vulkan::Vulkan Threads::Threads)
add_dependencies(clprintf2vk_runtime clprintf2vk_sum_tallies)
foreach(target clprintf2vk_vulkan clprintf2vk_runtime)
  target_include_directories(${target} PRIVATE ${PROJECT_BINARY_DIR}/generated)
endforeach()
target_compile_definitions(clprintf2vk_hosted PRIVATE CLPRINTF2VK_VERSION="${PROJECT_VERSION}")
target_compile_definitions(clprintf2vk_session PUBLIC CLPRINTF2VK_VERSION="${PROJECT_VERSION}")

# The OpenCL driver. Its functions have the loader's names, so it must bind to its own, and its
# threads outlive any dlclose.
clprintf2vk_add_folder(opencl MODULE PRIVATE clprintf2vk_hosted clprintf2vk_compile)
target_include_directories(clprintf2vk_opencl SYSTEM PRIVATE ${CLPRINTF2VK_OPENCL_HEADERS})
target_compile_definitions(clprintf2vk_opencl PRIVATE CLPRINTF2VK_VERSION="${PROJECT_VERSION}")
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/opencl/exports.map)
target_link_options(clprintf2vk_opencl PRIVATE
  LINKER:--version-script=${exports},-Bsymbolic,-z,nodelete)
set_target_properties(clprintf2vk_opencl PROPERTIES OUTPUT_NAME clprintf2vk-opencl
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib LINK_DEPENDS ${exports})

add_subdirectory(cuda)

add_executable(clprintf2vk-worker worker/main.cpp)
clprintf2vk_configure_target(clprintf2vk-worker)
clprintf2vk_expose_folder(clprintf2vk-worker PRIVATE worker)
target_link_libraries(clprintf2vk-worker
  PRIVATE clprintf2vk_session clprintf2vk_runtime clprintf2vk_vulkan clprintf2vk_platform)

clprintf2vk_add_library(runner platform vulkan runtime session)
target_link_libraries(clprintf2vk_runner
  PUBLIC clprintf2vk_translator
  PRIVATE Vulkan::Vulkan Threads::Threads)
add_dependencies(clprintf2vk_runner clprintf2vk-worker)
if(NOT PROJECT_IS_TOP_LEVEL)
  target_compile_definitions(clprintf2vk_runner INTERFACE
    "$<BUILD_INTERFACE:CLPRINTF2VK_WORKER_PATH=\"$<TARGET_FILE:clprintf2vk-worker>\">")
endif()
