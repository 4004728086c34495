#pragma once

#include "translator/reader/module_reader.h"

namespace clprintf2vk::reader {

/// A function with no parameters that takes an entry point's arguments from the argument block and
/// calls it. Fills in the name, the parameters and the required sizes of `kernel`.
ir::Function* ReadKernel(ModuleReader& module, const EntryPoint& entry, Kernel& kernel);

/// Fills in as much of `kernel`, and reads none of its code.
void ReadSignature(ModuleReader& module, const EntryPoint& entry, Kernel& kernel);

}  // namespace clprintf2vk::reader
