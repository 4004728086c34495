// Reads the input as an --arg for each kind of parameter. After a zero byte come the bytes of any
// file that it names.

#include <algorithm>
#include <cstdlib>

#include "tools/arguments/parse_argument.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace clprintf2vk;
  using enum ScalarKind;
  static const Parameter kParameters[] = {
      {.kind = Parameter::Kind::kBuffer},
      {.kind = Parameter::Kind::kBuffer,
       .pointee =
           StructLayout{8, {{"a", "", 0, {{kInteger, 8, 0}}}, {"", "", 4, {{kFloat, 32, 4}}}}}},
      {.kind = Parameter::Kind::kLocal},
      {.kind = Parameter::Kind::kImage, .image = ImageType{}},
      {.kind = Parameter::Kind::kSampler},
      {.size = 8, .fields = {{kInteger, 64, 0}}},
      {.size = 4, .fields = {{kFloat, 32, 0}}},
      {.size = 15,
       .fields = {{kPointer, 64, 0}, {kFloat, 16, 8}, {kBool, 1, 10}, {kInteger, 24, 12}}},
  };
  const std::string_view input(reinterpret_cast<const char*>(data), size);
  const std::string_view text = input.substr(0, input.find('\0'));
  const std::string_view file = input.substr(std::min(text.size() + 1, size));
  const ArgumentContext context{[&](const std::string&) { return std::string(file); },
                                [](std::string_view) {}, /*max_buffer_bytes=*/1 << 16};
  for (const Parameter& parameter : kParameters) {
    try {
      const ParsedArgument parsed = ParseArgument(text, parameter, context);
      for (const Array& buffer : parsed.buffers) {
        if (buffer.size() == 0) std::abort();
      }
    } catch (const Error&) {
      continue;
    }
  }
  return 0;
}
