include(GNUInstallDirs)

# The runtime API, which the programs that vk-run builds from CUDA and HIP files load.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(clprintf2vk_cuda SHARED ${sources})
clprintf2vk_configure_target(clprintf2vk_cuda)
clprintf2vk_expose_folder(clprintf2vk_cuda PRIVATE .)
target_link_libraries(clprintf2vk_cuda PRIVATE clprintf2vk_hosted)
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_link_options(clprintf2vk_cuda PRIVATE LINKER:--version-script=${exports})
set_target_properties(clprintf2vk_cuda PROPERTIES OUTPUT_NAME clprintf2vk-cuda LINK_DEPENDS ${exports}
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib INSTALL_RPATH_USE_LINK_PATH ON)

# The headers have a folder of their own, so that they never stand in for a toolkit's elsewhere.
set(headers ${PROJECT_BINARY_DIR}/include/clprintf2vk/cuda)
file(GLOB_RECURSE names CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/include include/*.h)
foreach(name ${names})
  configure_file(include/${name} ${headers}/${name} COPYONLY)
endforeach()

function(clprintf2vk_alias_headers target)
  foreach(name ${ARGN})
    file(CONFIGURE OUTPUT ${headers}/${name}.h CONTENT "#include <${target}.h>\n")
  endforeach()
endfunction()
clprintf2vk_alias_headers(cuda_runtime
  builtin_types cuda cuda_device_runtime_api cuda_profiler_api device_atomic_functions
  device_functions device_launch_parameters device_types driver_functions driver_types host_defines
  math_functions vector_functions)
clprintf2vk_alias_headers(hip/hip_runtime hip/hip_runtime_api hip/hip_vector_types)
clprintf2vk_alias_headers(cuda_fp16 hip/hip_fp16)

file(RELATIVE_PATH to_include ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
file(RELATIVE_PATH to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_source_files_properties(../compile/cuda_toolchain.cpp TARGET_DIRECTORY clprintf2vk_compile
  PROPERTIES COMPILE_DEFINITIONS "CLPRINTF2VK_TO_INCLUDE=\"${to_include}\";CLPRINTF2VK_TO_LIB=\"${to_lib}\"")

if(CLPRINTF2VK_INSTALL)
  install(TARGETS clprintf2vk_cuda)
  install(DIRECTORY ${headers} DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/clprintf2vk)
endif()
