#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "translator/reader/value_reader.h"

// What the modules that vk-run and clprintf2vk compile from CUDA and HIP need beyond OpenCL's.

namespace clprintf2vk::reader {

/// Whether the module says that it was compiled so.
bool IsCuda(const SourceModule& source);

/// Reads a call to one of the functions that our CUDA headers leave to the translator. Has no value
/// for any other `name`.
std::optional<Values> ReadCudaCall(ValueReader& reader, const Instruction& call,
                                   std::string_view name);

/// Clang makes `int* halves[] = {a, b}` a copy of a constant, even if `a` is in shared memory,
/// which global memory cannot point to. If `variable` is such a constant, this gives the address of
/// a private one with its value, and otherwise null.
Value ReadTableOfSharedArrays(ValueReader& reader, const Instruction& variable);

/// Gives a CUDA kernel's parameters the names and types that its source has for them.
void DescribeCudaParameters(Kernel& kernel);

/// The identifier in a variable's C++ name, without its function and namespaces.
std::string PlainVariableName(const std::string& name);

}  // namespace clprintf2vk::reader
