#pragma once

#include <fmt/core.h>

#include <string>

#include "clprintf2vk/run.h"

namespace clprintf2vk::cli {

/// What --stats reports.
inline std::string DescribeRun(const RunResult& result) {
  return fmt::format(
      "ran on {}\n  {} calls, {} messages through the layer\n"
      "  set-up {:.3f} s, compiling {:.3f} s, kernel {:.3f} s, output {:.3f} s",
      result.device, result.calls, result.layer_messages, result.setup_seconds,
      result.compile_seconds, result.kernel_seconds, result.output_seconds);
}

}  // namespace clprintf2vk::cli
