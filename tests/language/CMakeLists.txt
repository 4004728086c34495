clprintf2vk_add_tests(language_tests LABEL e2e SOURCES expect.cpp
  LIBRARIES clprintf2vk_test_support)
