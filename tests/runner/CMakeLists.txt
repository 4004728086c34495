clprintf2vk_add_tests(runner_tests LABEL e2e LIBRARIES clprintf2vk_test_support)
add_dependencies(runner_tests vk-run example-run-kernel example-many-launches example-own-device)

add_library(faulty_driver MODULE faulty_driver.cpp)
clprintf2vk_configure_target(faulty_driver)
target_link_libraries(faulty_driver PRIVATE Vulkan::Headers ${CMAKE_DL_LIBS})
set_target_properties(faulty_driver PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
add_dependencies(runner_tests faulty_driver)
