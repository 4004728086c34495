#include "tests/support/kernels.h"

#include <algorithm>
#include <cstdlib>
#include <filesystem>

#include "clprintf2vk/fail.h"
#include "runner/platform/files.h"
#include "tests/support/programs.h"

namespace clprintf2vk::test {
namespace {

/// FNV-1a, which unlike std::hash is the same on every machine.
std::string CacheName(std::string_view source, const SourceOptions& options) {
  uint64_t hash = 0xCBF29CE484222325;
  const auto add = [&](std::string_view text) {
    for (const unsigned char byte : text) hash = (hash ^ byte) * 0x100000001B3;
    hash = (hash ^ text.size()) * 0x100000001B3;
  };
  add(source);
  add(options.standard);
  add(options.optimization);
  if (options.has_32_bit_addresses) add("-m32");
  for (const auto* list : {&options.defines, &options.include_folders, &options.cl_flags}) {
    for (const std::string& item : *list) add(item);
    add("");
  }
  return fmt::format("{:016x}.spv", hash);
}

Module Compile(std::string_view source, const SourceOptions& options) {
  const TempFolder folder;
  return CompileOpenCl(folder.Write("kernel.cl", source), options).words;
}

}  // namespace

Module OpenClModule(std::string_view source, const SourceOptions& options) {
  const char* const cache = std::getenv("CLPRINTF2VK_MODULE_CACHE");
  if (cache == nullptr) return Compile(source, options);
  const std::filesystem::path path = std::filesystem::path(cache) / CacheName(source, options);
  if (exists(path)) {
    const std::string bytes = ReadFile(path, kMaxModuleBytes);
    return LoadWords(std::as_bytes(std::span(bytes)));
  }
  Module module = Compile(source, options);
  create_directories(path.parent_path());
  const OutputFile file{path, BytesOf(module)};
  WriteFiles({&file, 1});
  return module;
}

Module GlslModule(std::string_view source) { return CompileGlsl(source, "shader.comp").words; }

Module AssemblyModule(std::string_view source) { return Assemble(source, "module.spvasm"); }

Device& SharedDevice() {
  // Unlike a static one, it is destroyed before the driver's and the layer's own globals.
  thread_local Device device;
  return device;
}

RunOutcome TryRun(const Module& module, const std::vector<Argument>& arguments,
                  const Launch& launch, const RunSettings& settings) {
  RunOutcome outcome;
  Output output = settings.output;
  output.on_text = [&](std::string_view text) { outcome.text += text; };
  Device& device = settings.device != nullptr ? *settings.device : SharedDevice();
  try {
    const Program program = settings.check_all
                                ? Program(module, TranslateOptions{.entry = settings.entry,
                                                                   .standalone = false,
                                                                   .check_all = true})
                                : Program(module, settings.entry, settings.check);
    outcome.result = device.Run(program, arguments, launch, output, settings.options);
  } catch (const Error& error) {
    outcome.error = error.what();
  }
  return outcome;
}

std::string RunForText(const Module& module, const std::vector<Argument>& arguments,
                       const Launch& launch, const RunSettings& settings) {
  RunOutcome outcome = TryRun(module, arguments, launch, settings);
  if (!outcome.error.empty()) throw Error(outcome.error);
  return std::move(outcome.text);
}

std::vector<std::string> Lines(std::string_view text) {
  std::vector<std::string> lines;
  while (!text.empty()) {
    lines.emplace_back(text.substr(0, text.find('\n')));
    text.remove_prefix(std::min(lines.back().size() + 1, text.size()));
  }
  return lines;
}

std::vector<std::string> SortedLines(std::string_view text) {
  std::vector<std::string> lines = Lines(text);
  std::ranges::sort(lines);
  return lines;
}

}  // namespace clprintf2vk::test
