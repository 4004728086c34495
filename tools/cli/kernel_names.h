#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "runner/platform/symbol_names.h"

namespace clprintf2vk::cli {

/// The ways to spell a module's kernels: by the exact name, demangled, or with the parameters,
/// template arguments or namespaces left out.
class KernelSpellings {
 public:
  explicit KernelSpellings(std::span<const std::string> names);

  /// The exact name that the user means. Throws a UsageError that lists the candidates.
  std::string Resolve(const std::string& wanted) const;

  /// The shortest spelling that resolves to `name`.
  std::string Shortest(const std::string& name) const;

 private:
  /// The kernels that a spelling fits at the most exact level where it fits any.
  struct Matches {
    size_t level = 0;
    std::vector<std::string> names;
  };

  std::vector<std::string> names_;
  std::map<std::string, Matches> matches_;
};

/// The name with nothing but its last identifier, if it is a C++ one.
std::string PlainName(const std::string& name);

/// One indented line for each name, for the end of a message.
std::string ListKernelNames(std::span<const std::string> names);

}  // namespace clprintf2vk::cli
