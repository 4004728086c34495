cmake_minimum_required(VERSION 3.22)
project(consumer LANGUAGES CXX)

if(CLPRINTF2VK_URL)
  include(FetchContent)
  FetchContent_Declare(clprintf2vk GIT_REPOSITORY ${CLPRINTF2VK_URL} GIT_TAG main)
  FetchContent_MakeAvailable(clprintf2vk)
else()
  find_package(clprintf2vk 0.1 REQUIRED)
endif()

clprintf2vk_add_kernels(kernels SOURCES scale.cl OUTPUT_DIRECTORY kernels
                        DEFINITIONS BIAS=100 INCLUDE_DIRECTORIES include)
# Each source gets only the options that its language takes.
clprintf2vk_add_kernels(mixed SOURCES scale.cl bias.comp idle.spvasm OUTPUT_DIRECTORY mixed
                        DEFINITIONS BIAS=100 INCLUDE_DIRECTORIES include OPTIONS -O 0 -cl-std=CL2.0 -q)

add_executable(consumer consumer.cpp)
target_link_libraries(consumer PRIVATE clprintf2vk::runner)
add_dependencies(consumer kernels mixed)
