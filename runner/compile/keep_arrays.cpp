#include "runner/compile/keep_arrays.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <string_view>
#include "runner/compile/take_line.h"

namespace clprintf2vk {
namespace {

constexpr size_t kNowhere = std::string_view::npos;
constexpr std::string_view kTypeIs = " = type ";
constexpr std::string_view kAlloca = " = alloca ";
constexpr std::string_view kBitcast = " = bitcast ";
constexpr std::string_view kLifetime = "  call void @llvm.lifetime.";
constexpr std::string_view kConstant = " constant ";
constexpr std::string_view kSetElsewhere = " externally_initialized";
constexpr std::string_view kKeep = "@__clprintf2vk_keep";
constexpr std::string_view kHide = "@__clprintf2vk_hide";

/// The last word ahead of `end`.
std::string_view WordBefore(std::string_view line, size_t end) {
  const size_t start = line.rfind(' ', end - 1) + 1;
  return line.substr(start, end - start);
}

/// The length of the name that `text` starts with, such as `%a.addr` or `%"\C3\A9"`.
size_t NameLength(std::string_view text) {
  if (text.starts_with("%\"")) return std::min(text.find('"', 2), text.size() - 1) + 1;
  return std::min(text.find_first_of(" ,()[]*\n", 1), text.size());
}

/// A new name that is made from `name`.
std::string Derived(std::string_view name, std::string_view suffix) {
  name.remove_prefix(name.starts_with("%\"") ? 2 : 1);
  return fmt::format("%\"{}.{}\"", name.substr(0, name.find('"')), suffix);
}

/// `@t = dso_local addrspace(2) constant [4 x i32] [i32 1, ...`. The optimizer then knows no
/// element, and so does not fold a load from past the end to any value.
std::string WithElementsHidden(std::string_view line) {
  const size_t at = line.find(kConstant);
  const bool is_table = at < line.find(" global ") && line.find(" x ", at) != kNowhere;
  // Clang's own data, such as a literal, is private.
  if (!is_table || line.find(" = private ") < at || line.find(kSetElsewhere) < at)
    return std::string(line);
  return fmt::format("{}{}{}", line.substr(0, at), kSetElsewhere, line.substr(at));
}

/// Reads LLVM's code a line at a time, and adds a call wherever an array's life starts or ends.
/// It writes typed pointers, which every version reads.
class ArrayKeeper {
 public:
  std::string Keep(std::string_view code) {
    while (!code.empty()) {
      const std::string_view line = TakeLine(code);
      if (line.starts_with("define ")) function_start_ = kept_.size();
      if (line.starts_with(kLifetime)) {
        kept_ += AroundLifetime(line);
      } else if (line.starts_with('@')) {
        kept_.append(WithElementsHidden(line)).append("\n");
      } else {
        kept_.append(line).append("\n");
        Note(line);
      }
    }
    return kept_ + fmt::format(
                       "declare spir_func void {0}(i8* nocapture) {2}\n"
                       "declare spir_func i8* {1}(i8*) {2}\n",
                       kKeep, kHide, "inaccessiblemem_or_argmemonly nounwind");
  }

 private:
  struct Array {
    std::string_view type;
    bool has_lifetime = false;
    bool is_short = false;
  };

  void Note(std::string_view line) {
    if (const size_t at = line.find(kTypeIs); line.starts_with('%') && at != kNowhere) {
      // `%struct.Outer = type { %struct.Inner, [3 x i32] }`. An inner struct is taken to have one.
      if (line.find_first_of("[%", at) != kNowhere) types_with_arrays_.insert(line.substr(0, at));
      has_short_member_ |= line.find("[1 x ") != kNowhere;
    } else if (line.starts_with("  %")) {
      NoteValue(line);
    } else if (line == "}") {
      // Clang marks no lifetime for a variable whose declaration a jump may skip.
      std::erase_if(arrays_, [](const auto& entry) {
        return entry.second.has_lifetime && !entry.second.is_short;
      });
      if (!arrays_.empty()) HideArrays();
      arrays_.clear();
      names_.clear();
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
      names_[name] = name;
      // Any index into an object of one element is taken to be zero.
      arrays_[name] = {.type = type,
                       .is_short = is_array ? type.starts_with("[1 x ") : has_short_member_};
    } else if (const size_t cast = line.find(kBitcast); cast != kNowhere) {
      const auto array = names_.find(WordBefore(line, line.rfind(" to ")));
      if (array != names_.end()) names_[WordBefore(line, cast)] = array->second;
    }
  }

  /// `call void @llvm.lifetime.end.p0i8(i64 16, i8* %0) #3`
  std::string AroundLifetime(std::string_view line) {
    const std::string_view pointer = WordBefore(line, line.find(')'));
    const auto array = names_.find(pointer);
    if (array == names_.end()) return fmt::format("{}\n", line);
    arrays_[array->second].has_lifetime = true;
    const std::string call = fmt::format("  call spir_func void {}(i8* {})", kKeep, pointer);
    return line.substr(kLifetime.size()).starts_with("start") ? fmt::format("{}\n{}\n", line, call)
                                                              : fmt::format("{}\n{}\n", call, line);
  }

  /// Has the function that just ended reach its arrays through pointers of unknown origin.
  void HideArrays() {
    const std::string function = kept_.substr(function_start_);
    kept_.resize(function_start_);
    for (std::string_view rest = function; !rest.empty();) {
      const std::string_view line = TakeLine(rest);
      const size_t at = line.find(kAlloca);
      // LLVM wants the variable itself in these.
      const bool stays = at != kNowhere || line.starts_with(kLifetime);
      kept_.append(stays ? std::string(line) : WithHiddenNames(line)).append("\n");
      const auto array = at != kNowhere ? arrays_.find(WordBefore(line, at)) : arrays_.end();
      if (array == arrays_.end()) continue;
      const std::string_view name = array->first;
      kept_ += fmt::format(
          "  {2} = bitcast {0}* {1} to i8*\n  {3} = call spir_func i8* {5}(i8* {2})\n"
          "  {4} = bitcast i8* {3} to {0}*\n",
          array->second.type, name, Derived(name, "bytes"), Derived(name, "hidden.bytes"),
          Derived(name, "hidden"), kHide);
    }
  }

  std::string WithHiddenNames(std::string_view line) const {
    std::string changed;
    for (size_t at = line.find('%'); at != kNowhere; at = line.find('%')) {
      const std::string_view name = line.substr(at, NameLength(line.substr(at)));
      changed.append(line.substr(0, at));
      changed.append(arrays_.contains(name) ? Derived(name, "hidden") : std::string(name));
      line.remove_prefix(at + name.size());
    }
    return changed.append(line);
  }

  std::string kept_;
  std::set<std::string_view> types_with_arrays_;
  bool has_short_member_ = false;
  // Of the current function.
  size_t function_start_ = 0;
  std::map<std::string_view, Array> arrays_;
  std::map<std::string_view, std::string_view> names_;  ///< Each array's own name, by any of them.
};

}  // namespace

std::string KeepArrays(std::string_view code) { return ArrayKeeper().Keep(code); }

}  // namespace clprintf2vk
