# Makes the target clprintf2vk_NAME, which compiles a shader to NAME.inc, a list of words to embed.
function(clprintf2vk_embed_shader name source)
  cmake_parse_arguments(arg "" "" "OPTIONS;INCLUDES" ${ARGN})
  set(words ${PROJECT_BINARY_DIR}/generated/${name}.inc)
  add_custom_command(
    OUTPUT ${words}
    COMMAND ${CLPRINTF2VK_GLSLANG} --quiet --target-env vulkan1.2 ${arg_OPTIONS} -x -o ${words}
            ${CMAKE_CURRENT_SOURCE_DIR}/${source}
    DEPENDS ${source} ${arg_INCLUDES}
    COMMENT "Compiling ${source}")
  add_custom_target(clprintf2vk_${name} DEPENDS ${words})
endfunction()

file(GLOB library_parts CONFIGURE_DEPENDS library/*.glsl)
clprintf2vk_embed_shader(device_library library/library.comp
  OPTIONS --keep-uncalled INCLUDES ${library_parts})
clprintf2vk_embed_shader(sum_tallies sum_tallies.comp)
