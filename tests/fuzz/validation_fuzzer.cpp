// Validation in pieces must accept nothing that SPIRV-Tools refuses whole. Seed it with translated
// modules and shaders.

#include "tests/fuzz/module_mutator.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace clprintf2vk;
  try {
    const spirv::Words words = LoadWords(std::as_bytes(std::span(data, size)));
    // The header's generator word means nothing to the validator, so it picks the size.
    test::PassesInPieces(words, 1 + (words.size() > 2 ? words[2] % 500 : 0));
    return 0;
  } catch (const Error&) {
    return 0;
  }
}
