add_library(maths_sweep STATIC distrust.cpp elementwise.cpp numbers.cpp reference.cpp sweep.cpp)
clprintf2vk_configure_target(maths_sweep)
target_link_libraries(maths_sweep PUBLIC clprintf2vk_test_support)

file(GLOB checks CONFIGURE_DEPENDS *_checks.cpp)
clprintf2vk_add_tests(maths_tests LABEL e2e SOURCES ${checks} LIBRARIES maths_sweep)
target_include_directories(maths_tests PRIVATE ${PROJECT_BINARY_DIR}/generated)
# The host gives the reference, and must round each operation as the kernels do.
target_compile_options(maths_tests PRIVATE -ffp-contract=off)

add_executable(ulp_table ulp_table.cpp)
clprintf2vk_configure_target(ulp_table)
target_link_libraries(ulp_table PRIVATE maths_sweep)
set_target_properties(ulp_table PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
