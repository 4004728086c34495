#pragma once

#include <string_view>

namespace clprintf2vk::hosted {

/// Writes "vk-run: SEVERITY: MESSAGE" on standard error. An error makes vk-run's status 1, so it is
/// for what we refuse to do, and not for a status that the program is meant to read.
void ReportError(std::string_view message);
void ReportWarning(std::string_view message);

/// Writes kernels' text to standard output, after what the program has given the C library.
void PrintText(std::string_view text);

}  // namespace clprintf2vk::hosted
