#include "runner/compile/convert_bitcode.h"

#include <span>

#include "runner/compile/mend_llvm_ir.h"

namespace clprintf2vk {
namespace {

/// Clang changes LLVM's code between its two forms as llvm-dis and llvm-as do, which may not be
/// installed. `form` is -S or -c.
std::vector<std::string> ChangeForm(const std::vector<std::string>& clang_command,
                                    const char* form) {
  std::vector<std::string> command{
      clang_command[0], form, "-emit-llvm", "-x", "ir", "-", "-o", "-"};
  command.insert(command.end(), {"-fno-discard-value-names", "-fno-crash-diagnostics", "-Xclang",
                                 "-disable-llvm-passes"});
  for (const std::string& word : clang_command) {
    if (word.starts_with("--target=")) command.push_back(word);
    if (word == "-no-opaque-pointers") command.insert(command.end(), {"-Xclang", word});
  }
  return command;
}

}  // namespace

Subprocess::Result Filter::Run(std::string_view input) {
  if (input_) input_->SendAll(std::as_bytes(std::span(input)));
  input_.reset();
  return process_.Wait();
}

std::optional<std::string> ConvertMendedBitcode(std::string_view bitcode,
                                                const std::vector<std::string>& clang_command,
                                                std::vector<std::string> converter_command) {
  Filter disassembler(ChangeForm(clang_command, "-S"));
  Filter assembler(ChangeForm(clang_command, "-c"));
  Filter converter(std::move(converter_command));
  const Subprocess::Result text = disassembler.Run(bitcode);
  const std::string mended = MendLlvmIr(text.output);
  if (!text.succeeded() || mended == text.output) return std::nullopt;
  const Subprocess::Result assembled = assembler.Run(mended);
  if (!assembled.succeeded()) return std::nullopt;
  Subprocess::Result converted = converter.Run(assembled.output);
  if (!converted.succeeded()) return std::nullopt;
  return std::move(converted.output);
}

}  // namespace clprintf2vk
