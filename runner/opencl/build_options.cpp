#include "runner/opencl/build_options.h"

#include <algorithm>
#include <cctype>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "clprintf2vk/fail.h"

namespace clprintf2vk::opencl {
namespace {

constexpr std::string_view kStandards[] = {"CL1.0", "CL1.1", "CL1.2",    "CL2.0",
                                           "CL3.0", "CLC++", "CLC++1.0", "CLC++2021"};
/// Clang takes these as they are, and a link may have them too.
constexpr std::string_view kMathsOptions[] = {"-cl-denorms-are-zero", "-cl-no-signed-zeros",
                                              "-cl-unsafe-math-optimizations",
                                              "-cl-finite-math-only", "-cl-fast-relaxed-math"};
constexpr std::string_view kOtherClangOptions[] = {"-cl-single-precision-constant",
                                                   "-cl-mad-enable"};
/// What these ask for is always so, or is only a permission.
constexpr std::string_view kIdleOptions[] = {"-g", "-cl-strict-aliasing", "-cl-no-subgroup-ifp",
                                             "-cl-no-signed-zeroes"};
/// A program that recognizes the device's vendor passes that vendor's tuning options.
constexpr std::string_view kVendorPrefixes[] = {"-cl-nv-", "-cl-intel-", "-cl-arm-"};

bool IsAmong(std::string_view word, std::span<const std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

bool IsIgnored(std::string_view word) {
  return IsAmong(word, kIdleOptions) ||
         std::ranges::any_of(kVendorPrefixes,
                             [&](std::string_view prefix) { return word.starts_with(prefix); });
}

/// Splits at white space outside double quotes. The quotes stay, since a macro may be a string.
std::vector<std::string> SplitWords(std::string_view text) {
  std::vector<std::string> words(1);
  bool is_quoted = false;
  for (size_t i = 0; i < text.size(); ++i) {
    const char next = i + 1 < text.size() ? text[i + 1] : '\0';
    if (text[i] == '\\' && (next == '"' || next == ' ')) {
      if (next == '"') words.back() += '\\';
      words.back() += text[++i];
    } else if (is_quoted || std::isspace(static_cast<unsigned char>(text[i])) == 0) {
      is_quoted ^= text[i] == '"';
      words.back() += text[i];
    } else if (!words.back().empty()) {
      words.emplace_back();
    }
  }
  if (is_quoted) Fail(ErrorCode::kInvalidArgument, "a quotation mark in the options is not closed");
  if (words.back().empty()) words.pop_back();
  return words;
}

/// Takes away the quotes that group, and keeps those that a backslash protects.
std::string Unquoted(std::string_view word) {
  std::string plain;
  for (size_t i = 0; i < word.size(); ++i) {
    if (word.substr(i).starts_with("\\\"")) {
      plain += word[++i];
    } else if (word[i] != '"') {
      plain += word[i];
    }
  }
  return plain;
}

/// In NAME="a b" the quotes only keep the value together, and in NAME="a" they make it a string.
std::string Definition(const std::string& word) {
  const bool only_groups =
      word.starts_with('"') || word.find_first_of(" \t\\") != std::string::npos;
  return only_groups ? Unquoted(word) : word;
}

[[noreturn]] void FailUnknown(std::string_view word) {
  Fail(ErrorCode::kInvalidArgument, "unknown option '{}'", word);
}

void ReadSwitch(const std::string& word, CompileOptions& options) {
  constexpr std::string_view kStandard = "-cl-std=";
  SourceOptions& source = options.source;
  if (word.starts_with(kStandard) && IsAmong(word.substr(kStandard.size()), kStandards)) {
    source.standard = word.substr(kStandard.size());
  } else if (word == "-w") {
    source.hide_warnings = true;
  } else if (word == "-Werror") {
    source.warnings_are_errors = true;
  } else if (word == "-cl-opt-disable") {
    source.optimization = "0";
  } else if (word.size() == 3 && word >= "-O0" && word <= "-O3") {
    source.optimization = word.substr(2);
  } else if (word == "-cl-uniform-work-group-size") {
    options.asks_uniform_groups = true;
  } else if (word == "-cl-kernel-arg-info") {
    options.asks_argument_names = true;
  } else if (word == "-cl-fp32-correctly-rounded-divide-sqrt") {
    Fail(ErrorCode::kUnsupported,
         "{} needs CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT, which Vulkan does not promise", word);
  } else if (IsAmong(word, kMathsOptions) || IsAmong(word, kOtherClangOptions) ||
             (word.starts_with("-W") && word.find(',') == std::string::npos)) {
    source.cl_flags.push_back(word);
  } else if (!IsIgnored(word)) {
    FailUnknown(word);
  }
}

}  // namespace

CompileOptions ParseCompileOptions(std::string_view text, SourceOptions base) {
  CompileOptions options{.source = std::move(base)};
  options.source.standard = "CL1.2";
  const std::vector<std::string> words = SplitWords(text);
  for (auto word = words.begin(); word != words.end(); ++word) {
    const auto value_of = [&](std::string_view option) -> std::optional<std::string> {
      if (!word->starts_with(option)) return std::nullopt;
      if (*word != option) return word->substr(option.size());
      if (++word == words.end()) Fail(ErrorCode::kInvalidArgument, "{} needs a value", option);
      return *word;
    };
    if (const auto definition = value_of("-D")) {
      options.source.defines.push_back(Definition(*definition));
    } else if (const auto name = value_of("-U")) {
      options.source.cl_flags.push_back("-U" + *name);
    } else if (const auto folder = value_of("-I")) {
      options.source.include_folders.push_back(Unquoted(*folder));
    } else if (const auto file = value_of("-include")) {
      options.source.forced_includes.push_back(Unquoted(*file));
    } else {
      ReadSwitch(*word, options);
    }
  }
  return options;
}

LinkOptions ParseLinkOptions(std::string_view text) {
  LinkOptions options;
  bool passes_options_on = false;
  for (const std::string& word : SplitWords(text)) {
    if (word == "-create-library") {
      options.creates_library = true;
    } else if (word == "-enable-link-options") {
      passes_options_on = true;
    } else if (!IsAmong(word, kMathsOptions) && !IsIgnored(word) && word != "-cl-kernel-arg-info") {
      FailUnknown(word);
    }
  }
  if (passes_options_on && !options.creates_library)
    Fail(ErrorCode::kInvalidArgument, "-enable-link-options needs -create-library");
  return options;
}

}  // namespace clprintf2vk::opencl
