#include "runner/compile/mend_llvm_ir.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <set>

namespace clprintf2vk {
namespace {

constexpr std::string_view kFreeze = " = freeze ";
constexpr std::string_view kSwitch = "  switch i";
constexpr std::string_view kCase = "    i";
constexpr std::string_view kSamplerName = "!\"sampler_t\"";
/// How their mangled names start.
constexpr std::string_view kFences[] = {
    "7barrierj",         "18work_group_barrierj", "17sub_group_barrierj",     "9mem_fencej",
    "14read_mem_fencej", "15write_mem_fencej",    "22atomic_work_item_fencej"};

/// Removes and returns what comes before the first `end`, or everything if there is none.
std::string_view TakeUntil(std::string_view& text, std::string_view end) {
  const std::string_view taken = text.substr(0, text.find(end));
  text.remove_prefix(taken.size());
  return taken;
}

int64_t LeadingNumber(std::string_view text) {
  int64_t number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return number;
}

/// The barriers and fences that some call gives an argument that is not a constant.
std::set<std::string_view> FindRunTimeFences(std::string_view text) {
  std::set<std::string_view> names;
  while (!text.empty()) {
    const std::string_view line = TakeUntil(text, "\n");
    text.remove_prefix(text.empty() ? 0 : 1);
    const std::string_view name = line.starts_with("  ") ? FenceIn(line) : std::string_view();
    if (!name.empty() && line.find('%', line.find(name)) != std::string_view::npos)
      names.insert(name);
  }
  return names;
}

class Mender {
 public:
  explicit Mender(std::string_view text) : run_time_fences_(FindRunTimeFences(text)) {}

  std::string Mend(std::string_view line) {
    if (line.starts_with("  %") && line.find(kFreeze) != std::string_view::npos) return Copy(line);
    if (line.starts_with(kSwitch)) return WidenSwitch(line);
    if (odd_bits_ != 0 && line.starts_with(kCase)) return WidenCase(line);
    odd_bits_ = 0;
    if (run_time_fences_.contains(FenceIn(line))) return WithBuiltInHidden(line);
    return line.starts_with('!') ? HideSamplers(line) : std::string(line);
  }

 private:
  int wide_bits() const { return odd_bits_ < 32 ? 32 : 64; }

  /// `%copy = freeze i32 %value, !dbg !7`
  static std::string Copy(std::string_view line) {
    const std::string_view name = TakeUntil(line, kFreeze);
    line.remove_prefix(kFreeze.size());
    const std::string_view value = TakeUntil(line, ", !");
    return fmt::format("{0} = select i1 true, {1}, {1}{2}", name, value, line);
  }

  /// `!7 = !{!"image2d_t", !"sampler_t"}`
  static std::string HideSamplers(std::string_view line) {
    std::string mended(TakeUntil(line, kSamplerName));
    while (!line.empty()) {
      line.remove_prefix(kSamplerName.size());
      mended.append("!\"sampler\"").append(TakeUntil(line, kSamplerName));
    }
    return mended;
  }

  /// `switch i2 %value, label %default [`
  std::string WidenSwitch(std::string_view line) {
    const int64_t bits = LeadingNumber(line.substr(kSwitch.size()));
    odd_bits_ = bits > 1 && bits < 64 && bits != 32 ? static_cast<int>(bits) : 0;
    if (odd_bits_ == 0) return std::string(line);
    line.remove_prefix(kSwitch.size());
    const std::string_view value = TakeUntil(line, ", label ");
    return fmt::format("  %wide.selector.{0} = zext i{1} to i{2}\n{3}{2} %wide.selector.{0}{4}",
                       switches_++, value, wide_bits(), kSwitch, line);
  }

  /// `i2 -1, label %arm`
  std::string WidenCase(std::string_view line) const {
    line.remove_prefix(line.find(' ', kCase.size()) + 1);
    const auto value = static_cast<uint64_t>(LeadingNumber(TakeUntil(line, ",")));
    return fmt::format("{}{} {}{}", kCase, wide_bits(), value & ((uint64_t{1} << odd_bits_) - 1),
                       line);
  }

  std::set<std::string_view> run_time_fences_;
  int odd_bits_ = 0;  ///< The width of the switch whose cases follow, if it is being widened.
  uint64_t switches_ = 0;
};

}  // namespace

std::string_view FenceIn(std::string_view line) {
  const size_t at = line.find("@_Z");
  if (at == std::string_view::npos) return {};
  line.remove_prefix(at);
  const std::string_view name = TakeUntil(line, "(");
  const bool is_fence = std::ranges::any_of(
      kFences, [&](std::string_view start) { return name.substr(3).starts_with(start); });
  return is_fence ? name : std::string_view();
}

std::string WithBuiltInHidden(std::string_view line) {
  return std::string(line).insert(line.find("@_Z") + 1, "__clprintf2vk_builtin");
}

std::string MendLlvmIr(std::string_view text) {
  Mender mender(text);
  std::string mended;
  while (!text.empty()) {
    mended += mender.Mend(TakeUntil(text, "\n"));
    if (text.empty()) break;
    mended += '\n';
    text.remove_prefix(1);
  }
  return mended;
}

}  // namespace clprintf2vk
