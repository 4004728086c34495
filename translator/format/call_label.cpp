#include "translator/format/call_label.h"

#include <fmt/core.h>

#include "translator/format/digits.h"
#include "translator/format/escape.h"

namespace clprintf2vk {
namespace {

void WriteWorkItem(const WorkItem& work_item, TextBuffer& out) {
  char* end = out.Reserve(work_item.size() * sizeof "18446744073709551615");
  for (const uint64_t id : work_item) {
    if (id < 10) {
      *end++ = static_cast<char>('0' + id);
    } else {
      end = WriteDecimal(end, id);
    }
    *end++ = ',';
  }
  out.Commit(end - 1);
}

std::string JsonEscaped(std::string_view text) {
  TextBuffer escaped;
  AppendJsonEscaped(text, escaped);
  return std::string(escaped.view());
}

}  // namespace

CallLabel::CallLabel(const PrintSite& site)
    : json_members_(fmt::format(R"("kernel":"{}",)", JsonEscaped(site.kernel))) {
  const auto& [file, line] = site.location;
  if (!file.empty()) {
    location_ = fmt::format("{}:{}", file, line);
    json_members_ += fmt::format(R"("file":"{}","line":{},)", JsonEscaped(file), line);
  }
  json_members_ += R"("text":")";
}

void CallLabel::WriteTag(const std::optional<WorkItem>& work_item, TextBuffer& out) const {
  out.Append("[");
  if (work_item) WriteWorkItem(*work_item, out);
  if (work_item && !location_.empty()) out.Append(" ");
  out.Append(location_);
  out.Append("] ");
}

void CallLabel::WriteJson(const std::optional<WorkItem>& work_item, std::string_view text,
                          TextBuffer& out) const {
  out.Append("{");
  if (work_item) {
    out.Append(R"("work_item":[)");
    WriteWorkItem(*work_item, out);
    out.Append("],");
  }
  out.Append(json_members_);
  if (!AppendJsonEscaped(text, out)) {
    out.Append(R"(","hex":")");
    char* end = out.Reserve(2 * text.size());
    for (const char c : text) end = WriteHexByte(end, static_cast<uint8_t>(c));
    out.Commit(end);
  }
  out.Append("\"}\n");
}

}  // namespace clprintf2vk
