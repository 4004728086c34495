file(GLOB_RECURSE sources RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS *.cpp)
# These folders are libraries of their own, which need no Vulkan.
list(FILTER sources EXCLUDE REGEX "^(arguments|files|source)/")
add_library(clprintf2vk_runner STATIC ${sources})
add_library(clprintf2vk::runner ALIAS clprintf2vk_runner)
clprintf2vk_configure_target(clprintf2vk_runner)
target_include_directories(clprintf2vk_runner
  PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_link_libraries(clprintf2vk_runner
  PUBLIC clprintf2vk_translator
  PRIVATE Vulkan::Vulkan Threads::Threads)
