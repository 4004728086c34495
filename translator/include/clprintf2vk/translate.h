#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "clprintf2vk/error.h"
#include "clprintf2vk/reflection.h"
#include "clprintf2vk/target.h"

namespace clprintf2vk {

inline constexpr size_t kMaxModuleBytes = size_t{64} << 20;

struct TranslateOptions {
  /// The exact name of the one kernel to translate. Empty means every kernel.
  std::string entry;
  /// New defaults, as bits, for the module's own specialization constants, by id.
  std::map<uint32_t, uint64_t> spec_values;
  /// Test every memory access against its object's bounds. Only vk-run can run the result.
  bool check_bounds = false;
  /// Use 8-bit and 16-bit types in memory. Without them such accesses are emulated on words.
  bool narrow_types = true;
  /// Add the DebugPrintf instructions that a stock layer shows, and store the reflection in the
  /// module. A caller that runs the result at once through the runner needs neither.
  bool standalone = true;
  Target target{};
  /// Keep those DebugPrintf instructions to the formats that the layer documents, for other tools
  /// that read them. More calls are then inexact.
  bool plain_printf = false;
  /// Where the target limits a work-item's loop iterations, let a large kernel gain loops that make
  /// it compile faster. If it then hits the limit, the caller should translate it without them.
  bool may_spend_iterations = false;
  /// Add to `check_bounds`, which this implies, the checks that cost more: races, barrier
  /// divergence, uninitialized values, misaligned accesses and division by zero.
  bool check_all = false;
  /// Have a checked 64-bit module keep real addresses in memory, as an unchecked one does. Only
  /// runtime.h can run the result, and only at once.
  bool host_addresses = false;
};

/// A call whose text a stock validation layer cannot show exactly.
struct InexactCall {
  uint32_t site = 0;  ///< An index into Reflection::sites.
  std::string reason;
};

struct Translation {
  std::vector<uint32_t> module;
  Reflection reflection;
  std::vector<std::string> warnings;
  std::vector<InexactCall> inexact_calls;
  bool was_translated = false;       ///< The input was a translated module, and came back as it is.
  bool spends_iterations = false;    ///< TranslateOptions::may_spend_iterations was put to use.
  bool maps_host_addresses = false;  ///< TranslateOptions::host_addresses was put to use.
};

/// The words of a SPIR-V file in either byte order. Throws an Error that says what the bytes are
/// if they are not SPIR-V.
std::vector<uint32_t> LoadWords(std::span<const std::byte> file);

/// The names of a module's compute entry points, in order.
std::vector<std::string> KernelNames(std::span<const uint32_t> module);

/// Turns a Kernel module, or a Shader module that prints, into a valid Vulkan 1.2 compute module.
/// A module that is already translated comes back as it is.
///
/// A kernel that cannot be translated is listed in Reflection::refused. Throws Error if that leaves
/// none, or if the module is malformed. Safe to call from several threads at once.
Translation Translate(std::span<const uint32_t> module, const TranslateOptions& options = {});

}  // namespace clprintf2vk
