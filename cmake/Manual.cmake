# Installs the manual, the licence, and what each program writes from its own options.

install(CODE "set(source [[${PROJECT_SOURCE_DIR}]])
              set(destination [[${CMAKE_INSTALL_DOCDIR}]])
              include([[${CMAKE_CURRENT_LIST_DIR}/InstallManual.cmake]])")

# Debian looks for the licence under this name.
file(READ LICENSE license)
file(READ NOTICE notice)
file(WRITE ${PROJECT_BINARY_DIR}/copyright "${license}\n${notice}")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS LICENSE NOTICE)
install(FILES ${PROJECT_BINARY_DIR}/copyright TYPE DOC)

# Makes share/FOLDER/NAME in the build folder with `PROGRAM --generate WHAT`.
function(clprintf2vk_generate program what folder name)
  set(output ${PROJECT_BINARY_DIR}/share/${folder}/${name})
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/${folder})
  add_custom_command(OUTPUT ${output} COMMAND ${program} --generate ${what} > ${output}
                     DEPENDS ${program} VERBATIM)
  target_sources(clprintf2vk_manual PRIVATE ${output})
  install(FILES ${output} DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/${folder})
endfunction()

add_custom_target(clprintf2vk_manual ALL)
foreach(program clprintf2vk vk-run)
  clprintf2vk_generate(${program} man man/man1 ${program}.1)
  clprintf2vk_generate(${program} bash bash-completion/completions ${program})
  # Debian's zsh reads vendor-completions under /usr, and site-functions under /usr/local.
  clprintf2vk_generate(${program} zsh zsh/site-functions _${program})
  clprintf2vk_generate(${program} zsh zsh/vendor-completions _${program})
endforeach()
