# Gives one of our targets the language level and warnings that they all share.
function(clprintf2vk_configure_target target)
  target_compile_features(${target} PUBLIC cxx_std_20)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wshadow -Wno-missing-field-initializers
                         $<$<BOOL:${CLPRINTF2VK_WERROR}>:-Werror>)
  if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
    # GCC 12 sees an overlap in `"text" + std::string` when it optimizes.
    target_compile_options(${target} PRIVATE -Wno-restrict)
  endif()
  # Otherwise position-independent code inlines no function that another library could replace.
  target_compile_options(${target} PRIVATE -fno-semantic-interposition)
  target_compile_definitions(${target} PRIVATE SPV_ENABLE_UTILITY_CODE)
  target_link_libraries(${target} PRIVATE fmt::fmt $<BUILD_INTERFACE:SPIRV-Headers::SPIRV-Headers>)
  set_target_properties(${target} PROPERTIES CXX_EXTENSIONS OFF POSITION_INDEPENDENT_CODE ON)
endfunction()

# Lets a target, and whatever links it, include "FOLDER/name.h". No target has the repository's root
# on its path, so including from a folder that it does not link is a compile error.
function(clprintf2vk_expose_folder target scope folder)
  cmake_path(ABSOLUTE_PATH folder NORMALIZE)
  file(RELATIVE_PATH from_root ${PROJECT_SOURCE_DIR} ${folder})
  set(link ${PROJECT_BINARY_DIR}/include/${target}/${from_root})
  cmake_path(GET link PARENT_PATH parent)
  file(MAKE_DIRECTORY ${parent})
  file(CREATE_LINK ${folder} ${link} SYMBOLIC)
  target_include_directories(${target} ${scope}
                             $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include/${target}>)
endfunction()

# Makes the sources in `folder` the target clprintf2vk_FOLDER, of the given library type. It may
# include from the targets named in USES, and from those that they use.
function(clprintf2vk_add_folder folder type)
  cmake_parse_arguments(arg "" "" "USES;PRIVATE" ${ARGN})
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  set(target clprintf2vk_${folder})
  add_library(${target} ${type} ${sources})
  clprintf2vk_configure_target(${target})
  clprintf2vk_expose_folder(${target} PUBLIC ${folder})
  list(TRANSFORM arg_USES PREPEND clprintf2vk_)
  target_link_libraries(${target} PUBLIC ${arg_USES} PRIVATE ${arg_PRIVATE})
endfunction()

# Makes the installed library clprintf2vk::NAME from the objects of the folders listed. It offers
# the headers under `include` alone.
function(clprintf2vk_add_library name)
  set(target clprintf2vk_${name})
  add_library(${target} STATIC)
  add_library(clprintf2vk::${name} ALIAS ${target})
  clprintf2vk_configure_target(${target})
  target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
  foreach(folder ${ARGN})
    target_sources(${target} PRIVATE $<TARGET_OBJECTS:clprintf2vk_${folder}>)
  endforeach()
endfunction()
