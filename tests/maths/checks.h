#pragma once

#include <functional>
#include <map>
#include <string>

namespace clprintf2vk::maths {

/// For each instruction, by name, a function that runs it on the device and throws an Error at the
/// first wrong result. Names that start with "Op" are core instructions, the others OpenCL.std.
using Checks = std::map<std::string, std::function<void()>>;

void AddFloatChecks(Checks& checks);
void AddIntegerChecks(Checks& checks);
void AddGeometricChecks(Checks& checks);
void AddRelationalChecks(Checks& checks);
void AddMemoryChecks(Checks& checks);
void AddConversionChecks(Checks& checks);

}  // namespace clprintf2vk::maths
