clprintf2vk_add_tests(printf_tests LABEL unit
                      LIBRARIES clprintf2vk_translator nlohmann_json::nlohmann_json)
