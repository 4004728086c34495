#pragma once

#include <cstddef>
#include <map>
#include <span>
#include <vector>

#include "clprintf2vk/stream.h"
#include "translator/spirv/generator.h"

namespace clprintf2vk::transport {

using spirv::Code;
using spirv::CodeValue;

/// A 32-bit value that an instruction has already made.
inline CodeValue AsWord(Code& code, spirv::Id id) { return {&code, id}; }

/// A 32-bit variable of each invocation, which starts as zero.
class PrivateWord {
 public:
  explicit PrivateWord(spirv::Generator& generator) : generator_(generator) {}

  CodeValue Get(Code& code) { return AsWord(code, code.Load(Variable())); }
  void Set(CodeValue value) { value.code->Store(Variable(), value.id); }
  bool is_used() const { return variable_ != 0; }

 private:
  spirv::Id Variable() {
    if (variable_ == 0) variable_ = generator_.PrivateWord();
    return variable_;
  }

  spirv::Generator& generator_;
  spirv::Id variable_ = 0;
};

/// The words two at a time, as 64-bit values. An odd one out is padded with zero.
std::vector<spirv::Id> Pairs(Code& code, std::span<const spirv::Id> words);

/// The active lanes of a subgroup, counted.
struct LaneCount {
  CodeValue total;
  CodeValue rank;  ///< How many lie below this one.
};
LaneCount CountActiveLanes(Code& code);

/// Device code that reaches a stream's parameters and memory. Memory is reached by address, since
/// the bounds checks on a descriptor would be most of what a driver has to compile for a call.
class StreamAccess {
 public:
  /// `loads_at_entry` is for Quirk::kInlinedCalls. lavapipe compiles a uniform's load, with its
  /// bounds check, at every call. Under a branch, 22.3 also makes it once for each lane.
  StreamAccess(spirv::Generator& generator, uint32_t descriptor_set, bool loads_at_entry);

  /// Call it after the last of the others.
  void Finish();

  /// The member of StreamParameters at `offset`.
  CodeValue Parameter(Code& code, size_t offset);
  CodeValue Address(Code& code, size_t offset);

  /// Adds to the word at `address`, or to the member of StreamCounters at `offset`. Each returns
  /// the value before.
  CodeValue AtomicAdd(CodeValue address, CodeValue addend);
  CodeValue AddToCounter(size_t offset, CodeValue addend);

  /// Stores are volatile, which keeps their order and keeps a hung kernel from holding them back.
  void Store(CodeValue address, spirv::Id value, uint32_t bits);
  /// Likewise, for StreamOptions::stores_by_exchange.
  void Exchange(CodeValue address, spirv::Id value, uint32_t bits);
  /// Stores a byte of 1.
  void SetByte(CodeValue address);

 private:
  spirv::Id Pointer(CodeValue address, uint32_t bits);
  spirv::Id Atomic(spv::Op op, CodeValue address, spirv::Id value, uint32_t bits);

  CodeValue LoadParameter(Code& code, size_t offset);

  spirv::Generator& generator_;
  spirv::Editor& module_;
  bool loads_at_entry_;
  spirv::Id parameters_ = 0;
  std::map<size_t, PrivateWord> loaded_at_entry_;  ///< By offset.
};

}  // namespace clprintf2vk::transport
