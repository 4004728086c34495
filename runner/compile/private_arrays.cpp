#include "runner/compile/private_arrays.h"

#include <set>
#include <string_view>

namespace clprintf2vk {
namespace {

constexpr std::string_view kHeading = "*** IR Dump Before";
constexpr std::string_view kTypeIs = " = type ";
constexpr std::string_view kAlloca = " = alloca ";

std::string_view LineAt(std::string_view text, size_t position) {
  const size_t start = text.rfind('\n', position) + 1;
  return text.substr(start, text.find('\n', position) - start);
}

/// `%struct.Outer = type { %struct.Inner, [3 x i32] }` and `%a = alloca [4 x i32], align 4`
bool HasPrivateArray(std::string_view code) {
  std::set<std::string_view> types_with_arrays;
  for (size_t at = code.find(kTypeIs); at != std::string_view::npos;
       at = code.find(kTypeIs, at + 1)) {
    const std::string_view line = LineAt(code, at);
    // A struct in a struct is taken to have one.
    if (line.find_first_of("[%", 1) != std::string_view::npos)
      types_with_arrays.insert(line.substr(0, line.find(kTypeIs)));
  }
  for (size_t at = code.find(kAlloca); at != std::string_view::npos;
       at = code.find(kAlloca, at + 1)) {
    const size_t start = at + kAlloca.size();
    const std::string_view type = code.substr(start, code.find(", align", start) - start);
    if ((type.starts_with('[') && type.ends_with(']')) || types_with_arrays.contains(type))
      return true;
  }
  return false;
}

}  // namespace

bool TakeLoggedArrays(std::string& log) {
  const size_t heading = log.rfind(kHeading);
  if (heading == std::string::npos) return false;
  const size_t start = log.rfind('\n', heading) + 1;
  // The code ends with its metadata, and further warnings may follow.
  const size_t last_line = log.rfind("\n!");
  const size_t end = last_line != std::string::npos && last_line > start
                         ? log.find('\n', last_line + 1)
                         : std::string::npos;
  const size_t length = end == std::string::npos ? end : end + 1 - start;
  const bool has_array = HasPrivateArray(std::string_view(log).substr(start, length));
  log.erase(start, length);
  return has_array;
}

}  // namespace clprintf2vk
