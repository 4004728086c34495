#pragma once

#include <string>

#include "translator/reader/module_reader.h"

namespace clprintf2vk::reader {

/// Reads one function into verified IR, with its parameters and result taken apart into scalars.
/// Throws LocatedError.
ir::Function* ReadFunction(ModuleReader& module, Id id);

/// The scalars of a module-scope constant, with specialization constants at their defaults. Any
/// instructions that do not fold away are left in `scratch`.
ir::Values FoldConstant(ModuleReader& module, ir::Function& scratch, Id id);

/// The function's name, or its id if it has none.
std::string FunctionName(const SourceModule& source, Id id);

}  // namespace clprintf2vk::reader
