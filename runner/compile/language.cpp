#include "runner/compile/language.h"

#include <algorithm>

#include "runner/platform/files.h"

namespace clprintf2vk {
namespace {

struct Spelling {
  std::string_view name;
  Language language;
};

/// Each language's usual name comes first.
constexpr Spelling kSpellings[] = {
    {"cl", Language::kOpenClC},      {"ocl", Language::kOpenClC}, {"clcpp", Language::kOpenClCpp},
    {"glsl", Language::kGlsl},       {"comp", Language::kGlsl},   {"hlsl", Language::kHlsl},
    {"spvasm", Language::kAssembly}, {"spv", Language::kBinary},  {"cu", Language::kCuda},
    {"cuh", Language::kCuda},        {"hip", Language::kHip},
};

}  // namespace

std::optional<Language> LanguageNamed(std::string_view name) {
  const Spelling* found = std::ranges::find(kSpellings, name, &Spelling::name);
  if (found == std::end(kSpellings)) return std::nullopt;
  return found->language;
}

std::vector<std::string> LanguageNames() {
  std::vector<std::string> names;
  for (const Spelling& spelling : kSpellings) names.emplace_back(spelling.name);
  return names;
}

std::string_view NameOf(Language language) {
  return std::ranges::find(kSpellings, language, &Spelling::language)->name;
}

Language LanguageOf(const std::string& path, std::optional<Language> chosen) {
  if (chosen) return *chosen;
  const std::string extension = ExtensionOf(path);
  if (extension.empty()) return Language::kBinary;
  return LanguageNamed(extension.substr(1)).value_or(Language::kBinary);
}

}  // namespace clprintf2vk
