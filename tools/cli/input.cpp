#include "tools/cli/input.h"

#include <algorithm>

#include "clprintf2vk/link.h"
#include "clprintf2vk/translate.h"
#include "tools/arguments/number.h"
#include "tools/arguments/usage_error.h"
#include "tools/cli/fit_on_screen.h"
#include "tools/cli/kernel_names.h"

namespace clprintf2vk::cli {
namespace {

bool IsTranslatedWithoutChecks(std::span<const uint32_t> module) {
  const std::optional<Reflection> stored = ReadReflection(module);
  return stored && !stored->checked;
}

}  // namespace

Input LoadInput(const InputOptions& options, Console& console,
                const std::function<const Target&()>& target) {
  Input input;
  std::vector<LinkInput> modules;
  SourceOptions source = options.source;
  source.for_linking = options.paths().size() > 1;
  for (const std::string& path : options.paths()) {
    console.SetSubject(path);
    LoadedModule module = LoadModule(path, source, target);
    console.Relay(FitOnScreen(module.diagnostics));
    if (!modules.empty()) input.prerequisites += " " + EscapeForMake(path);
    input.prerequisites += module.prerequisites;
    modules.push_back({path, std::move(module.words)});
  }
  console.SetSubject(options.path);
  input.words = modules.size() == 1 ? std::move(modules[0].words) : Link(modules);
  if (options.check && IsTranslatedWithoutChecks(input.words)) {
    FailUsage(
        "--check cannot add checks to a module that is already translated\n  note: check the "
        "original module or its source");
  }
  input.kernel_names = KernelNames(input.words);
  input.entry = options.entry;
  std::vector<std::string> known = input.kernel_names;
  if (input.entry.empty() || known.empty() || std::ranges::count(known, input.entry) != 0)
    return input;

  // A translated module has no entry point for a kernel that was refused, but knows the reason.
  const Reflection stored = ReadReflection(input.words).value_or(Reflection{});
  for (const RefusedKernel& kernel : stored.refused) known.push_back(kernel.name);
  input.entry = KernelSpellings(known).Resolve(options.entry);
  return input;
}

std::map<uint32_t, uint64_t> ParseSpecValues(std::span<const std::string> specs,
                                             const Reflection& reflection) {
  std::map<uint32_t, uint64_t> values;
  for (const std::string& spec : specs) {
    const size_t equals = spec.find('=');
    if (equals == 0 || equals == std::string::npos) {
      FailUsage("--spec takes ID=VALUE, and not {}", Quoted(spec));
    }
    const std::string key = spec.substr(0, equals);
    const auto constant =
        std::ranges::find_if(reflection.spec_constants, [&](const SpecConstant& candidate) {
          return key == std::to_string(candidate.id) || key == candidate.name;
        });
    if (constant == reflection.spec_constants.end()) {
      std::string known;
      for (const SpecConstant& other : reflection.spec_constants) {
        known += "\n  constant " + DescribeSpecConstant(other);
      }
      FailUsage("the module has no specialization constant {}{}", Quoted(key), known);
    }
    const std::string text = spec.substr(equals + 1);
    const NumberType type = NumberType::Of(constant->kind, constant->bits);
    const Number value = ParseNumber(text, type);
    if (!value) FailUsage("--spec {}: {}", key, Explain(value.problem, text, type));
    values[constant->id] = value.bits;
  }
  return values;
}

std::string DescribeSpecConstant(const SpecConstant& constant) {
  NumberType type = NumberType::Of(constant.kind, constant.bits);
  if (constant.is_unsigned) type.kind = NumberType::Kind::kUnsigned;
  std::string text =
      fmt::format("{}{}: {} = ", constant.id,
                  constant.name.empty() ? "" : " (" + constant.name + ")", type.name());
  AppendNumber(text, constant.value, type);
  return text;
}

}  // namespace clprintf2vk::cli
