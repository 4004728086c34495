// The module reader and the whole pipeline. Seed it with tests/corpus/modules.

#include <cstring>

#include "tests/translator/mutation.h"

extern "C" size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t max_size);

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t max_size,
                                          unsigned seed) {
  std::minstd_rand random(seed);
  try {
    clprintf2vk::spirv::Words words = clprintf2vk::LoadWords(std::as_bytes(std::span(data, size)));
    clprintf2vk::test::MutateModule(words, random);
    if (random() % 8 != 0 && 4 * words.size() <= max_size) {
      std::memcpy(data, words.data(), 4 * words.size());
      return 4 * words.size();
    }
  } catch (const clprintf2vk::Error&) {
    return LLVMFuzzerMutate(data, size, max_size);
  }
  return LLVMFuzzerMutate(data, size, size);
}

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
