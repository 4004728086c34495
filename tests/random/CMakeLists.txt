add_library(clprintf2vk_random STATIC campaign.cpp host_run.cpp language.cpp missing_barriers.cpp
  missing_initializers.cpp oclgrind.cpp scope.cpp sharing.cpp)
clprintf2vk_configure_target(clprintf2vk_random)
target_link_libraries(clprintf2vk_random PUBLIC clprintf2vk_test_support)

clprintf2vk_add_tests(random_tests LABEL e2e LIBRARIES clprintf2vk_random)

add_executable(random_programs main.cpp)
clprintf2vk_configure_target(random_programs)
target_link_libraries(random_programs PRIVATE clprintf2vk_random)
set_target_properties(random_programs PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
