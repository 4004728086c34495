#include "runner/compile/private_arrays.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <string_view>

namespace clprintf2vk {
namespace {

constexpr size_t kNowhere = std::string_view::npos;
constexpr std::string_view kTypeIs = " = type ";
constexpr std::string_view kAlloca = " = alloca ";
constexpr std::string_view kBitcast = " = bitcast ";
constexpr std::string_view kLifetime = "  call void @llvm.lifetime.";
constexpr std::string_view kKeep = "@__clprintf2vk_keep";

/// The last word ahead of `end`.
std::string_view WordBefore(std::string_view line, size_t end) {
  const size_t start = line.rfind(' ', end - 1) + 1;
  return line.substr(start, end - start);
}

/// Reads LLVM's code a line at a time, and adds a call wherever an array's life starts or ends.
class ArrayKeeper {
 public:
  /// No value if an array cannot be kept.
  std::optional<std::string> Keep(std::string_view code) {
    std::string kept;
    while (!code.empty()) {
      const std::string_view line = code.substr(0, code.find('\n'));
      code.remove_prefix(std::min(line.size() + 1, code.size()));
      if (line.starts_with(kLifetime)) {
        kept += AroundLifetime(line);
      } else {
        Note(line);
        kept.append(line).append("\n");
      }
    }
    if (has_lost_array_) return std::nullopt;
    if (!pointer_type_.empty()) {
      kept += fmt::format(
          "declare spir_func void {}({} nocapture) inaccessiblemem_or_argmemonly nounwind\n", kKeep,
          pointer_type_);
    }
    return kept;
  }

 private:
  void Note(std::string_view line) {
    if (const size_t at = line.find(kTypeIs); line.starts_with('%') && at != kNowhere) {
      // `%struct.Outer = type { %struct.Inner, [3 x i32] }`. An inner struct is taken to have one.
      if (line.find_first_of("[%", at) != kNowhere) types_with_arrays_.insert(line.substr(0, at));
      has_short_member_ |= line.find("[1 x ") != kNowhere;
    } else if (line.starts_with("  %")) {
      NoteValue(line);
    } else if (line == "}") {
      // Clang marks no lifetime for a variable whose declaration a jump may skip.
      has_lost_array_ |= !unmarked_.empty();
      arrays_.clear();
    }
  }

  /// `%a = alloca [4 x i32], align 4` and `%0 = bitcast [4 x i32]* %a to i8*`
  void NoteValue(std::string_view line) {
    if (const size_t at = line.find(kAlloca); at != kNowhere) {
      const size_t start = at + kAlloca.size();
      const std::string_view type = line.substr(start, line.find(", align", start) - start);
      const bool is_array = type.starts_with('[') && type.ends_with(']');
      if (!is_array && !types_with_arrays_.contains(type)) return;
      const std::string_view name = WordBefore(line, at);
      arrays_[name] = name;
      unmarked_.insert(name);
      // Any index into an object of one element is taken to be zero.
      has_lost_array_ |= is_array ? type.starts_with("[1 x ") : has_short_member_;
    } else if (const size_t cast = line.find(kBitcast); cast != kNowhere) {
      const auto array = arrays_.find(WordBefore(line, line.rfind(" to ")));
      if (array != arrays_.end()) arrays_[WordBefore(line, cast)] = array->second;
    }
  }

  /// `call void @llvm.lifetime.end.p0i8(i64 16, i8* %0) #3`
  std::string AroundLifetime(std::string_view line) {
    const std::string_view pointer = WordBefore(line, line.find(')'));
    const auto array = arrays_.find(pointer);
    if (array == arrays_.end()) return fmt::format("{}\n", line);
    unmarked_.erase(array->second);
    pointer_type_ = line.find("i8*") != kNowhere ? "i8*" : "ptr";
    const std::string call =
        fmt::format("  call spir_func void {}({} {})", kKeep, pointer_type_, pointer);
    return line.substr(kLifetime.size()).starts_with("start") ? fmt::format("{}\n{}\n", line, call)
                                                              : fmt::format("{}\n{}\n", call, line);
  }

  std::set<std::string_view> types_with_arrays_;
  std::map<std::string_view, std::string_view>
      arrays_;  ///< The function's, by each of their names.
  std::set<std::string_view> unmarked_;
  std::string_view pointer_type_;
  bool has_short_member_ = false;
  bool has_lost_array_ = false;
};

}  // namespace

std::optional<std::string> KeepPrivateArrays(std::string_view code) {
  return ArrayKeeper().Keep(code);
}

}  // namespace clprintf2vk
