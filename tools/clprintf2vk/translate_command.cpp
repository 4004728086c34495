#include "tools/clprintf2vk/translate_command.h"

#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include "clprintf2vk/translate.h"
#include "runner/platform/files.h"
#include "tools/arguments/number.h"
#include "tools/arguments/usage_error.h"
#include "tools/cli/input.h"
#include "tools/cli/kernel_names.h"
#include "tools/clprintf2vk/c_header.h"

namespace clprintf2vk::cli {
namespace {

void CheckOutputs(const TranslateCommand& command) {
  if (command.output == kStandardStream && !command.assembly && isatty(STDOUT_FILENO) != 0) {
    FailUsage("standard output is a terminal; redirect it, or add -S for assembly");
  }
  std::vector<std::string> paths;
  for (const auto& path : {std::optional(command.output), command.reflect, command.depfile}) {
    if (!path || path->empty()) continue;
    for (const std::string& input : command.input.paths()) {
      if (IsSameFile(*path, input)) FailUsage("writing {} would replace the input", *path);
    }
    for (const std::string& earlier : paths) {
      if (*path == earlier || IsSameFile(*path, earlier))
        FailUsage("two outputs are both {}", *path);
    }
    paths.push_back(*path);
  }
}

Translation TranslateInput(const Input& input, const TranslateCommand& command) {
  const InputOptions& wanted = command.input;
  TranslateOptions options{
      .entry = input.entry, .plain_printf = command.plain_printf, .check_all = wanted.check};
  const bool changes_module =
      !wanted.specs.empty() || command.plain_printf ||
      (!input.entry.empty() && input.kernel_names != std::vector{input.entry});
  if (changes_module && ReadReflection(input.words)) {
    FailUsage(
        "the module is already translated\n"
        "  note: apply --entry, --spec and --plain-printf to the original");
  }
  if (!wanted.specs.empty()) {
    // Only a translation tells the constants' types.
    const Translation trial = Translate(input.words, {.entry = input.entry, .standalone = false});
    options.spec_values = ParseSpecValues(wanted.specs, trial.reflection);
  }
  Translation translation = Translate(input.words, options);
  if (wanted.check && translation.reflection.kernels.front().is_shader) {
    FailUsage("only vk-run takes --check for a Shader module, which {} is", wanted.path);
  }
  return translation;
}

void ListInexactCalls(const Translation& translation, Console& console) {
  std::vector<std::string> lines;
  for (const InexactCall& call : translation.inexact_calls) {
    const PrintSite& site = translation.reflection.sites.at(call.site);
    const std::string place = site.location.file.empty()
                                  ? Demangle(site.kernel)
                                  : fmt::format("{}:{}", site.location.file, site.location.line);
    std::string line =
        fmt::format("\n  {}: {}: {}", place,
                    site.format ? Quoted(*site.format) : "a format built at run time", call.reason);
    // An inlined or unrolled call has many sites.
    if (lines.empty() || lines.back() != line) lines.push_back(std::move(line));
  }
  if (lines.empty()) return;
  std::string message = "a stock validation layer may not show these calls exactly, as vk-run does";
  for (const std::string& line : lines) message += line;
  console.Report("note", message);
}

std::string Reflect(const Translation& translation, const TranslateCommand& command) {
  if (!command.reflect_is_header) return ToJson(translation.reflection);
  if (translation.reflection.checked)
    FailUsage("only vk-run can run a checked module, so it has no C header");
  for (const Kernel& kernel : translation.reflection.kernels) {
    if (std::ranges::count(kernel.launch_fields, LaunchField::Kind::kAddressMap,
                           &LaunchField::kind) == 0)
      continue;
    FailUsage(
        "kernel '{}' converts 32-bit pointers, and a C header has no address map for that\n  note: "
        "compile it for a 64-bit target, or follow the JSON reflection",
        kernel.name);
  }
  return WriteCHeader(translation, std::filesystem::path(*command.reflect).stem().string());
}

void Execute(const TranslateCommand& command, Console& console) {
  CheckOutputs(command);
  const Input input = LoadInput(command.input, console);
  const Translation translation = TranslateInput(input, command);
  for (const std::string& warning : translation.warnings) console.Warn(warning);
  for (const RefusedKernel& kernel : translation.reflection.refused) {
    console.Warn(fmt::format("'{}' is left out: {}", Demangle(kernel.name), kernel.reason));
  }

  const std::string assembly = command.assembly ? Disassemble(translation.module) : "";
  const std::string reflection = command.reflect ? Reflect(translation, command) : "";
  const std::string_view binary(reinterpret_cast<const char*>(translation.module.data()),
                                std::span(translation.module).size_bytes());
  std::vector<OutputFile> files;
  if (!command.output.empty())
    files.push_back({command.output, command.assembly ? assembly : binary});
  if (command.reflect) files.push_back({*command.reflect, reflection});
  const std::string rule = fmt::format("{}: {}{}\n", EscapeForMake(std::string(files[0].path)),
                                       EscapeForMake(command.input.path), input.prerequisites);
  if (command.depfile) files.push_back({*command.depfile, rule});
  WriteFiles(files);
  if (!command.quiet) ListInexactCalls(translation, console);
}

}  // namespace

void TranslateMain(std::vector<std::string> words, Console& console) {
  const auto parsed = ParseTranslateCommand(std::move(words));
  if (const auto* reply = std::get_if<Reply>(&parsed)) return console.Print(reply->text);
  Execute(std::get<TranslateCommand>(parsed), console);
}

}  // namespace clprintf2vk::cli
