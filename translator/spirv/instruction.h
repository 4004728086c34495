#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <spirv/unified1/spirv.hpp11>
#include <string>
#include <string_view>
#include <vector>

namespace clprintf2vk::spirv {

using Id = uint32_t;
using Words = std::vector<uint32_t>;

inline constexpr size_t kHeaderWords = 5;
inline constexpr Id kMaxIdBound = 1 << 22;

/// The word that encodes an enumerator.
template <typename Enum>
constexpr uint32_t Word(Enum value) {
  return static_cast<uint32_t>(value);
}

/// A view of one encoded instruction. Reading past its end throws Error, so that callers need no
/// length checks of their own.
class Instruction {
 public:
  Instruction() = default;
  explicit Instruction(std::span<const uint32_t> words) : words_(words) {}

  explicit operator bool() const { return !words_.empty(); }
  spv::Op op() const { return static_cast<spv::Op>(words_.empty() ? 0 : words_[0] & 0xFFFF); }
  size_t size() const { return words_.size(); }
  std::span<const uint32_t> words() const { return words_; }

  /// Word `index`, where word 0 holds the opcode.
  uint32_t operator[](size_t index) const {
    if (index >= words_.size()) FailTooShort();
    return words_[index];
  }
  /// The words from `index` on, which may be none.
  std::span<const uint32_t> From(size_t index) const {
    if (index > words_.size()) FailTooShort();
    return words_.subspan(index);
  }
  /// The literal string that starts at word `index`. It takes StringWords(result) words.
  std::string_view String(size_t index) const;

  /// The result id and its type, or 0 where the opcode has none or is unknown.
  Id result() const;
  Id type() const;

 private:
  [[noreturn]] void FailTooShort() const;

  std::span<const uint32_t> words_;
};

/// Splits a run of whole instructions. Throws Error if one is empty or cut short.
std::vector<Instruction> SplitInstructions(std::span<const uint32_t> words);

/// Throws Error unless the words start as a module does, with an id bound within the limit.
void CheckHeader(std::span<const uint32_t> module);

/// Checks a module's header and size, and splits the rest.
std::vector<Instruction> SplitModule(std::span<const uint32_t> module);

constexpr size_t StringWords(std::string_view text) { return text.size() / 4 + 1; }
void AppendString(Words& words, std::string_view text);

/// Appends one instruction. Throws Error if it is too long to encode.
void Append(Words& words, spv::Op op, std::span<const uint32_t> operands);
inline void Append(Words& words, spv::Op op, std::initializer_list<uint32_t> operands) {
  Append(words, op, std::span(operands));
}

/// Drops the instructions that match from a run of whole ones.
void EraseIf(Words& words, const auto& matches) {
  Words kept;
  kept.reserve(words.size());
  for (const Instruction& instruction : SplitInstructions(words)) {
    if (matches(instruction)) continue;
    kept.insert(kept.end(), instruction.words().begin(), instruction.words().end());
  }
  words = std::move(kept);
}

/// "OpIAdd", or "opcode 1234" for one that is newer than our headers.
std::string OpName(spv::Op op);
std::optional<spv::Op> OpNamed(std::string_view name);

}  // namespace clprintf2vk::spirv
