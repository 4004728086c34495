# Each test is one function of check_package.sh. Fetching builds the whole project again, so it
# runs only under `ctest -C Slow`.
set(check ${CMAKE_CURRENT_SOURCE_DIR}/check_package.sh ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR})
add_test(NAME Package.InstallsAndServesAConsumer COMMAND ${check} installed)
add_test(NAME Package.TarballAndDebHoldWorkingPrograms COMMAND ${check} archives)
add_test(NAME Package.FetchContentServesAConsumer CONFIGURATIONS Slow COMMAND ${check} fetched)
set_tests_properties(Package.InstallsAndServesAConsumer Package.TarballAndDebHoldWorkingPrograms
                     PROPERTIES LABELS package RESOURCE_LOCK install_manifest)
set_tests_properties(Package.FetchContentServesAConsumer PROPERTIES LABELS fetch)

add_test(NAME Manual.LinksHold COMMAND ${PROJECT_SOURCE_DIR}/tools/check_links.py)
set_tests_properties(Manual.LinksHold PROPERTIES LABELS package)

# Never built here. It only tells clang-tidy and editors how the consumer compiles.
add_executable(package_consumer EXCLUDE_FROM_ALL consumer/consumer.cpp)
target_link_libraries(package_consumer PRIVATE clprintf2vk::runner)
