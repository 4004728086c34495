#pragma once

#include "clprintf2vk/target.h"
#include "translator/reader/source_module.h"

namespace clprintf2vk::reader {

/// Throws Error if an entry point asks for float arithmetic other than it would get on the target.
void CheckFloatModes(const SourceModule& source, Id entry, const Target& target);

/// Throws Error if the arithmetic instruction that makes `result` names another rounding mode, as
/// LLVM's constrained operations do.
void RequireRoundingToNearest(const SourceModule& source, Id result);

}  // namespace clprintf2vk::reader
