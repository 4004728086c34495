clprintf2vk_add_tests(printf_tests LABEL unit
                      LIBRARIES clprintf2vk_translator nlohmann_json::nlohmann_json)

add_executable(formatter_benchmark EXCLUDE_FROM_ALL formatter_benchmark.cpp)
clprintf2vk_configure_target(formatter_benchmark)
target_link_libraries(formatter_benchmark PRIVATE clprintf2vk_translator)
