#pragma once

#include <string>

// An optimizer may drop any access to a private array, and so the overrun that a check should
// report. What it leaves does not even show that there was an array. So Clang is asked to log the
// code as it was before, which takes no second run.

namespace clprintf2vk {

/// The option of LLVM's that does so.
inline constexpr const char* kLogUnoptimizedCode = "-print-before=annotation2metadata";

/// Removes that code from Clang's log. Returns whether it has a private array, even in a struct.
bool TakeLoggedArrays(std::string& log);

}  // namespace clprintf2vk
