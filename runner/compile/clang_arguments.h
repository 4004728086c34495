#pragma once

#include <string>
#include <vector>

#include "runner/compile/source.h"

// The parts of Clang's command line that are the same for every language.

namespace clprintf2vk {

/// Clang reads any word that starts with @ as a file of options, even an option's value.
std::string AsPath(const std::string& path);

/// Adds the user's macros, folders, forced includes and choice of warnings.
void AddPreprocessorOptions(std::vector<std::string>& command, const SourceOptions& options);

/// Throws Error unless Clang will be able to read the file.
void RequireReadable(const std::string& path);

}  // namespace clprintf2vk
