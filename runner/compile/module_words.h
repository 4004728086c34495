#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <span>
#include <spirv/unified1/spirv.hpp11>
#include <string_view>
#include <vector>

// Reads and writes the instructions of a module that a compiler has just made.

namespace clprintf2vk {

using Words = std::span<const uint32_t>;

inline constexpr size_t kHeaderWords = 5;
inline constexpr size_t kBoundWord = 3;
inline constexpr size_t kMostWords = 0xFFFF;

inline spv::Op OpOf(Words instruction) {
  return static_cast<spv::Op>(instruction[0] & spv::OpCodeMask);
}

/// The instruction that `rest` starts with. A malformed one is left for the translator to name.
inline Words First(Words rest) {
  return rest.first(std::clamp<size_t>(rest[0] >> spv::WordCountShift, 1, rest.size()));
}

inline void Append(std::vector<uint32_t>& words, spv::Op op,
                   const std::vector<uint32_t>& operands) {
  words.push_back((operands.size() + 1) << spv::WordCountShift | static_cast<uint32_t>(op));
  words.insert(words.end(), operands.begin(), operands.end());
}

/// An instruction of an id and a string, such as OpName. One that is too long is left out.
inline void AppendText(std::vector<uint32_t>& words, spv::Op op, uint32_t id,
                       std::string_view text) {
  std::vector<uint32_t> operands(2 + text.size() / sizeof(uint32_t));
  if (operands.size() >= kMostWords) return;
  operands[0] = id;
  std::memcpy(&operands[1], text.data(), text.size());
  Append(words, op, operands);
}

}  // namespace clprintf2vk
