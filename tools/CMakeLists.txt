# What both programs share. It stays clear of Vulkan, which clprintf2vk must not need.
file(GLOB sources CONFIGURE_DEPENDS cli/*.cpp)
add_library(clprintf2vk_cli STATIC ${sources})
clprintf2vk_configure_target(clprintf2vk_cli)
target_compile_definitions(clprintf2vk_cli PRIVATE CLPRINTF2VK_VERSION="${PROJECT_VERSION}")
target_link_libraries(clprintf2vk_cli
  PUBLIC clprintf2vk_source clprintf2vk_arguments
  PRIVATE CLI11::CLI11)

# Builds a program from the folder of its name.
function(clprintf2vk_add_program name)
  file(GLOB sources CONFIGURE_DEPENDS ${name}/*.cpp)
  add_executable(${name} ${sources})
  add_executable(clprintf2vk::${name} ALIAS ${name})
  clprintf2vk_configure_target(${name})
  target_link_libraries(${name} PRIVATE clprintf2vk_cli ${ARGN})
endfunction()

clprintf2vk_add_program(clprintf2vk)
clprintf2vk_add_program(vk-run clprintf2vk_runner)

if(PROJECT_IS_TOP_LEVEL)
  add_subdirectory(bench)
  add_subdirectory(examples)
endif()
