#pragma once

#include <cstring>

#include "tests/translator/mutation.h"

// Makes libFuzzer change whole instructions. A fuzzer includes it once.

extern "C" size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t max_size);

// NOLINTNEXTLINE(misc-definitions-in-headers)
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
