#pragma once

#include "clprintf2vk/target.h"
#include "translator/reader/source_module.h"

namespace clprintf2vk::reader {

/// Throws Error if an entry point asks for float arithmetic other than it would get on the target.
void CheckFloatModes(const SourceModule& source, Id entry, const Target& target);

}  // namespace clprintf2vk::reader
