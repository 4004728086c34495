#pragma once

#include "translator/ir/builder.h"
#include "translator/passes/format_scan.h"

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

  /// Reads the string as a format, and returns FormatScan::Limits.
  ir::Values ScanAsFormat(const FormatScan& scan) const;

 private:
  ir::Value ByteAt(ir::Value index) const;

  ir::Builder& b_;
  ir::Value pointer_;
  ir::Space space_;
  ir::Value length_;
  ir::Value length_word_;
};

}  // namespace clprintf2vk
