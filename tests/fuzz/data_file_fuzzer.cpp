// The first byte picks a format and an element type. What reads must also save and read back.

#include <cstdlib>

#include "clprintf2vk/error.h"
#include "tools/arguments/data_file.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace clprintf2vk;
  if (size == 0) return 0;
  constexpr const char* kTypes[] = {"", "i8", "u16", "i32", "u64", "f16", "f32", "f64"};
  const std::string path = (data[0] & 8) != 0 ? "a.npy" : "a.csv";
  const WarningCallback ignore = [](std::string_view) {};
  Array array;
  try {
    array = ParseDataFile(path, std::string(data + 1, data + size),
                          NumberType::Named(kTypes[data[0] & 7]), ignore);
  } catch (const Error&) {
    return 0;
  }
  if (ParseDataFile("b.npy", FormatDataFile("b.npy", array), {}, ignore).bytes != array.bytes) {
    std::abort();
  }
  // Text drops a NaN's payload, so the texts are compared and not the bits.
  const std::string text = FormatDataFile("b.csv", array);
  Array again = ParseDataFile("b.csv", text, array.type, ignore);
  again.shape = array.shape;
  if (FormatDataFile("b.csv", again) != text) std::abort();
  return 0;
}
