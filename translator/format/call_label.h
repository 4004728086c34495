#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "clprintf2vk/message.h"
#include "translator/format/text_buffer.h"

namespace clprintf2vk {

/// Says who made a site's calls, in the tagged and JSON styles.
class CallLabel {
 public:
  explicit CallLabel(const PrintSite& site);

  /// Appends "[x,y,z file:line] ", without the parts that are unknown.
  void WriteTag(const std::optional<WorkItem>& work_item, TextBuffer& out) const;

  /// Appends one line with a JSON object. Text that is not UTF-8 is given in hexadecimal as well.
  void WriteJson(const std::optional<WorkItem>& work_item, std::string_view text,
                 TextBuffer& out) const;

 private:
  std::string location_;
  std::string json_members_;
};

}  // namespace clprintf2vk
