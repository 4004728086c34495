#include "tools/vk-run/loop_limit_retry.h"

#include <string>
#include <string_view>
#include <vector>

#include "clprintf2vk/stream.h"

namespace clprintf2vk::cli {
namespace {

bool HitLoopLimit(const Error& error) {
  return error.code() == ErrorCode::kUnfinished &&
         std::string_view(error.what()).find(LoopLimitNotes()) != std::string_view::npos;
}

}  // namespace

RunResult RunWithinLoopLimit(Device& device, const Program& program,
                             std::span<const Argument> arguments, const Launch& launch,
                             const Output& output, const RunOptions& options) {
  if (!program.translation().spends_iterations)
    return device.Run(program, arguments, launch, output, options);

  std::vector<std::string> held;
  Output holding = output;
  holding.on_text = [&](std::string_view text) { held.emplace_back(text); };
  const auto release = [&] {
    for (const std::string& text : held) output.on_text(text);
  };
  RunResult result;
  try {
    result = device.Run(program, arguments, launch, holding, options);
  } catch (const Error& error) {
    if (!HitLoopLimit(error)) {
      release();
      throw;
    }
    TranslateOptions plain = program.options();
    plain.may_spend_iterations = false;
    return device.Run(program.Retranslate(plain), arguments, launch, output, options);
  }
  release();
  return result;
}

}  // namespace clprintf2vk::cli
