#include "clprintf2vk/demangle.h"

#include <cxxabi.h>

#include <cstdlib>
#include <memory>

namespace clprintf2vk {

std::string Demangle(const std::string& name) {
  if (!name.starts_with("_Z")) return name;
  const std::unique_ptr<char, void (*)(void*)> demangled(
      abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr), std::free);
  if (!demangled) return name;
  std::string_view text = demangled.get();
  for (const std::string_view noise : {"typeinfo name for ", "void "}) {
    if (text.starts_with(noise)) text.remove_prefix(noise.size());
  }
  return std::string(text);
}

std::string ShownName(const std::string& name) {
  return std::string(DropSuffix(Demangle(name), '(', ')'));
}

std::string_view DropSuffix(std::string_view text, char open, char close) {
  if (!text.ends_with(close)) return text;
  int depth = 0;
  for (size_t i = text.size(); i-- > 0;) {
    depth += text[i] == close ? 1 : text[i] == open ? -1 : 0;
    if (depth == 0) return text.substr(0, i);
  }
  return text;
}

}  // namespace clprintf2vk
