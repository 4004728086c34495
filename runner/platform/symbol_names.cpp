#include "runner/platform/symbol_names.h"

#include <string_view>

namespace clprintf2vk {

Spellings SpellingsOf(const std::string& name) {
  const std::string full = Demangle(name);
  const std::string_view instance = DropSuffix(full, '(', ')');
  const std::string_view qualified = DropSuffix(instance, '<', '>');
  const size_t scope = qualified.rfind("::");
  const std::string_view plain = qualified.substr(scope == std::string_view::npos ? 0 : scope + 2);
  return {name, full, std::string(instance), std::string(qualified), std::string(plain)};
}

}  // namespace clprintf2vk
