file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(clprintf2vk_arguments STATIC ${sources})
clprintf2vk_configure_target(clprintf2vk_arguments)
# Only the runner's plain argument types are used, so this does not link Vulkan.
target_include_directories(clprintf2vk_arguments PUBLIC ${PROJECT_SOURCE_DIR}/runner/include)
target_link_libraries(clprintf2vk_arguments PUBLIC clprintf2vk_files)
