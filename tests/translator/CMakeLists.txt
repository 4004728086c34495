clprintf2vk_add_tests(translator_tests LABEL unit SOURCES pass_fixture.cpp interpreter.cpp
                      LIBRARIES clprintf2vk_translator clprintf2vk_compile)
target_compile_definitions(translator_tests
                           PRIVATE CORPUS_FOLDER="${PROJECT_SOURCE_DIR}/tests/corpus/modules")
