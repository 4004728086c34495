// Reads the input as a reflection file and as a translated module. What reads must round-trip.

#include <cstdlib>

#include "clprintf2vk/translate.h"
#include "translator/abi/json.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace clprintf2vk;
  std::optional<Reflection> reflection;
  try {
    reflection = size > 0 && data[0] == '{'
                     ? FromJson({reinterpret_cast<const char*>(data), size})
                     : ReadReflection(LoadWords(std::as_bytes(std::span(data, size))));
  } catch (const Error&) {
    return 0;
  }
  if (!reflection) return 0;
  const Reflection again = FromJson(metadata::ToCompactJson(*reflection));
  if (ToJson(again) != ToJson(*reflection)) std::abort();
  return 0;
}
