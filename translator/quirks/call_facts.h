#pragma once

#include <functional>
#include <set>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "translator/ir/module.h"

namespace clprintf2vk {

/// A kernel with fewer instructions than this, calls included, compiles quickly as it is.
inline constexpr uint64_t kMediumKernel = 1000;
/// One with fewer than this gains no loop.
inline constexpr uint64_t kLargeKernel = 6000;
/// A shared body must save this many instructions, to pay for its loop.
inline constexpr uint64_t kLeastSaving = 600;
/// The most that is copied to a shared body for one argument.
inline constexpr uint64_t kMostCopiedBytes = 1024;

/// Visits each operand that is a parameter or a variable's address, its root, or an offset from
/// one.
void ForEachPointerUse(
    const ir::Function& function,
    const std::function<void(const ir::Inst* user, size_t operand, ir::Value root)>& visit);

/// Whether it matters which other work-items run `inst` at the same time.
bool Synchronizes(const ir::Inst* inst);

/// Whether it adds a constant to a parameter, a variable's address or the like.
bool IsFixedOffset(const ir::Inst* inst);
std::pair<ir::Value, uint64_t> BaseAndOffset(ir::Value pointer);

/// The bytes that a function reaches through a pointer.
struct Footprint {
  bool is_known = true;
  /// The pointer is used for more than accesses, so the bytes may be reached in other ways.
  bool escapes = false;
  bool is_written = false;
  uint64_t begin = ~uint64_t{0};
  uint64_t end = 0;
  uint32_t unit = 8;  ///< Divides the offset and the size of each access.

  bool is_empty() const { return begin >= end; }
  void Add(const Footprint& other, uint64_t offset);
};
using Footprints = std::unordered_map<ir::Value, Footprint>;

/// What a callee would cost if it were inlined, and what it reaches. Each is measured once.
class CallFacts {
 public:
  /// Whether `callee` is large, and does nothing that ties it to one call. It must be prepared.
  bool MayShare(const ir::Function& callee);
  /// One more than the greatest height of the shareable functions that it calls.
  uint32_t CalleeHeight(const ir::Function& callee) { return FactsOf(callee).height; }
  uint32_t KernelHeight(const ir::Function& kernel) { return Measure(kernel).height; }
  /// How many instructions the driver will see.
  uint64_t CalleeSize(const ir::Function& callee) { return FactsOf(callee).size; }
  /// How many accesses it makes at constant offsets from its parameters.
  uint64_t FixedAccesses(const ir::Function& callee) { return FactsOf(callee).fixed_accesses; }
  uint64_t KernelSize(const ir::Function& kernel) { return Measure(kernel).size; }
  bool IsLarge(const ir::Function& kernel) { return KernelSize(kernel) >= kLargeKernel; }

  bool AccessesImages(const ir::Function& callee) { return !FactsOf(callee).texel_kinds.empty(); }
  /// Whether it takes texels as more than one of floats, signed and unsigned integers.
  bool MixesTexels(const ir::Function& kernel) { return Measure(kernel).texel_kinds.size() > 1; }

  /// For each parameter and variable that `function` uses.
  Footprints FindFootprints(const ir::Function& function);
  Footprint FootprintOf(const ir::Function& callee, size_t parameter);
  /// Whether it reaches the private variables of others only at offsets from its parameters.
  bool IsConfined(const ir::Function& callee) { return FactsOf(callee).is_confined; }
  /// Whether a confined function may reach private memory through this parameter.
  bool MayReachPrivate(const ir::Function& callee, size_t parameter) {
    return FactsOf(callee).private_pointers.contains(callee.parameters[parameter]);
  }
  /// Whether it is confined, and has so many accesses of each word that even a lone call gains by
  /// working on copies, which stay in registers.
  bool PrefersCopies(const ir::Function& callee);

 private:
  struct Facts {
    uint64_t size = 0;
    uint64_t fixed_accesses = 0;
    uint32_t height = 1;
    bool is_tied_to_call = false;
    bool is_confined = true;
    std::set<TexelKind> texel_kinds;
    std::unordered_set<const ir::Inst*> private_pointers;  ///< Among its parameters.
    Footprints footprints;
  };

  void NoteReach(const ir::Inst* inst, Facts& facts);
  Facts Measure(const ir::Function& function);
  const Facts& FactsOf(const ir::Function& callee);

  std::unordered_map<const ir::Function*, Facts> facts_;
};

}  // namespace clprintf2vk
