include(${PROJECT_SOURCE_DIR}/cmake/SpirvNames.cmake)
clprintf2vk_write_spirv_names(${PROJECT_BINARY_DIR}/generated)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(clprintf2vk_translator STATIC ${sources})
add_library(clprintf2vk::translator ALIAS clprintf2vk_translator)
clprintf2vk_configure_target(clprintf2vk_translator)
add_dependencies(clprintf2vk_translator clprintf2vk_device_library)
target_include_directories(clprintf2vk_translator
  PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
  PRIVATE ${PROJECT_BINARY_DIR}/generated)
target_link_libraries(clprintf2vk_translator PRIVATE ${CLPRINTF2VK_SPIRV_TOOLS} Threads::Threads
                      $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
