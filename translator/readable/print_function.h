#pragma once

#include <span>
#include <vector>

#include "translator/readable/call_parts.h"
#include "translator/readable/shared_functions.h"

namespace clprintf2vk {

/// Parts of one call that share a message, as far as the layers' limits allow.
using Run = std::vector<CallPart>;

/// SPIR-V allows a function 255 parameters.
inline constexpr size_t kMaxRunWords = 240;

/// The words of all the parts, in order.
spirv::Words ArgumentsOf(std::span<const Run> runs);

/// Whether the runs are worth printing from one loop: they have the same values' formats, one of
/// them costly, and little of their text differs. Drivers inline every function, so nothing but a
/// loop lets calls share their code.
bool CanShareLoop(std::span<const Run> runs);

struct PrintFunction {
  spirv::Id id = 0;
  bool splits = false;  ///< A run takes several messages.
};

/// Defines a function that takes ArgumentsOf(runs) and prints one run, or several that
/// CanShareLoop.
PrintFunction DefinePrintFunction(std::span<const Run> runs, ValueShower& values,
                                  SharedFunctions& functions);

}  // namespace clprintf2vk
