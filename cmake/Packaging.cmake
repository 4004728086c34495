include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/clprintf2vk)

set_target_properties(clprintf2vk_translator PROPERTIES EXPORT_NAME translator)
set_target_properties(clprintf2vk_runner PROPERTIES EXPORT_NAME runner)
# Programs that were linked against libraries outside the system's folders must still find them.
set_target_properties(clprintf2vk vk-run clprintf2vk-worker clprintf2vk_opencl
                      PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS clprintf2vk vk-run clprintf2vk_translator clprintf2vk_runner
        EXPORT clprintf2vk-targets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(TARGETS clprintf2vk-worker)
install(TARGETS clprintf2vk_opencl LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})
target_compile_definitions(clprintf2vk_runner INTERFACE "$<INSTALL_INTERFACE:CLPRINTF2VK_WORKER_PATH=\
\"$<INSTALL_PREFIX>/${CMAKE_INSTALL_BINDIR}/clprintf2vk-worker\">")
install(DIRECTORY translator/include/ runner/include/ TYPE INCLUDE)
include(cmake/Manual.cmake)

install(EXPORT clprintf2vk-targets NAMESPACE clprintf2vk:: DESTINATION ${package_folder})
write_basic_package_version_file(clprintf2vk-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/clprintf2vk-config.cmake cmake/AddKernels.cmake
              ${PROJECT_BINARY_DIR}/clprintf2vk-config-version.cmake
        DESTINATION ${package_folder})

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ DEB)
  set(CPACK_PACKAGE_CONTACT "The clprintf2vk project")
  set(CPACK_PACKAGE_DESCRIPTION
      "clprintf2vk turns Kernel SPIR-V into a Vulkan compute shader, and vk-run\n\
runs a kernel and prints exactly what it prints. An OpenCL driver and CUDA\n\
headers let whole programs run unchanged.")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_SOURCE_IGNORE_FILES "/\\\\.git;^${PROJECT_SOURCE_DIR}/build")
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "mesa-vulkan-drivers | vulkan-icd, vulkan-validationlayers, \
clang-15 | clang-19, llvm-spirv-15 | llvm-spirv-19")
  set(CPACK_DEBIAN_PACKAGE_SUGGESTS "ocl-icd-libopencl1 | libopencl1, libvulkan-dev, libfmt-dev, \
spirv-tools")
  include(CPack)
endif()
