#include "runner/compile/mend_for_back_end.h"

#include <fmt/format.h>

#include <algorithm>

#include "runner/compile/mend_llvm_ir.h"
#include "runner/compile/take_line.h"

namespace clprintf2vk {
namespace {

constexpr size_t kNowhere = std::string_view::npos;

bool NamesFaultyBuiltIn(std::string_view line) {
  constexpr std::string_view kMangled = " @_Z";
  const size_t at = line.find(kMangled);
  // A string's constant is left alone, whatever it says.
  if (at >= line.find('"')) return false;
  std::string_view name = line.substr(at + kMangled.size());
  name.remove_prefix(std::min(name.find_first_not_of("0123456789"), name.size()));
  return name.starts_with("convert_") || name.starts_with("vloada_half") || !FenceIn(line).empty();
}

/// `%low = trunc i32 %value to i8, !tbaa !7`, where `equals` is the place of " = ".
std::string Frozen(std::string_view line, size_t equals, size_t number) {
  constexpr std::string_view kTo = " to ";
  const std::string_view type = line.substr(line.rfind(kTo) + kTo.size());
  return fmt::format("  %truncated.{0}{1}\n{2} = freeze {3} %truncated.{0}", number,
                     line.substr(equals), line.substr(0, equals), type.substr(0, type.find(',')));
}

}  // namespace

std::string MendForBackEnd(std::string_view text) {
  std::string mended;
  while (!text.empty()) {
    const std::string_view line = TakeLine(text);
    const size_t truncation = line.starts_with("  %") ? line.find(" = trunc ") : kNowhere;
    if (truncation != kNowhere) {
      mended += Frozen(line, truncation, mended.size());
    } else {
      mended += NamesFaultyBuiltIn(line) ? WithBuiltInHidden(line) : std::string(line);
    }
    mended += '\n';
  }
  return mended;
}

}  // namespace clprintf2vk
