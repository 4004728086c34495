clprintf2vk_add_tests(language_tests LABEL e2e SOURCES as_shader.cpp expect.cpp
  LIBRARIES clprintf2vk_test_support clprintf2vk_translator)

add_library(other_subgroups MODULE other_subgroups.cpp)
target_link_libraries(other_subgroups PRIVATE Vulkan::Headers ${CMAKE_DL_LIBS})
add_executable(make_pipeline make_pipeline.cpp)
target_link_libraries(make_pipeline PRIVATE Vulkan::Vulkan)
foreach(helper other_subgroups make_pipeline)
  clprintf2vk_configure_target(${helper})
  set_target_properties(${helper} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests
                                             RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
endforeach()
add_dependencies(language_tests make_pipeline other_subgroups vk-run)
