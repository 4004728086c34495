#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <map>
#include <set>

#include "clprintf2vk/fail.h"
#include "clprintf2vk/quote.h"
#include "runner/compile/compiler_output.h"
#include "runner/compile/legalize_hlsl.h"
#include "runner/compile/run_glslang.h"

namespace clprintf2vk {
namespace {

bool IsWordCharacter(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_';
}

/// Takes the next word, string or other character from preprocessed text.
std::string_view TakeToken(std::string_view& text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t\r\n"), text.size()));
  size_t size = std::ranges::find_if_not(text, IsWordCharacter) - text.begin();
  if (text.starts_with('"')) size = std::min(text.find_first_of("\"\n", 1), text.size()) + 1;
  const std::string_view token = text.substr(0, std::max<size_t>(size, 1));
  text.remove_prefix(token.size());
  return token;
}

/// The functions that have a [numthreads] attribute.
std::vector<std::string> FindEntryPoints(std::string_view text) {
  std::vector<std::string> names;
  bool has_attribute = false;
  int brackets = 0;
  for (std::string_view previous; !text.empty();) {
    const std::string_view token = TakeToken(text);
    if (token == "[") ++brackets;
    if (token == "]") --brackets;
    const auto lower = [](unsigned char c) { return std::tolower(c); };
    has_attribute |=
        previous == "[" && std::ranges::equal(token, std::string_view("numthreads"), {}, lower) &&
        text.substr(std::min(text.find_first_not_of(' '), text.size())).starts_with('(');
    if (has_attribute && brackets == 0 && token == "(") {
      if (std::ranges::count(names, previous) == 0) names.emplace_back(previous);
      has_attribute = false;
    }
    previous = token;
  }
  return names;
}

/// glslang compiles one entry point, and makes an empty one of a name that it does not find.
std::string ChooseEntryPoint(const ShaderText& source, const SourceOptions& options) {
  const std::vector<std::string> names = FindEntryPoints(PreprocessShader(source, options));
  if (names.empty()) {
    Fail(ErrorCode::kInvalidSource,
         "the shader has no entry point\n  note: put [numthreads(X, Y, Z)] before the function");
  }
  if (std::ranges::count(names, options.entry) != 0) return options.entry;
  if (options.entry.empty() && names.size() == 1) return names.front();
  Fail(ErrorCode::kInvalidArgument, "{}\n  note: --entry takes {}",
       options.entry.empty() ? "the shader has several entry points"
                             : "the shader has no entry point " + Quoted(options.entry),
       fmt::join(names, " or "));
}

bool ShareBindings(const std::vector<BoundVariable>& variables) {
  std::set<std::pair<uint32_t, uint32_t>> places;
  return !std::ranges::all_of(variables, [&](const BoundVariable& variable) {
    return places.emplace(variable.set, variable.binding).second;
  });
}

/// glslang emits resources in the order of their first use, and then the rest as they are declared.
/// So an entry point that uses none shows the order of the source.
std::map<std::string, size_t> DeclarationOrder(ShaderText source, const SourceOptions& options) {
  source.entry = "clprintf2vk_uses_nothing";
  const std::string text =
      fmt::format("{}\n\n[numthreads(1, 1, 1)] void {}() {{}}\n", source.text, source.entry);
  source.text = text;
  std::map<std::string, size_t> order;
  for (const BoundVariable& variable : ListBoundVariables(RunGlslang(source, options).words))
    order.emplace(variable.name, order.size());
  return order;
}

void SeparateBindings(std::vector<uint32_t>& module, const ShaderText& source,
                      const SourceOptions& options) {
  // Direct3D counts t0, u0, b0 and s0 apart, but each of them is binding 0 to glslang, and so is a
  // resource with no register.
  std::vector<BoundVariable> variables = ListBoundVariables(module);
  if (!ShareBindings(variables)) return;
  std::map<std::string, size_t> order = DeclarationOrder(source, options);
  for (const BoundVariable& variable : variables) order.emplace(variable.name, order.size());
  std::ranges::sort(variables, {},
                    [&](const BoundVariable& variable) { return order.at(variable.name); });
  std::map<uint32_t, uint32_t> next_in_set;
  for (const BoundVariable& variable : variables)
    module[variable.binding_word] = next_in_set[variable.set]++;
}

}  // namespace

LoadedModule CompileHlsl(std::string_view text, const std::string& path,
                         const SourceOptions& options) {
  ShaderText source{Language::kHlsl, text, path};
  source.entry = ChooseEntryPoint(source, options);
  LoadedModule module = RunGlslang(source, options);

  SeparateBindings(module.words, source, options);
  LegalizeHlsl(module.words);
  return module;
}

}  // namespace clprintf2vk
