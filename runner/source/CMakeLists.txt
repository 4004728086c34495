file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(clprintf2vk_source STATIC ${sources})
clprintf2vk_configure_target(clprintf2vk_source)
target_link_libraries(clprintf2vk_source
  PUBLIC clprintf2vk_translator clprintf2vk_files
  PRIVATE glslang::SPIRV glslang::glslang glslang::glslang-default-resource-limits
          ${CLPRINTF2VK_SPIRV_TOOLS})
