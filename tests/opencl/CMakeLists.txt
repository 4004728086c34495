find_package(OpenCL REQUIRED)
clprintf2vk_add_tests(opencl_tests LABEL e2e SOURCES driver.cpp
                      LIBRARIES clprintf2vk_test_support OpenCL::OpenCL)
add_dependencies(opencl_tests clprintf2vk_opencl vk-run)
configure_file(pyopencl_client.py ${PROJECT_BINARY_DIR}/tests/pyopencl_client.py COPYONLY)
