#pragma once

#include <cstdint>
#include <string_view>

// The one record layout that both transports carry, and the instructions that mark where a
// translated module makes a record. A record is a run of 32-bit words:
//
//   header     RecordHeader of the site, an index into Reflection::sites
//   work-item  x, y and z from the start of the range, if the transport was asked for them
//   fixed      a length word if the format is copied, then each operand as PrintOperand says;
//              the low word of a pair comes first
//   text       each copied string in that same order, padded to a multiple of kTextUnitBytes

namespace clprintf2vk {

inline constexpr uint32_t kRecordTag = 0xC5000000;
inline constexpr uint32_t kRecordSiteMask = 0x00FFFFFF;

constexpr uint32_t RecordHeader(uint32_t site) { return kRecordTag | site; }
/// Above kRecordSiteMask if the word is not a header.
constexpr uint32_t SiteOfHeader(uint32_t header) { return header ^ kRecordTag; }

/// A checked kernel's report, made once by a work-item after its first bad access. The fixed
/// words are an index into Kernel::checked_accesses and the pointer (see clprintf2vk/pointer.h).
inline constexpr uint32_t kFaultSite = kRecordSiteMask;
inline constexpr uint32_t kFaultWords = 3;
/// A fault at a CheckedPlace goes on with FaultRecord::second_place and second_item. A kernel that
/// has such places sends zeros there with its other faults.
inline constexpr uint32_t kLongFaultWords = kFaultWords + 3;

/// A length word is a byte count of at most kMaxCopiedBytes, with kStringWasCut set if more
/// followed, or else kNullString.
inline constexpr uint32_t kMaxCopiedBytes = 8192;
inline constexpr uint32_t kStringWasCut = 0x80000000;
inline constexpr uint32_t kNullString = 0xFFFFFFFF;
inline constexpr uint32_t kTextUnitBytes = 8;

/// The length word of a string that goes on after all that may be copied.
inline constexpr uint32_t kCutLength = kMaxCopiedBytes | kStringWasCut;

constexpr bool WasCut(uint32_t length_word) {
  return length_word != kNullString && (length_word & kStringWasCut) != 0;
}

/// The bytes that a length word announces.
constexpr uint32_t CopiedBytes(uint32_t length_word) {
  return length_word == kNullString ? 0 : length_word & ~kStringWasCut;
}

/// The words that those bytes take in a record.
constexpr uint32_t CopiedWords(uint32_t length_word) {
  return (CopiedBytes(length_word) + kTextUnitBytes - 1) / kTextUnitBytes * (kTextUnitBytes / 4);
}

/// The most that a call's operands may take in a record's fixed part, and the most strings that
/// it may copy.
inline constexpr uint32_t kMaxFixedWords = 8192;
inline constexpr uint32_t kMaxCopiedStrings = 64;

inline constexpr const char* kMarkerSet = "NonSemantic.clprintf2vk";

/// All that shows a record to a stock layer is a DebugPrintf, or a call to a function whose name
/// starts with this. That is how a transport finds it and takes it out.
inline constexpr std::string_view kReadableFunctionPrefix = "clprintf2vk_readable";

/// The instructions of kMarkerSet. Operands are 32-bit unsigned values unless noted. Read and write
/// them through spirv/marker.h, or ir/marker.h in the IR.
enum class Marker : uint32_t {
  /// x, y, z. Runs once, before any record, in a translated kernel. A Shader module has none:
  /// its work-item is GlobalInvocationId.
  kWorkItem = 1,
  /// Site (a constant), words of text, status, then the fixed words. Status is a Private variable
  /// that is set to 0xFFFFFFFF if the record is lost, or the constant 0 if nobody reads it.
  kRecord = 2,
  /// Two words: the next kTextUnitBytes of the text of this invocation's latest record.
  kText = 3,
  /// Site (a constant), the fixed words again, then kPreviewWords from the start of each copied
  /// string. It follows the text of a record whose format is known, and is for the readable prints
  /// alone: a transport drops it.
  kPreview = 4,
  /// Two Private variables, which are set to the low and the high word of
  /// ShadowHeader::groups_address. Only a checked shader has it, for it has no launch fields.
  kShadow = 5,
};

inline constexpr uint32_t kPreviewBytes = 48;
inline constexpr uint32_t kPreviewWords = kPreviewBytes / 4;

}  // namespace clprintf2vk
