cmake_minimum_required(VERSION 3.22)
project(clprintf2vk VERSION 0.1.0 LANGUAGES C CXX
        DESCRIPTION "Run OpenCL-flavour SPIR-V kernels, printf included, under Vulkan")

option(CLPRINTF2VK_TRANSLATOR_ONLY "Build the translator library and nothing else" OFF)
option(CLPRINTF2VK_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(CLPRINTF2VK_INSTALL "Add install rules" ${PROJECT_IS_TOP_LEVEL})
option(CLPRINTF2VK_WERROR "Treat compiler warnings as errors" OFF)
option(CLPRINTF2VK_FUZZ "Build the libFuzzer targets, with everything under sanitizers (Clang)" OFF)

if(PROJECT_IS_TOP_LEVEL)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
  endif()
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
endif()
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

include(cmake/Dependencies.cmake)
include(cmake/Targets.cmake)
include(cmake/AddKernels.cmake)

if(CLPRINTF2VK_FUZZ)
  add_compile_options(-g -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all)
  add_link_options(-fsanitize=address,undefined)
endif()

add_subdirectory(shaders)
add_subdirectory(translator)
if(CLPRINTF2VK_TRANSLATOR_ONLY)
  return()
endif()
add_subdirectory(runner)
add_subdirectory(tools)

if(CLPRINTF2VK_INSTALL)
  include(cmake/Packaging.cmake)
endif()

if(CLPRINTF2VK_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
