clprintf2vk_add_tests(runner_tests LABEL e2e LIBRARIES clprintf2vk_test_support)
add_dependencies(runner_tests vk-run example-run-kernel example-own-device)

add_library(lose_device MODULE lose_device.cpp)
clprintf2vk_configure_target(lose_device)
target_link_libraries(lose_device PRIVATE Vulkan::Headers ${CMAKE_DL_LIBS})
set_target_properties(lose_device PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
add_dependencies(runner_tests lose_device)
