#pragma once

#include <cstdint>
#include <list>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "runner/hosted/session.h"

namespace clprintf2vk::cuda {

/// The program's kernels and variables, by the addresses that stand for them in host code. Each
/// source file registers its own before main, and its module is translated when it is first needed.
class Registry {
 public:
  struct File {
    /// A `__managed__` variable is a pointer on both sides, to memory that both can reach.
    struct ManagedVariable {
      std::string name;
      DeviceBuffer memory;
    };
    std::vector<uint32_t> words;
    std::vector<ManagedVariable> managed_variables{};
    std::optional<hosted::Module> module{};
  };

  File& AddFile(std::vector<uint32_t> words) { return files_.emplace_back(File{std::move(words)}); }
  void AddName(File& file, const void* address, std::string name);
  bool Knows(const void* address) const { return names_.contains(address); }

  /// Each throws a Refusal if the address stands for no such thing.
  const hosted::ModuleKernel& KernelAt(const void* address);
  DeviceBuffer VariableAt(const void* address);

  /// The memory of each `__managed__` variable. It outlives Unload, since host code points to it.
  std::vector<DeviceBuffer> ManagedVariables() const;

  /// The other variables start afresh.
  void Unload();

 private:
  struct Name {
    File* file = nullptr;
    std::string text;
    std::optional<hosted::ModuleKernel> kernel{};
  };

  void RequireSameLambdas(const File& file) const;

  std::list<File> files_;
  std::map<const void*, Name> names_;
};

}  // namespace clprintf2vk::cuda
