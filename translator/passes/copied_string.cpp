#include "translator/passes/copied_string.h"

#include <array>
#include "translator/ir/marker.h"

namespace clprintf2vk {
namespace {

using ir::Value;
using ir::Values;

/// Fewer iterations go further where a driver limits them, and more bytes take longer to compile.
constexpr int kBytesPerIteration = 4;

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

Values CopiedString::ScanAsFormat(const FormatScan& scan) const {
  Values start = scan.Start();
  start.push_back(b_.U32(0));
  Values end = b_.DoWhile(start, [&](Values& state) {
    Value index = state.back();
    // The loop runs once even if the format is empty.
    const auto load = [&] { return b_.Resize(ByteAt(index), 32); };
    scan.Read(state, b_.IfElse(b_.ULt(index, length_), load, [&] { return b_.U32(0); }));
    state.back() = b_.Add(index, 1);
    return b_.ULt(state.back(), length_);
  });
  end.pop_back();
  const std::span<const Value> limits = FormatScan::Limits(end);
  return {limits.begin(), limits.end()};
}

}  // namespace clprintf2vk
