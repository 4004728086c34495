clprintf2vk_add_tests(corpus_tests LABEL e2e
                      LIBRARIES test_sandbox nlohmann_json::nlohmann_json ${CLPRINTF2VK_SPIRV_TOOLS})
