#include "tools/vk-run/kernel_arguments.h"

#include <random>

#include "clprintf2vk/cuda.h"
#include "runner/platform/files.h"
#include "tools/arguments/assign_arguments.h"
#include "tools/arguments/usage_error.h"
#include "tools/vk-run/listing.h"

namespace clprintf2vk::cli {
namespace {

constexpr std::string_view kSamePrefix = "same:";

uint32_t ParseUnsigned(std::string_view option, const std::string& text) {
  constexpr NumberType kType{NumberType::Kind::kUnsigned, 32};
  const Number number = ParseNumber(text, kType);
  if (!number) FailUsage("{}: {}", option, Explain(number.problem, text, kType));
  return static_cast<uint32_t>(number.bits);
}

/// Those that --arg must give. It may also give the size of `extern __shared__`, as a local
/// argument.
std::span<const Parameter> ParametersToGive(const RunCommand& command, const Kernel& kernel) {
  const std::span<const Parameter> all = kernel.parameters;
  if (!HasDynamicShared(kernel)) {
    if (command.shared) FailUsage("--shared has no effect, as the kernel has no extern __shared__");
    return all;
  }
  if (!command.shared && command.arguments.size() < all.size())
    FailUsage("the kernel has an extern __shared__ array; give its size with --shared BYTES");
  return all.first(all.size() - (command.shared ? 1 : 0));
}

ParsedArgument ShareBuffer(std::string_view key, std::span<const Parameter> parameters,
                           std::span<const ParsedArgument> earlier) {
  const size_t index = FindParameter(key, parameters);
  if (index >= earlier.size() || !std::holds_alternative<BufferArgument>(earlier[index].argument))
    FailUsage("{}{} names no earlier buffer", kSamePrefix, key);
  ParsedArgument shared;
  shared.argument = earlier[index].argument;
  shared.same_as = earlier[index].same_as.value_or(index);
  return shared;
}

std::vector<ParsedArgument> ParseEach(std::span<const std::string> words,
                                      std::span<const Parameter> parameters,
                                      const RandomWords& random, Console& console) {
  std::vector<ParsedArgument> arguments;
  for (const std::string_view value : AssignArguments(words, parameters)) {
    const size_t index = arguments.size();
    const std::string label = LabelOf(index, parameters);
    const ArgumentContext context{
        .read_file = [](const std::string& path) { return ReadFile(path, kMaxBufferBytes); },
        .warn = [&](std::string_view text) { console.Warn(fmt::format("{}: {}", label, text)); },
        .random = random};
    try {
      arguments.push_back(value.starts_with(kSamePrefix)
                              ? ShareBuffer(value.substr(kSamePrefix.size()), parameters, arguments)
                              : ParseArgument(value, parameters[index], context));
    } catch (const UsageError& error) {
      FailUsage("{}: {}", label, error.what());
    } catch (const Error& error) {
      Fail(error.code(), "{}: {}", label, error.what());
    }
  }
  return arguments;
}

}  // namespace

std::vector<ParsedArgument> ParseArguments(const RunCommand& command, const Input& input,
                                           const Kernel& kernel, Console& console) {
  if (const auto reason = WhyUnbindable(kernel)) throw Error(ErrorCode::kUnsupported, *reason);
  std::mt19937 generator(ParseUnsigned("--seed", command.seed.value_or("0")));
  bool has_drawn = false;
  const RandomWords random = [&] {
    has_drawn = true;
    return static_cast<uint32_t>(generator());
  };
  std::vector<ParsedArgument> arguments;
  try {
    arguments = ParseEach(command.arguments, ParametersToGive(command, kernel), random, console);
  } catch (const UsageError& error) {
    FailUsage("{}\n  note: the kernel is {}\n  note: for example, {}", error.what(),
              Signature(kernel), ExampleCommand(command.input, input, kernel));
  }
  if (command.shared)
    arguments.emplace_back().argument = LocalArgument{ParseUnsigned("--shared", *command.shared)};
  if (command.seed && !has_drawn)
    FailUsage("--seed has no effect without a buffer such as 'f32[64]=random'");
  return arguments;
}

}  // namespace clprintf2vk::cli
