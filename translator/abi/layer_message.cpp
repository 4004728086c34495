#include "translator/abi/layer_message.h"

#include <charconv>

namespace clprintf2vk::transport {
namespace {

std::string_view Tag(OperandWidth width) {
  return width == OperandWidth::kOneWord ? "clprintf2vk/32:" : "clprintf2vk/64:";
}

}  // namespace

std::string MessageFormat(size_t operands, OperandWidth width) {
  std::string format(Tag(width));
  for (size_t i = 0; i < operands; ++i) {
    format += width == OperandWidth::kOneWord ? "%x" : "%lx";
    format += i + 1 < operands ? ',' : ';';
  }
  return format;
}

std::optional<std::span<const uint32_t>> ParseMessage(
    std::string_view text, OperandWidth width, std::span<uint32_t, kMaxMessageWords> storage) {
  const size_t tag = text.find(Tag(width));
  if (tag == std::string_view::npos) return std::nullopt;
  const char* next = text.data() + tag + Tag(width).size();
  const char* const end = text.data() + text.size();
  for (size_t count = 0; count + static_cast<size_t>(width) <= storage.size();) {
    uint64_t value = 0;
    const auto [stop, error] = std::from_chars(next, end, value, 16);
    if (error != std::errc() || stop == end) break;
    storage[count++] = static_cast<uint32_t>(value);
    if (width == OperandWidth::kTwoWords) storage[count++] = static_cast<uint32_t>(value >> 32);
    if (*stop == ';') return storage.first(count);
    if (*stop != ',') break;
    next = stop + 1;
  }
  return std::nullopt;
}

}  // namespace clprintf2vk::transport
