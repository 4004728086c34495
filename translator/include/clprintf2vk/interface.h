#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "clprintf2vk/reflection.h"

// What a Kernel module offers its host. Reading it costs a small part of translating the module,
// so a host can leave each kernel alone until it is launched.

namespace clprintf2vk {

/// A parameter as the source has it. The strings are empty where the module does not tell.
struct ParameterDeclaration {
  std::string type;          ///< Such as "uint*", or the name of a typedef.
  std::string qualifiers;    ///< Any of "const", "restrict" and "volatile", with spaces between.
  bool is_constant = false;  ///< It points into the constant address space.
};

struct KernelSignature {
  /// Only the name, the parameters, the required sizes and the pointers' width are set.
  Kernel kernel;
  std::vector<ParameterDeclaration> declarations;  ///< One for each parameter.
  std::optional<std::array<uint32_t, 3>> local_size_hint;
  std::string vector_type_hint;  ///< Such as "float4".

  /// It may reach a writable program-scope variable, so it must be translated along with the other
  /// kernels that may.
  bool shares_variables = false;
  /// Why it cannot be translated. An empty one is no promise that it can.
  std::string refusal;
  bool has_unresolved_import = false;  ///< That is what `refusal` is about.
};

struct ModuleInterface {
  std::vector<KernelSignature> kernels;
  std::vector<SpecConstant> spec_constants;
  uint64_t variable_bytes = 0;  ///< Of the writable program-scope variables.
};

/// Throws Error unless the module is a Kernel module.
ModuleInterface ReadInterface(std::span<const uint32_t> module);

/// The module with plain constants for its specialization constants. `values` holds bits by id, and
/// the others keep their defaults.
std::vector<uint32_t> FreezeSpecConstants(std::span<const uint32_t> module,
                                          const std::map<uint32_t, uint64_t>& values);

/// The module with only the kernels named. The others stay as plain functions.
std::vector<uint32_t> KeepKernels(std::span<const uint32_t> module,
                                  const std::set<std::string_view>& names);

}  // namespace clprintf2vk
