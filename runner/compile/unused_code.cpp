#include "runner/compile/unused_code.h"

#include <algorithm>
#include <cctype>
#include <unordered_map>
#include <utility>
#include <vector>

namespace clprintf2vk {
namespace {

/// A function's definition, or a line outside of them.
struct Item {
  std::string_view text;
  std::string_view name;  ///< Such as `@f` or `!12`. An item without one always stays.
  bool is_kernel = false;
  bool is_used = false;

  std::string_view first_line() const { return text.substr(0, text.find('\n')); }
};

/// The name that `text` starts with, sigil included. One that LLVM quotes comes out empty.
std::string_view FirstName(std::string_view text) {
  const auto end = std::find_if_not(text.begin() + 1, text.end(), [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '_' || c == '.' || c == '$' || c == '-';
  });
  return end == text.begin() + 1 ? "" : std::string_view(text.begin(), end);
}

Item FirstItem(std::string_view code) {
  // `define dso_local spir_kernel void @name(i32 %n) #0 {`, as far as a line that is `}`.
  const bool is_function = code.starts_with("define ");
  const std::string_view last = is_function ? "\n}\n" : "\n";
  Item item{code.substr(0, std::min(code.find(last), code.size()) + last.size()), ""};
  if (is_function) {
    const size_t name = code.find(" @") + 1;
    item.name = FirstName(code.substr(name));
    item.is_kernel = code.substr(0, name).ends_with(" spir_kernel void ");
  } else if (code.size() > 1 && code[0] == '!' && code[1] >= '0' && code[1] <= '9') {
    item.name = FirstName(code);
  }
  return item;
}

class Items {
 public:
  explicit Items(std::string_view code) {
    for (; !code.empty(); code.remove_prefix(items_.back().text.size()))
      items_.push_back(FirstItem(code));
    by_name_.reserve(items_.size());
    for (Item& item : items_) {
      if (!item.name.empty()) by_name_[item.name] = &item;
    }
  }

  const std::vector<Item>& all() const { return items_; }

  /// Marks the items that `text` names, and those that they name in turn.
  void Use(std::string_view text) {
    for (std::vector pending{text}; !pending.empty();) {
      text = pending.back();
      pending.pop_back();
      for (size_t at = 0; at < text.size(); ++at) {
        if (text[at] != '@' && text[at] != '!') continue;
        const auto named = by_name_.find(FirstName(text.substr(at)));
        if (named != by_name_.end() && !std::exchange(named->second->is_used, true))
          pending.push_back(named->second->text);
      }
    }
  }

 private:
  std::vector<Item> items_;
  std::unordered_map<std::string_view, Item*> by_name_;
};

}  // namespace

bool DropUnusedCode(std::string& code, std::string_view only_kernel) {
  Items items(code);
  const auto is_chosen = [&](const Item& item) {
    return item.is_kernel && !item.name.empty() && item.name.substr(1) == only_kernel;
  };
  const bool has_choice = std::ranges::any_of(items.all(), is_chosen);
  for (const Item& item : items.all()) {
    if (item.name.empty() || (has_choice ? is_chosen(item) : item.is_kernel)) {
      items.Use(item.text);
    } else if (item.is_kernel) {
      items.Use(item.first_line().substr(item.name.end() - item.text.begin()));
    }
  }

  std::string rest;
  bool empties = false;
  for (const Item& item : items.all()) {
    if (item.name.empty() || item.is_used) {
      rest += item.text;
    } else if (item.is_kernel) {
      rest.append(item.first_line()).append("\n  ret void\n}\n");
      empties = true;
    }
  }
  code = std::move(rest);
  return empties;
}

}  // namespace clprintf2vk
