#pragma once

#include <cstdint>
#include <cstring>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "translator/abi/site_layout.h"
#include "translator/format/call_plan.h"
#include "translator/format/record_stream.h"
#include "translator/format/text_buffer.h"

namespace clprintf2vk {

/// One format of one site, prepared once to turn many records into text.
class CompiledFormat {
 public:
  /// `site` and `layout` must outlive the result.
  CompiledFormat(std::string_view format, const PrintSite& site, const SiteLayout& layout);

  /// Appends the text of the whole, checked record whose fixed part starts at `fixed`.
  void Write(const uint32_t* fixed, TextBuffer& out) const;

  /// Does the same more quickly for some of the first records, and returns how many. It stops at a
  /// site with no format, or whose text has no small bound. `formats` are by site.
  static size_t WriteMany(std::span<const Record> records,
                          std::span<const CompiledFormat* const> formats, size_t leading_words,
                          TextBuffer& out);

  /// A guess at the length of one call's text.
  size_t typical_bytes() const { return typical_bytes_; }

 private:
  /// Text that is copied in whole chunks, each with one load and one store.
  class Literal {
   public:
    explicit Literal(std::string text);
    size_t size() const { return size_; }
    char* Write(char* out) const {
      const size_t size = size_;
      const char* text = padded_.data();
      for (size_t done = 0; done < size; done += kChunkBytes)
        std::memcpy(out + done, text + done, kChunkBytes);
      return out + size;
    }

   private:
    static constexpr size_t kChunkBytes = 16;
    static_assert(kChunkBytes <= TextBuffer::kSlack);

    size_t size_;
    std::string padded_;
  };

  struct Step {
    enum class Path { kBareInt32, kBareUint32, kScalar, kKnownString, kGeneral };
    Path path = Path::kGeneral;
    SiteLayout::Operand place;
    Literal text;
    std::vector<Literal> strings{};  ///< Each known string, spelled already.
    PlannedValue value;
  };

  /// What WriteMany has still to write, and where its room ends.
  struct Pending {
    const Record* next;
    const Record* last;
    size_t leading_words;
    const char* limit;
  };

  CompiledFormat(CallPlan plan, const PrintSite& site, const SiteLayout& layout);
  /// Returns the most bytes that the value takes, unless the path is the general one.
  size_t ChoosePath(Step& step) const;
  /// Needs room for the value, and a path other than the general one.
  static char* WriteBounded(const Step& step, const uint32_t* fixed, char* end);
  /// Writes the first call, and the next ones while they are this format's and there is room. With
  /// the count of steps known, the compiler keeps the steps in registers.
  template <size_t kSteps>
  char* WriteRun(Pending& pending, char* end) const;
  void WriteGeneral(const Step& step, const uint32_t* fixed, TextBuffer& out) const;
  void WriteString(const Step& step, const Spelling& spelling, const uint32_t* fixed,
                   TextBuffer& out) const;
  int64_t ReadCount(uint32_t operand, const uint32_t* fixed) const;

  const PrintSite* site_;
  const SiteLayout* layout_;
  std::vector<Step> steps_;
  /// The layer and debuggers show each GLSL call on a line of its own, so most end with no newline.
  bool may_need_newline_;
  Literal tail_;
  Literal separator_;
  size_t typical_bytes_ = 0;
  size_t room_ = 0;          ///< For all of a call but the values on the general path.
  size_t bound_ = SIZE_MAX;  ///< The same, if that is all.
};

/// Formats records that carry their own format, remembering recent ones. For one thread.
class CopiedFormats {
 public:
  void Write(const PrintSite& site, const SiteLayout& layout, const uint32_t* fixed,
             TextBuffer& out);

 private:
  std::map<const PrintSite*, std::map<std::string, CompiledFormat, std::less<>>> compiled_;
  size_t remembered_bytes_ = 0;
};

}  // namespace clprintf2vk
