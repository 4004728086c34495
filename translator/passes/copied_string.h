#pragma once

#include "translator/ir/builder.h"

namespace clprintf2vk {

/// The code that copies into a record a string that the translator cannot know.
class CopiedString {
 public:
  /// Measures the string now, reading no more than the 32-bit `max_bytes` if that is not null.
  CopiedString(ir::Builder& builder, ir::Value pointer, ir::Space space, ir::Value max_bytes);

  /// For the record's fixed part.
  ir::Value length_word() const { return length_word_; }
  /// How many words EmitText adds.
  ir::Value TextWords() const;
  /// Returns the first kPreviewWords of the text. Bytes past its end mean nothing.
  ir::Values EmitText() const;

  /// How a format uses its operands.
  struct StringOperands {
    ir::Value mask = nullptr;  ///< Bit n of the 64 says that operand n is a `%s`.
    ir::Values max_bytes;      ///< By operand: its precision, or all ones. Null unless a pointer.
  };
  /// Reads the string as a format. `operands` has a null for each pointer, and for anything else
  /// the 32-bit value that a `*` would take.
  StringOperands FindStringOperands(std::span<const ir::Value> operands) const;

 private:
  ir::Value ByteAt(ir::Value index) const;

  ir::Builder& b_;
  ir::Value pointer_;
  ir::Space space_;
  ir::Value length_;
  ir::Value length_word_;
};

}  // namespace clprintf2vk
