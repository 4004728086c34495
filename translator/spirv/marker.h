#pragma once

#include <array>
#include <optional>
#include <span>

#include "translator/abi/record.h"
#include "translator/spirv/module_index.h"

// The one reader and writer of the markers that abi/record.h describes.

namespace clprintf2vk::spirv {

/// The operands of a Marker::kRecord.
struct RecordMarker {
  uint32_t site = 0;
  Id text_words = 0;  ///< 0 if the record never has text.
  Id status = 0;      ///< 0 if nobody reads it.
  std::span<const Id> fixed;
};

/// The operands of a Marker::kPreview.
struct PreviewMarker {
  uint32_t site = 0;
  std::span<const Id> words;
};

/// Each appends one marker to a function's `body`, and imports kMarkerSet if the module lacks it.
void AppendRecordMarker(Editor& module, Words& body, const RecordMarker& record);
void AppendWorkItemMarker(Editor& module, Words& body, std::array<Id, 3> work_item);
void AppendTextMarker(Editor& module, Words& body, std::array<Id, 2> text);
void AppendPreviewMarker(Editor& module, Words& body, std::span<const Id> site_and_words);
void AppendShadowMarker(Editor& module, Words& body, std::array<Id, 2> variables);

/// Whether output from before this instruction may have to stay apart from output after it.
bool SeparatesRecords(const Instruction& instruction);

class MarkerReader {
 public:
  /// Keeps a reference to `module`.
  explicit MarkerReader(const ModuleIndex& module);

  /// The id of kMarkerSet, or 0 if the module has no marker.
  Id set() const { return set_; }
  /// No value for an instruction that is not a marker. Throws Error for an unknown marker.
  std::optional<Marker> KindOf(const Instruction& instruction) const;

  /// The result points into `marker`. Throws Error if the site is not a constant.
  RecordMarker ReadRecord(const Instruction& marker) const;
  PreviewMarker ReadPreview(const Instruction& marker) const;
  static std::array<Id, 3> ReadWorkItem(const Instruction& marker);
  /// The operands of a Marker::kText or a Marker::kShadow.
  static std::array<Id, 2> ReadPair(const Instruction& marker);

 private:
  uint32_t SiteOf(const Instruction& marker) const;

  const ModuleIndex& module_;
  Id set_ = 0;
};

}  // namespace clprintf2vk::spirv
