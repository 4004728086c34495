#pragma once

#include <span>
#include <string>

namespace clprintf2vk::cli {

/// A C++ kernel's name and parameters, a SYCL kernel's type, or else the name as it is.
std::string Demangle(const std::string& name);

/// The one of `names` that the user means: by its exact name, demangled, or with its parameters,
/// template arguments or namespaces left out. Throws a UsageError that lists the candidates.
std::string ResolveKernelName(std::span<const std::string> names, const std::string& wanted);

/// The shortest spelling that ResolveKernelName takes for `name`, which is one of `names`.
std::string ShortestSpelling(std::span<const std::string> names, const std::string& name);

/// One indented line for each name, for the end of a message.
std::string ListKernelNames(std::span<const std::string> names);

}  // namespace clprintf2vk::cli
