// Decodes any words as records, as if a wild kernel had written them.

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "clprintf2vk/decoder.h"

namespace clprintf2vk {
namespace {

std::vector<PrintSite> MakeSites() {
  using enum PrintOperand::Kind;
  const PrintOperand known{.kind = kKnownString, .strings = {"one", "\xc3", std::nullopt}};
  return {
      {.format = ""},
      {.format = "%d %u %f %g %a\n",
       .operands = {{kInteger}, {kInteger, 64}, {kFloat}, {kFloat, 64}, {kFloat, 16}}},
      {.format = "%*.*e %v3hhx %c %p",
       .operands =
           {{kInteger, 8}, {kInteger}, {kFloat, 64}, {kInteger, 8, 3}, {kInteger}, {kPointer}}},
      {.format = "%s %-9.*s %s", .operands = {known, {kInteger}, {kCopiedString}, {kCopiedString}}},
      {.operands = {{kInteger}, {kPointerOrString}, {kFloat, 32, 2}, known}},
      {.dialect = PrintSite::Dialect::kGlsl, .operands = {{kInteger, 64}}, .location = {"a\"b", 1}},
  };
}

void Fuzz(uint8_t flags, std::span<const uint32_t> words) {
  static const std::vector<PrintSite> sites = MakeSites();
  static const RecordDecoder decoders[] = {{sites, false}, {sites, true}};
  const RecordDecoder& decoder = decoders[flags & 1];
  const DecodeOptions options{.sort = (flags & 2) != 0,
                              .style = static_cast<TextStyle>((flags >> 2) % 3)};
  std::string text;
  const DecodeSummary summary =
      decoder.WriteText(words, options, [&](std::string_view block) { text += block; });
  std::string messages;
  decoder.ForEachMessage(words, options, [&](const Message& message) { messages += message.text; });

  if (summary.record_words + summary.damaged_words > words.size()) std::abort();
  if (options.style == TextStyle::kPlain && text != messages) std::abort();
  const auto lines = static_cast<uint64_t>(std::ranges::count(text, '\n'));
  if (options.style == TextStyle::kJson && lines != summary.calls) std::abort();
}

}  // namespace
}  // namespace clprintf2vk

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  if (size <= sizeof(uint32_t)) return 0;
  std::vector<uint32_t> words((size - 1) / sizeof(uint32_t));
  std::memcpy(words.data(), data + 1, words.size() * sizeof(uint32_t));
  clprintf2vk::Fuzz(data[0], words);
  return 0;
}
