clprintf2vk_add_tests(cuda_tests LABEL e2e LIBRARIES test_sandbox)
