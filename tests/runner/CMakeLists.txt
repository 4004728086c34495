clprintf2vk_add_tests(runner_tests LABEL e2e LIBRARIES clprintf2vk_test_support)
add_dependencies(runner_tests vk-run example-run-kernel example-own-device)
