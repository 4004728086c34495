#pragma once

#include <string>
#include <string_view>

// An optimizer may drop any access to a private array, and so the overrun that a check should
// report. So between Clang's front end and its optimizer, each array is shown to a function that
// might read and write it. The translator ignores those calls, and moves to registers what it can.
// Where that is not enough, the code reaches the array through a pointer that a function returns.
// A constant table is said to be set elsewhere, and the translator folds its loads itself.

namespace clprintf2vk {

/// LLVM's `code`, as Clang's front end wrote it, changed so that the optimizer keeps the accesses
/// of its private arrays and constant tables, even in structs.
std::string KeepArrays(std::string_view code);

}  // namespace clprintf2vk
