// Rewrites any words as a Shader module in place. Seed it with compiled GLSL that prints.

#include <cstring>

#include "translator/readable/add_readable_prints.h"
#include "translator/shader/mark_shader_prints.h"
#include "translator/transport/keep_entry_point.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace clprintf2vk;
  if (size < sizeof(uint32_t)) return 0;
  spirv::Words words(size / sizeof(uint32_t));
  std::memcpy(words.data(), data, words.size() * sizeof(uint32_t));
  try {
    spirv::Editor module(words);
    if (!CanMarkInPlace(module)) return 0;
    Translation result;
    MarkShaderPrints(module, {.spec_values = {{0, 3}}}, result);
    AddReadablePrints(module, result.reflection.sites);
    KeepEntryPoint(module.Assemble(), result.reflection.kernels[0]);
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch)
    // A refusal is a right answer.
  }
  return 0;
}
