include_guard(GLOBAL)

# Adds a target that translates each source into NAME.vk.spv and its reflection file NAME.json.
#
#   clprintf2vk_add_kernels(<target> SOURCES <file>...
#                           [OUTPUT_DIRECTORY <folder>] [DEFINITIONS <name[=value]>...]
#                           [INCLUDE_DIRECTORIES <folder>...] [OPTIONS <clprintf2vk option>...])
#
# A source is any file that clprintf2vk takes. The output goes to the current binary folder
# unless another is given, and is made again when a source or a file that it includes changes.
# Each source gets the compiler options that its language takes.
function(clprintf2vk_add_kernels target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "OUTPUT_DIRECTORY"
                        "SOURCES;DEFINITIONS;INCLUDE_DIRECTORIES;OPTIONS")
  if(arg_UNPARSED_ARGUMENTS OR NOT arg_SOURCES)
    message(FATAL_ERROR "usage: clprintf2vk_add_kernels(<target> SOURCES <file>... [...])")
  endif()
  set(folder "${CMAKE_CURRENT_BINARY_DIR}")
  if(arg_OUTPUT_DIRECTORY)
    cmake_path(APPEND folder "${arg_OUTPUT_DIRECTORY}")
  endif()

  set(options ${arg_OPTIONS})
  foreach(definition IN LISTS arg_DEFINITIONS)
    list(APPEND options -D "${definition}")
  endforeach()
  foreach(include IN LISTS arg_INCLUDE_DIRECTORIES)
    cmake_path(ABSOLUTE_PATH include)
    list(APPEND options -I "${include}")
  endforeach()

  set(modules "")
  foreach(source IN LISTS arg_SOURCES)
    cmake_path(ABSOLUTE_PATH source)
    cmake_path(GET source STEM LAST_ONLY name)
    set(stem "${folder}/${name}")
    if("${stem}.vk.spv" IN_LIST modules)
      message(FATAL_ERROR "two sources of ${target} would both become ${name}.vk.spv")
    endif()
    add_custom_command(
      OUTPUT "${stem}.vk.spv" "${stem}.json"
      COMMAND "${CMAKE_COMMAND}" -E make_directory "${folder}"
      COMMAND clprintf2vk::clprintf2vk "${source}" -o "${stem}.vk.spv" --reflect "${stem}.json"
              --depfile "${stem}.d" --skip-unsuited ${options}
      DEPENDS "${source}" "$<TARGET_FILE:clprintf2vk::clprintf2vk>"
      DEPFILE "${stem}.d"
      COMMENT "Translating ${name} for Vulkan"
      VERBATIM)
    list(APPEND modules "${stem}.vk.spv")
  endforeach()
  add_custom_target(${target} ALL DEPENDS ${modules})
endfunction()
