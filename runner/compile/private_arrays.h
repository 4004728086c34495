#pragma once

#include <optional>
#include <string>
#include <vector>

#include "runner/platform/subprocess.h"

// An optimizer may drop any access to a private array, and so the overrun that a check should
// report. What it leaves does not even show that there was an array. So the code is looked at
// between Clang's front end and its optimizer.

namespace clprintf2vk {

/// Does what `clang_command` does, whose last word is an OpenCL source, unless that has a private
/// array, even in a struct. `front_end_options` go only to the run that reads the source.
std::optional<Subprocess::Result> OptimizeUnlessPrivateArray(
    const std::vector<std::string>& clang_command,
    const std::vector<std::string>& front_end_options);

}  // namespace clprintf2vk
