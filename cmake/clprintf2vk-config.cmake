include(CMakeFindDependencyMacro)
find_dependency(Threads)
find_dependency(Vulkan)
find_dependency(SPIRV-Tools CONFIG)
find_dependency(fmt CONFIG)

include("${CMAKE_CURRENT_LIST_DIR}/clprintf2vk-targets.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/AddKernels.cmake")
