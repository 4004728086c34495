#pragma once

#include <span>

#include "translator/abi/record.h"
#include "translator/ir/builder.h"

// The one reader and writer of Op::kMarker's operands. abi/record.h says what they mean.

namespace clprintf2vk::ir {

inline Marker MarkerOf(const Inst* marker) { return static_cast<Marker>(marker->immediate); }

/// Returns the record's status.
inline Value EmitRecordMarker(Builder& b, uint32_t site, Value text_words,
                              std::span<const Value> fixed) {
  Values operands{b.U32(site), text_words};
  for (Value word : fixed) operands.push_back(word);
  return b.Emit(
      {.op = Op::kMarker, .bits = 32, .immediate = static_cast<uint32_t>(Marker::kRecord)},
      operands);
}

/// For the other markers, whose operands are the same as in SPIR-V.
inline void EmitMarker(Builder& b, Marker kind, std::span<const Value> words) {
  b.Emit({.op = Op::kMarker, .immediate = static_cast<uint32_t>(kind)}, words);
}

struct RecordMarker {
  uint32_t site = 0;
  Value text_words = nullptr;
  std::span<const Value> fixed;
};

inline RecordMarker ReadRecordMarker(const Inst* marker) {
  return {static_cast<uint32_t>(marker->operands[0]->immediate), marker->operands[1],
          marker->operands.subspan(2)};
}

}  // namespace clprintf2vk::ir
