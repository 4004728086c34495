# A user's own Vulkan program: it links nothing of ours.
add_executable(stock_host stock_host.cpp)
clprintf2vk_configure_target(stock_host)
target_link_libraries(stock_host PRIVATE Vulkan::Vulkan nlohmann_json::nlohmann_json)

clprintf2vk_add_tests(stock_layer_tests LABEL e2e SOURCES show.cpp LIBRARIES clprintf2vk_test_support test_sandbox)
add_dependencies(stock_layer_tests stock_host)
if(TARGET bench-programs)
  add_dependencies(bench-programs stock_host)
endif()
