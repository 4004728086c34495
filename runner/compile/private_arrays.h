#pragma once

#include <optional>
#include <string>
#include <vector>

#include "runner/platform/subprocess.h"

// An optimizer may drop any access to a private array, and so the overrun that a check should
// report. So between Clang's front end and its optimizer, each array is shown to a function that
// might read and write it. The translator ignores those calls, and moves to registers what it can.

namespace clprintf2vk {

/// Does what `clang_command` does, whose last word is an OpenCL source, but keeps the accesses of
/// its private arrays, even in structs. No value if only unoptimized code would keep them.
/// `front_end_options` go only to the run that reads the source.
std::optional<Subprocess::Result> OptimizeAroundPrivateArrays(
    const std::vector<std::string>& clang_command,
    const std::vector<std::string>& front_end_options);

}  // namespace clprintf2vk
