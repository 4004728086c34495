// The module reader and the whole pipeline. Seed it with tests/corpus/modules.

#include "tests/fuzz/module_mutator.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace clprintf2vk;
  try {
    const spirv::Words words = LoadWords(std::as_bytes(std::span(data, size)));
    // The header's generator word means nothing to the reader, so it picks the options.
    const uint32_t choice = words.size() > 2 ? words[2] : 0;
    const TranslateOptions options{.check_bounds = (choice & 1) != 0,
                                   .narrow_types = (choice & 2) != 0};
    if (test::LowerStrictly(words, options) || size < 4096) Translate(words, options);
    return 0;
  } catch (const Error&) {
    return 0;
  }
}
