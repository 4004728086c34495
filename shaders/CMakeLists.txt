# The device library becomes a list of words that the translator embeds.
file(GLOB library_parts CONFIGURE_DEPENDS library/*.glsl)
set(library_words ${PROJECT_BINARY_DIR}/generated/device_library.inc)
add_custom_command(
  OUTPUT ${library_words}
  COMMAND ${CLPRINTF2VK_GLSLANG} --quiet --target-env vulkan1.2 --keep-uncalled -x
          -o ${library_words} ${CMAKE_CURRENT_SOURCE_DIR}/library/library.comp
  DEPENDS library/library.comp ${library_parts}
  COMMENT "Compiling the device library")
add_custom_target(clprintf2vk_device_library DEPENDS ${library_words})
