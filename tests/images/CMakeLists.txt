clprintf2vk_add_tests(images_tests LABEL e2e SOURCES reference.cpp
                      LIBRARIES clprintf2vk_test_support clprintf2vk_arguments)
add_dependencies(images_tests vk-run)
