clprintf2vk_add_folder(platform OBJECT USES translator)
clprintf2vk_add_folder(compile STATIC USES platform translator
  PRIVATE glslang::SPIRV glslang::glslang glslang::glslang-default-resource-limits
          ${CLPRINTF2VK_SPIRV_TOOLS})

file(GLOB sources CONFIGURE_DEPENDS *.cpp vulkan/*.cpp)
clprintf2vk_add_library(runner platform)
target_sources(clprintf2vk_runner PRIVATE ${sources})
target_include_directories(clprintf2vk_runner PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(clprintf2vk_runner
  PUBLIC clprintf2vk_translator
  PRIVATE Vulkan::Vulkan Threads::Threads)
