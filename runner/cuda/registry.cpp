#include "runner/cuda/registry.h"

#include <cstdlib>
#include <cstring>
#include <set>
#include <span>
#include <utility>

#include "clprintf2vk/demangle.h"
#include "clprintf2vk/fail.h"
#include "runner/cuda/context.h"
#include "runner/platform/attachments.h"

namespace clprintf2vk::cuda {
namespace {

/// What Clang passes to __hipRegisterFatBinary.
struct Wrapper {
  uint32_t magic;
  uint32_t version;
  const uint32_t* attachment;  ///< The index of the one that has the file's module.
};

bool NamesLambda(const std::string& name) {
  return Demangle(name).find("{lambda") != std::string::npos;
}

const hosted::Module& Load(Registry::File& file) {
  if (file.module) return *file.module;
  const hosted::Module& module = file.module.emplace(file.words, std::map<uint32_t, uint64_t>{},
                                                     /*follows_host_pointers=*/true);
  for (const auto& [name, memory] : file.managed_variables) {
    const uint64_t address = memory.address();
    if (const std::optional<DeviceBuffer> pointer = module.FindVariable(name))
      hosted::Session::Get().Write(&address, {}, *pointer, {}, {sizeof address});
  }
  return module;
}

/// For the calls before main. The program has no way to ask, and would crash at its first use of
/// the answer.
template <typename Answer>
void QueryOrExit(void** place, Answer answer) {
  if (Query(place, answer) != cudaSuccess) std::exit(EXIT_FAILURE);
}

}  // namespace

void Registry::AddName(File& file, const void* address, std::string name) {
  names_.emplace(address, Name{&file, std::move(name)});
}

const hosted::ModuleKernel& Registry::KernelAt(const void* address) {
  const auto found = names_.find(address);
  Require(found != names_.end(), cudaErrorInvalidDeviceFunction);
  Name& name = found->second;
  if (!name.kernel) {
    if (NamesLambda(name.text)) RequireSameLambdas(*name.file);
    name.kernel.emplace(Load(*name.file), name.text);
  }
  return *name.kernel;
}

// A lambda's name is its number in its function, so one that only one side sees shifts the rest.
void Registry::RequireSameLambdas(const File& file) const {
  std::set<std::string> on_host;
  for (const auto& [address, name] : names_) {
    if (name.file == &file && NamesLambda(name.text)) on_host.insert(name.text);
  }
  for (const std::string& name : KernelNames(file.words)) on_host.erase(name);
  if (on_host.empty()) return;
  Fail(ErrorCode::kUnsupported,
       "the host and the device number their lambdas differently, so '{}' cannot be matched\n"
       "  note: keep lambdas out of code that depends on __CUDA_ARCH__",
       ShownName(*on_host.begin()));
}

DeviceBuffer Registry::VariableAt(const void* address) {
  for (const DeviceBuffer& managed : ManagedVariables()) {
    if (managed.mapped().data() == address) return managed;
  }
  const auto found = names_.find(address);
  Require(found != names_.end(), cudaErrorInvalidSymbol);
  std::optional<DeviceBuffer> variable = Load(*found->second.file).FindVariable(found->second.text);
  if (!variable) throw Refusal{cudaErrorInvalidSymbol};
  return std::move(*variable);
}

std::vector<DeviceBuffer> Registry::ManagedVariables() const {
  std::vector<DeviceBuffer> memories;
  for (const File& file : files_) {
    for (const File::ManagedVariable& variable : file.managed_variables)
      memories.push_back(variable.memory);
  }
  return memories;
}

void Registry::Unload() {
  for (auto& [address, name] : names_) name.kernel.reset();
  for (File& file : files_) file.module.reset();
}

}  // namespace clprintf2vk::cuda

using namespace clprintf2vk::cuda;

void* __hipRegisterFatBinary(const void* wrapper) {
  void* file = nullptr;
  QueryOrExit(&file, [&](Context& context) {
    const std::string module =
        clprintf2vk::ReadOwnAttachment(*static_cast<const Wrapper*>(wrapper)->attachment);
    return &context.registry.AddFile(clprintf2vk::LoadWords(std::as_bytes(std::span(module))));
  });
  return file;
}

void __hipUnregisterFatBinary(void*) {}

int __hipRegisterFunction(void* module, const void* kernel, const char* name, const char*, int,
                          void*, void*, void*, void*, void*) {
  return Call([&](Context& context) {
    context.registry.AddName(*static_cast<Registry::File*>(module), kernel, name);
  });
}

void __hipRegisterVar(void* module, const void* symbol, const char* name, const char*, int, size_t,
                      int, int) {
  Call([&](Context& context) {
    context.registry.AddName(*static_cast<Registry::File*>(module), symbol, name);
  });
}

void __hipRegisterManagedVar(void* module, void** pointer, const void* initial, const char* name,
                             size_t size, unsigned) {
  QueryOrExit(pointer, [&](Context& context) {
    const clprintf2vk::DeviceBuffer memory = NewBuffer(size, MemoryKind::kManaged);
    static_cast<Registry::File*>(module)->managed_variables.push_back({name, memory});
    return std::memcpy(context.allocations.Add(memory, MemoryKind::kManaged), initial, size);
  });
}
