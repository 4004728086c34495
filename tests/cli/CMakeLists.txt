add_library(test_sandbox STATIC sandbox.cpp)
clprintf2vk_configure_target(test_sandbox)
target_link_libraries(test_sandbox PUBLIC clprintf2vk_compile)
add_dependencies(test_sandbox clprintf2vk vk-run)
# A relative path lets the tests run from a copy of the tree.
file(RELATIVE_PATH source_from_build ${PROJECT_BINARY_DIR} ${PROJECT_SOURCE_DIR})
target_compile_definitions(test_sandbox PRIVATE SOURCE_FROM_BUILD="${source_from_build}")

clprintf2vk_add_tests(cli_tests LABEL e2e LIBRARIES test_sandbox clprintf2vk_cli)
