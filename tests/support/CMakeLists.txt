file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(clprintf2vk_test_support STATIC ${sources})
clprintf2vk_configure_target(clprintf2vk_test_support)
target_link_libraries(clprintf2vk_test_support PUBLIC clprintf2vk_runner clprintf2vk_compile)
