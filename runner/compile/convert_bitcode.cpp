#include "runner/compile/convert_bitcode.h"

#include <array>
#include <chrono>
#include <span>
#include <thread>

#include "clprintf2vk/translate.h"
#include "runner/compile/compiler_output.h"
#include "runner/compile/mend_llvm_ir.h"

namespace clprintf2vk {
namespace {

/// With this much bitcode, a conversion that fails wastes more time than a needless second try.
constexpr size_t kLargeBitcodeBytes = 64 << 10;
constexpr std::chrono::milliseconds kPollInterval{1};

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

/// Takes bitcode through its text, in which it is mended, to llvm-spirv.
class SecondTry {
 public:
  SecondTry(std::string_view bitcode, const std::vector<std::string>& clang_command,
            const std::vector<std::string>& converter_command)
      : steps_{Filter(ChangeForm(clang_command, "-S")), Filter(ChangeForm(clang_command, "-c")),
               Filter(converter_command)} {
    steps_[0].Feed(bitcode);
  }

  bool is_over() const { return step_ == steps_.size(); }
  /// Once it is over. No value if mending does not help.
  std::optional<Subprocess::Result>& result() { return result_; }

  bool CanAdvanceAtOnce() const { return !is_over() && steps_[step_].HasEnded(); }

  /// Waits for the step that is running, and starts the next.
  void Advance() {
    const bool has_text = step_ == 0;
    Subprocess::Result step = steps_[step_++].Wait();
    const std::string code = has_text ? MendLlvmIr(step.output) : step.output;
    if (!step.succeeded() || (has_text && code == step.output)) {
      step_ = steps_.size();
    } else if (is_over()) {
      result_ = std::move(step);
    } else {
      steps_[step_].Feed(code);
    }
  }

 private:
  std::array<Filter, 3> steps_;
  size_t step_ = 0;
  std::optional<Subprocess::Result> result_;
};

}  // namespace

void Filter::Feed(std::string_view input) {
  if (input_) input_->SendAll(std::as_bytes(std::span(input)));
  input_.reset();
}

Subprocess::Result ConvertBitcode(std::string_view bitcode, Filter& converter,
                                  const std::vector<std::string>& clang_command,
                                  const std::vector<std::string>& converter_command) {
  converter.Feed(bitcode);
  std::optional<SecondTry> second;
  if (bitcode.size() >= kLargeBitcodeBytes)
    second.emplace(bitcode, clang_command, converter_command);
  while (second && !second->is_over() && !converter.HasEnded()) {
    second->CanAdvanceAtOnce() ? second->Advance() : std::this_thread::sleep_for(kPollInterval);
  }
  Subprocess::Result first = converter.Wait();
  if (first.succeeded() && !MayHaveCutCases(LoadWords(std::as_bytes(std::span(first.output)))))
    return first;

  if (!second) second.emplace(bitcode, clang_command, converter_command);
  while (!second->is_over()) second->Advance();
  return std::move(second->result()).value_or(Subprocess::Result{1, "", std::move(first.errors)});
}

}  // namespace clprintf2vk
