find_package(GTest CONFIG REQUIRED)
include(GoogleTest)

# Tests may look inside any folder.
include_directories(${PROJECT_SOURCE_DIR})

add_custom_target(all_unit_tests)
add_custom_target(all_e2e_tests)

# Builds the current folder's *_test.cpp files, and any SOURCES, as one GoogleTest program.
# LABEL is `unit` for tests that need no device and `e2e` for tests that dispatch.
function(clprintf2vk_add_tests name)
  cmake_parse_arguments(arg "" "LABEL" "SOURCES;LIBRARIES" ${ARGN})
  file(GLOB sources CONFIGURE_DEPENDS *_test.cpp)
  add_executable(${name} ${sources} ${arg_SOURCES})
  clprintf2vk_configure_target(${name})
  target_link_libraries(${name} PRIVATE ${arg_LIBRARIES} GTest::gmock GTest::gtest_main)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  add_dependencies(all_${arg_LABEL}_tests ${name})
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST PROPERTIES LABELS ${arg_LABEL})
endfunction()

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(suite ${suites})
  cmake_path(GET suite PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
