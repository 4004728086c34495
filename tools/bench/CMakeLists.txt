# The benchmark's own programs. bench.py builds them, so they are not part of the default build.
find_package(OpenCL QUIET)
add_custom_target(bench-programs DEPENDS clprintf2vk vk-run)

function(clprintf2vk_add_bench_program name source)
  add_executable(${name} EXCLUDE_FROM_ALL ${source})
  clprintf2vk_configure_target(${name})
  target_link_libraries(${name} PRIVATE clprintf2vk_platform clprintf2vk_translator ${ARGN})
  clprintf2vk_expose_folder(${name} PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  add_dependencies(bench-programs ${name})
endfunction()

clprintf2vk_add_bench_program(bench-library library.cpp clprintf2vk_runner)
clprintf2vk_add_bench_program(bench-runtime runtime.cpp clprintf2vk_runner)
clprintf2vk_add_bench_program(bench-bare-launch bare_launch.cpp Vulkan::Vulkan)
clprintf2vk_add_bench_program(bench-stock-layer stock_layer.cpp Vulkan::Vulkan)
if(OpenCL_FOUND)
  clprintf2vk_add_bench_program(bench-opencl opencl.cpp OpenCL::OpenCL)
endif()
