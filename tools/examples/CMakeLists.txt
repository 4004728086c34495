add_executable(example-run-kernel run_kernel.cpp)
target_link_libraries(example-run-kernel PRIVATE clprintf2vk::runner)

add_executable(example-many-launches many_launches.cpp)
target_link_libraries(example-many-launches PRIVATE clprintf2vk::runner)

add_executable(example-own-device own_device.cpp)
target_link_libraries(example-own-device PRIVATE clprintf2vk::translator Vulkan::Vulkan)

foreach(example example-run-kernel example-many-launches example-own-device)
  clprintf2vk_configure_target(${example})
endforeach()
