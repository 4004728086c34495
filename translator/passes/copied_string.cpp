#include "translator/passes/copied_string.h"

#include <array>
#include <string_view>

#include "translator/ir/marker.h"

namespace clprintf2vk {
namespace {

using ir::Value;
using ir::Values;

/// Fewer iterations stretch the 65,535 that Mesa 22.3 allows; more bytes slow its compiler.
constexpr int kBytesPerIteration = 4;

/// Bit n stands for the character '@' + n.
constexpr uint64_t LetterSet(std::string_view letters) {
  uint64_t set = 0;
  for (const char letter : letters) set |= uint64_t{1} << (letter - '@');
  return set;
}

}  // namespace

CopiedString::CopiedString(ir::Builder& builder, Value pointer, ir::Space space, Value max_bytes)
    : b_(builder), pointer_(pointer), space_(space) {
  // One byte past the most that is copied tells whether the string was cut.
  Value limit = b_.U32(kMaxCopiedBytes + 1);
  if (max_bytes != nullptr) limit = b_.Min(false, max_bytes, limit);
  const auto measure = [&] {
    return b_.DoWhile({b_.U32(0)}, [&](Values& length) {
      Value goes_on = nullptr;
      for (int i = 0; i < kBytesPerIteration; ++i) {
        Value byte = ByteAt(b_.Min(false, length[0], b_.Sub(limit, 1)));
        goes_on = b_.And(b_.Ne(byte, 0), b_.ULt(length[0], limit));
        length[0] = b_.Add(length[0], b_.Resize(goes_on, 32));
      }
      return goes_on;
    })[0];
  };
  Value is_null = b_.Eq(pointer, 0);
  Value found = b_.IfElse(b_.Or(is_null, b_.Eq(limit, 0)), [&] { return b_.U32(0); }, measure);
  length_ = b_.Min(false, found, b_.U32(kMaxCopiedBytes));
  length_word_ = b_.Select(b_.Eq(found, length_), length_, b_.U32(kCutLength));
  length_word_ = b_.Select(is_null, b_.U32(kNullString), length_word_);
}

Value CopiedString::ByteAt(Value index) const {
  return b_.Load(b_.PtrAdd(pointer_, b_.Resize(index, 64)), 8, {space_});
}

Value CopiedString::TextWords() const {
  return b_.LShr(b_.And(b_.Add(length_, kTextUnitBytes - 1), ~(kTextUnitBytes - 1)), 2);
}

Values CopiedString::EmitText() const {
  constexpr uint32_t kUnitWords = kTextUnitBytes / 4;
  // The state is the preview, and then the position.
  const auto copy_unit = [&](Values& state) {
    Value start = state.back();
    Value words[kUnitWords] = {};
    for (uint32_t i = 0; i < kTextUnitBytes; ++i) {
      // The padding repeats the last byte, so nothing is read past the end.
      Value byte = ByteAt(b_.Min(false, b_.Add(start, i), b_.Sub(length_, 1)));
      words[i / 4] = b_.Concat(words[i / 4], byte);
    }
    ir::EmitMarker(b_, Marker::kText, words);
    for (uint32_t i = 0; i < kPreviewWords; ++i) {
      Value is_here = b_.Eq(start, i / kUnitWords * kTextUnitBytes);
      state[i] = b_.Select(is_here, words[i % kUnitWords], state[i]);
    }
    state.back() = b_.Add(start, kTextUnitBytes);
    return b_.ULt(state.back(), length_);
  };
  Value zero = b_.U32(0);
  Value has_text = b_.Ne(length_, 0);
  Values preview(kPreviewWords + 1, zero);
  b_.IfElse(
      has_text,
      [&] {
        preview = b_.DoWhile(preview, copy_unit);
        return nullptr;
      },
      [] { return nullptr; });
  preview.pop_back();
  if (has_text->is_constant()) return preview;
  for (Value& word : preview) word = b_.Phi(32, std::array{word, zero});
  return preview;
}

CopiedString::StringOperands CopiedString::FindStringOperands(
    std::span<const Value> operands) const {
  enum State { kIndex, kInConversion, kOperand, kPrecision, kStrings, kFirstMaxBytes };
  Value no_precision = b_.U32(~uint32_t{0});
  Values start{b_.U32(0), b_.Bool(false), b_.U32(0), no_precision, b_.U64(0)};
  Values star_values;
  for (Value operand : operands) {
    if (operand == nullptr) start.push_back(no_precision);
    star_values.push_back(operand != nullptr ? operand : no_precision);
  }
  const Values end = b_.DoWhile(start, [&](Values& state) {
    // The first lap runs even if the format is empty.
    Value c = b_.IfElse(
        b_.ULt(state[kIndex], length_), [&] { return b_.Resize(ByteAt(state[kIndex]), 32); },
        [&] { return b_.U32(0); });
    Value inside = state[kInConversion];
    Value operand = state[kOperand];
    Value precision = state[kPrecision];
    Value in_set = b_.Extract(
        b_.LShr(b_.U64(LetterSet("diouxXfFeEgGaAcspn")), b_.Resize(b_.And(c, 63), 64)), 0, 1);
    Value is_letter = b_.And(in_set, b_.Eq(b_.LShr(c, 6), 1));
    Value is_percent = b_.Eq(c, int{'%'});
    Value is_star = b_.Eq(c, int{'*'});
    Value is_string = b_.And(b_.And(inside, b_.Eq(c, int{'s'})), b_.ULt(operand, 64));
    state[kStrings] = b_.Or(state[kStrings],
                            b_.Shl(b_.Resize(is_string, 64), b_.Resize(b_.And(operand, 63), 64)));
    size_t next = kFirstMaxBytes;
    for (size_t i = 0; i < operands.size(); ++i) {
      if (operands[i] != nullptr) continue;
      state[next] = b_.Select(b_.And(is_string, b_.Eq(operand, i)), precision, state[next]);
      ++next;
    }
    Value digit = b_.Sub(c, int{'0'});
    Value longer = b_.Add(b_.Mul(b_.Min(false, precision, b_.U32(kMaxCopiedBytes)), 10), digit);
    Value given = b_.Select(is_star, b_.Pick(operand, star_values),
                            b_.Select(b_.ULt(digit, 10), longer, precision));
    given = b_.Select(b_.Eq(precision, no_precision), no_precision, given);
    given = b_.Select(b_.Eq(c, int{'.'}), b_.U32(0), given);
    state[kPrecision] = b_.Select(inside, given, no_precision);
    state[kOperand] = b_.Add(operand, b_.Resize(b_.And(inside, b_.Or(is_letter, is_star)), 32));
    state[kInConversion] = b_.Select(inside, b_.Not(b_.Or(is_letter, is_percent)), is_percent);
    state[kIndex] = b_.Add(state[kIndex], 1);
    return b_.ULt(state[kIndex], length_);
  });
  StringOperands result{end[kStrings]};
  size_t next = kFirstMaxBytes;
  for (Value operand : operands)
    result.max_bytes.push_back(operand == nullptr ? end[next++] : nullptr);
  return result;
}

}  // namespace clprintf2vk
