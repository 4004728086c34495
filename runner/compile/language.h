#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace clprintf2vk {

enum class Language { kBinary, kAssembly, kOpenClC, kOpenClCpp, kGlsl, kHlsl, kCuda, kHip };

/// The language of files whose extension is `name`, which has no dot.
std::optional<Language> LanguageNamed(std::string_view name);
std::vector<std::string> LanguageNames();
std::string_view NameOf(Language language);

/// The language that was `chosen`, or else the one that the extension names, or else kBinary.
Language LanguageOf(const std::string& path, std::optional<Language> chosen);

inline bool IsOpenCl(Language language) {
  return language == Language::kOpenClC || language == Language::kOpenClCpp;
}

inline bool IsCuda(Language language) {
  return language == Language::kCuda || language == Language::kHip;
}

inline bool IsShaderSource(Language language) {
  return language == Language::kGlsl || language == Language::kHlsl;
}

/// Whether a value of -cl-std is a version of C++ for OpenCL.
inline bool IsCppStandard(std::string_view standard) {
  return standard.find("++") != std::string_view::npos;
}

}  // namespace clprintf2vk
