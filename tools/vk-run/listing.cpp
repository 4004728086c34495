#include "tools/vk-run/listing.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "clprintf2vk/cuda.h"
#include "tools/arguments/parse_argument.h"
#include "tools/cli/kernel_names.h"
#include "tools/vk-run/shell_word.h"

namespace clprintf2vk::cli {
namespace {

std::string Declaration(const Parameter& parameter) {
  std::string text = parameter.type;
  if (!parameter.name.empty()) text += (text.empty() ? "" : " ") + parameter.name;
  return text;
}

std::string Triple(const std::array<uint32_t, 3>& size) {
  if (size[2] != 1) return fmt::format("{},{},{}", size[0], size[1], size[2]);
  return size[1] != 1 ? fmt::format("{},{}", size[0], size[1]) : std::to_string(size[0]);
}

std::string DescribeKernel(const Kernel& kernel, std::string_view command) {
  std::string text = Demangle(kernel.name) + "\n";
  if (Demangle(kernel.name) != kernel.name) text += fmt::format("  entry: {}\n", kernel.name);
  for (size_t i = 0; i < kernel.parameters.size(); ++i) {
    const Parameter& parameter = kernel.parameters[i];
    text += fmt::format("  argument {}: {}", i, Declaration(parameter));
    if (parameter.is_descriptor()) {
      text += fmt::format(" (set {}, binding {})", parameter.set, parameter.binding);
    }
    text += '\n';
    for (const BlockMember& member :
         parameter.pointee ? parameter.pointee->members : parameter.members) {
      text += fmt::format("    {}{}{} (offset {})\n", member.type, member.name.empty() ? "" : " ",
                          member.name, member.offset);
    }
  }
  if (kernel.required_local_size) {
    text += fmt::format("  group size: {}\n", Triple(*kernel.required_local_size));
  }
  if (kernel.local_memory_size != 0) {
    text += fmt::format("  local memory: {} bytes\n", kernel.local_memory_size);
  }
  if (const auto reason = WhyUnbindable(kernel))
    return text + fmt::format("  cannot run: {}\n", *reason);
  return text + fmt::format("  run: {}\n", command);
}

/// Indented lines that hold the words after a label.
std::string WrapWords(std::string_view label, std::span<const std::string> words) {
  constexpr size_t kWidth = 80;
  std::string text;
  std::string line = fmt::format("  {}", label);
  for (const std::string& word : words) {
    if (line.size() + word.size() >= kWidth) text += std::exchange(line, "   ") + "\n";
    line += " " + word;
  }
  return text + line + "\n";
}

}  // namespace

std::string Signature(const Kernel& kernel) {
  std::string list;
  for (const Parameter& parameter : kernel.parameters) {
    if (parameter.type == kDynamicSharedType) continue;
    list += (list.empty() ? "" : ", ") + Declaration(parameter);
  }
  return fmt::format("{}({})", PlainName(kernel.name), list);
}

std::string ExampleCommand(const InputOptions& options, const Input& input,
                           const KernelSpellings& spellings, const Kernel& kernel) {
  std::string command = "vk-run";
  for (const std::string& path : options.paths()) {
    const bool looks_like_option = path.size() > 1 && path[0] == '-';
    command += " " + ShellWord((looks_like_option ? "./" : "") + path);
  }
  const auto add = [&](std::string_view option, std::string_view value) {
    command += fmt::format(" {}{}", option, ShellWord(value));
  };
  const SourceOptions& source = options.source;
  if (source.language) add("-x ", NameOf(*source.language));
  for (const std::string& define : source.defines) add("-D ", define);
  for (const std::string& folder : source.include_folders) add("-I ", folder);
  for (const std::string& file : source.forced_includes) add("-include ", file);
  for (const std::string& flag : source.cl_flags) add("", flag);
  if (source.has_32_bit_addresses) add("", "-m32");
  if (source.cuda_standard != SourceOptions().cuda_standard) add("-std=", source.cuda_standard);
  if (source.standard != SourceOptions().standard) add("-cl-std=", source.standard);
  if (input.kernel_names.size() > 1 ||
      (!options.entry.empty() && LanguageOf(options.path, source.language) == Language::kHlsl))
    add("--entry ", spellings.Shortest(kernel.name));
  add("--global ", kernel.required_local_size ? Triple(*kernel.required_local_size) : "1");
  for (const Parameter& parameter : kernel.parameters) {
    parameter.type == kDynamicSharedType ? add("--shared ", "1024")
                                         : add("--arg ", ExampleArgument(parameter));
  }
  return command;
}

std::string ExampleCommand(const InputOptions& options, const Input& input, const Kernel& kernel) {
  return ExampleCommand(options, input, KernelSpellings(input.kernel_names), kernel);
}

bool IsListed(const std::string& kernel, const Input& input) {
  return input.entry.empty() || input.entry == kernel;
}

std::string DescribeKernels(const InputOptions& options, const Input& input,
                            const Reflection& reflection) {
  std::string text;
  const auto add = [&](const std::string& paragraph) {
    text += (text.empty() ? "" : "\n") + paragraph;
  };
  const KernelSpellings spellings(input.kernel_names);
  for (const Kernel& kernel : reflection.kernels) {
    if (IsListed(kernel.name, input))
      add(DescribeKernel(kernel, ExampleCommand(options, input, spellings, kernel)));
  }
  for (const RefusedKernel& kernel : reflection.refused) {
    if (IsListed(kernel.name, input)) {
      add(fmt::format("{}\n  cannot run: {}\n", Demangle(kernel.name), kernel.reason));
    }
  }
  std::string constants;
  for (const SpecConstant& constant : reflection.spec_constants) {
    constants += fmt::format("  {}\n", DescribeSpecConstant(constant));
  }
  if (!constants.empty()) add("Specialization constants, for --spec\n" + constants);
  return text;
}

std::string DescribeDevices(std::span<const DeviceInfo> devices) {
  std::string text;
  for (size_t i = 0; i < devices.size(); ++i) {
    const DeviceInfo& device = devices[i];
    text += fmt::format("{}: {}{}\n  {}, Vulkan {}, {}\n", i, device.name,
                        device.is_default ? " (default)" : "", device.type, device.api_version,
                        device.driver);
    // A device older than Vulkan 1.2 is not asked.
    if (device.subgroup_size != 0) {
      text += fmt::format("  subgroup size: {}\n", device.subgroup_size);
      if (!device.missing_features.empty()) text += WrapWords("lacks:", device.missing_features);
    }
    if (!device.problem.empty()) text += fmt::format("  cannot run kernels: {}\n", device.problem);
  }
  return text;
}

}  // namespace clprintf2vk::cli
