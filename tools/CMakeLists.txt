# What both programs share. It stays clear of Vulkan, which clprintf2vk must not need: of the
# runner it has the plain argument types alone.
clprintf2vk_add_folder(arguments STATIC USES compile PRIVATE PNG::PNG nlohmann_json::nlohmann_json)
target_include_directories(clprintf2vk_arguments PUBLIC ${PROJECT_SOURCE_DIR}/runner/include)
clprintf2vk_add_folder(cli STATIC USES arguments PRIVATE CLI11::CLI11)
target_compile_definitions(clprintf2vk_cli PRIVATE CLPRINTF2VK_VERSION="${PROJECT_VERSION}")

# Builds a program from the folder of its name.
function(clprintf2vk_add_program name)
  file(GLOB sources CONFIGURE_DEPENDS ${name}/*.cpp)
  add_executable(${name} ${sources})
  add_executable(clprintf2vk::${name} ALIAS ${name})
  clprintf2vk_configure_target(${name})
  clprintf2vk_expose_folder(${name} PRIVATE ${name})
  target_link_libraries(${name} PRIVATE clprintf2vk_cli ${ARGN})
endfunction()

clprintf2vk_add_program(clprintf2vk)
clprintf2vk_add_program(vk-run clprintf2vk_runner clprintf2vk_hosted nlohmann_json::nlohmann_json)
add_dependencies(vk-run clprintf2vk_opencl clprintf2vk_cuda)
include(GNUInstallDirs)
file(RELATIVE_PATH library_folder ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
target_compile_definitions(vk-run PRIVATE CLPRINTF2VK_LIBRARY_FOLDER="${library_folder}")

if(PROJECT_IS_TOP_LEVEL)
  add_subdirectory(bench)
  add_subdirectory(examples)
endif()
