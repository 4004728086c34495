#pragma once

#include <bitset>
#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <memory_resource>
#include <optional>
#include <span>
#include <spirv/unified1/spirv.hpp11>
#include <string>
#include <unordered_map>
#include <vector>

#include "clprintf2vk/reflection.h"
#include "clprintf2vk/target.h"
#include "translator/ir/op.h"

namespace clprintf2vk::ir {

struct Block;
class Function;
class LaunchAbi;
class Module;

constexpr uint64_t Mask(unsigned bits) {
  return bits >= 64 ? ~uint64_t{0} : (uint64_t{1} << bits) - 1;
}
constexpr uint64_t SignBit(unsigned bits) { return uint64_t{1} << (bits - 1); }
constexpr int64_t Signed(uint64_t value, unsigned bits) {
  return static_cast<int64_t>((value ^ SignBit(bits)) - SignBit(bits));
}
constexpr uint64_t AlignUp(uint64_t value, uint64_t unit) {
  return (value + unit - 1) / unit * unit;
}

/// The alignment that is left `offset` bytes after an address aligned to `align`.
constexpr uint32_t AlignAt(uint32_t align, uint64_t offset) {
  const uint64_t both = align | offset;
  return static_cast<uint32_t>(both & (~both + 1));
}

/// A run of bytes with an address.
struct Variable {
  struct Relocation {
    Variable* target = nullptr;
    int64_t addend = 0;
  };
  /// Bytes that a specialization constant adds to a local variable's size.
  struct DynamicSize {
    uint32_t spec_id = 0;
    uint32_t scale = 1;
  };
  /// Every variable is placed at a multiple of this.
  static constexpr uint32_t kPlacedAlign = 8;
  /// Each dynamic part of a size is rounded up to this, and the host counts local memory likewise.
  static constexpr uint32_t kDynamicAlign = 16;

  uint32_t id = 0;  ///< Dense in the module, in order of creation.
  std::string name;
  Space space = Space::kPrivate;
  uint64_t size = 0;
  uint32_t align = 1;
  std::vector<DynamicSize> dynamic_sizes;
  std::optional<uint32_t> parameter;  ///< Set for a local argument.
  bool is_extern_shared = false;      ///< CUDA's, until BindDynamicShared makes it an argument.

  /// A Shader module's buffer. It has no address: every access must start from the variable itself.
  struct Descriptor {
    enum class Kind { kStorage, kUniform, kTexels };
    uint32_t set = 0;
    uint32_t binding = 0;
    Kind kind = Kind::kStorage;

    bool is_read_only() const { return kind != Kind::kStorage; }
  };
  std::optional<Descriptor> descriptor;
  bool is_volatile = false;  ///< A shader's buffer that makes every access to it volatile.

  uint32_t location = 0;     ///< Of its declaration, if that is known and checks need it.
  bool has_vectors = false;  ///< Likewise.

  bool outlives_call = false;  ///< A private variable at module scope.
  bool is_constant = false;
  std::vector<uint8_t> initializer;  ///< The leading bytes; the rest are zero.
  std::map<uint64_t, Relocation> relocations;

  /// The size of an element, for the arrays that PlaceMemory makes.
  uint32_t element_size = 0;
};

/// An instruction and the value that it makes.
struct Inst {
  Op op = Op::kConstant;
  uint8_t bits = 0;  ///< Zero if there is no value.
  /// What an access moves, which may be narrower than its value once integers are widened.
  uint8_t access_bits = 0;
  Space space = Space::kGeneric;  ///< What the pointer's type promised.
  bool is_volatile = false;
  bool is_invariant = false;  ///< A load of memory that never changes.
  /// An access or barrier that a check added for its own use, and that no check looks at.
  bool is_unchecked = false;
  Content content = Content::kNumber;  ///< Of a store or a copy.
  uint32_t align = 1;
  uint32_t id = 0;        ///< Dense in the function.
  uint32_t location = 0;  ///< An index into Module::locations.
  uint64_t immediate = 0;
  Variable* variable = nullptr;
  Function* callee = nullptr;
  std::span<Inst*> operands;
  Block* block = nullptr;
  /// Set when the value is replaced. There are no use lists: a pass ends by sweeping all operands.
  Inst* replacement = nullptr;

  bool is_constant() const { return op == Op::kConstant; }
  bool is(uint64_t value) const { return is_constant() && immediate == (value & Mask(bits)); }
  /// Whether running it twice with the same operands is the same as running it once.
  bool is_pure() const;
  bool has_effect() const;
};

using Value = Inst*;
using Values = std::vector<Value>;

/// The value that stands for `value` after any replacements.
inline Value Resolve(Value value) {
  Value last = value;
  while (last->replacement != nullptr) last = last->replacement;
  if (last != value) value->replacement = last;
  return last;
}

/// Its lists lie next to it in its function's arena. On the heap they would scatter, and each pass
/// over a large function would miss the cache at every block.
struct Block {
  template <typename T>
  using List = std::pmr::vector<T>;

  struct Case {
    uint64_t value = 0;
    uint32_t successor = 0;
  };

  uint32_t index = 0;         ///< Its position in Function::blocks.
  List<Value> insts;          ///< Phis first and the terminator last.
  List<Block*> predecessors;  ///< No block appears twice, here or among the successors.
  List<Block*> successors;
  List<Case> cases;

  // Set by Structurize on the header of a selection or a loop.
  Block* merge = nullptr;
  Block* continue_target = nullptr;
  bool stays_rolled = false;  ///< Asks the driver not to unroll the loop.

  Inst* terminator() const { return insts.back(); }
  std::span<const Value> phis() const;
};

class Function {
 public:
  Function(Module& owner, std::string function_name);

  Module& module;
  std::string name;
  Values parameters;
  std::vector<uint8_t> result_bits;
  /// Each block follows its dominator, and nothing branches to the first.
  std::vector<Block*> blocks;
  /// A function of the device library that stays a call. It is pure.
  bool stays_call = false;
  bool is_structured = false;
  /// One call is all that refers to it, so it is of no use once that is inlined.
  bool has_one_caller = false;

  /// Frees the code.
  void Release();

  /// A block that is not yet in `blocks`.
  Block* NewBlock();
  void AppendBlock(Block* block);
  /// A copy of `model` with its own id and operands, in no block.
  Inst* NewInst(const Inst& model, std::span<const Value> operands);
  void SetOperands(Inst* inst, std::span<const Value> operands);
  void ChangeOp(Inst* inst, Op op, std::span<const Value> operands = {});
  Value Leaf(Op op, unsigned bits, uint64_t immediate, Variable* variable = nullptr);
  Value AddParameter(unsigned bits);

  uint32_t inst_count() const { return inst_count_; }
  /// The leaves of one kind that some instruction uses, in order of first use.
  Values UsedLeaves(Op op) const;
  bool Contains(Op op) const;
  /// Whether it has ever had such an instruction, which takes no walk over the code.
  bool MayContain(Op op) const { return ops_made_[static_cast<size_t>(op)]; }

  template <typename Visit>
  void ForEachInst(Visit visit) const {
    for (const Block* block : blocks) {
      for (Inst* inst : block->insts) visit(inst);
    }
  }

 private:
  struct LeafKey {
    Op op;
    unsigned bits;
    uint64_t immediate;
    bool operator==(const LeafKey&) const = default;
  };
  struct LeafHash {
    size_t operator()(const LeafKey& key) const {
      return key.immediate * 0x9E3779B97F4A7C15 + (static_cast<size_t>(key.op) << 8) + key.bits;
    }
  };

  std::pmr::monotonic_buffer_resource arena_;
  std::pmr::unordered_map<LeafKey, Value, LeafHash> leaf_index_{&arena_};
  uint32_t inst_count_ = 0;
  std::bitset<UINT8_MAX + 1> ops_made_;
};

/// The types of one printf's operands, which untyped values cannot tell.
struct PrintCall {
  std::vector<PrintOperand> operands;
  std::vector<Space> operand_spaces;
  Space format_space = Space::kGeneric;
};

/// The two forms of launch; see launch.h.
const LaunchAbi& KernelAbi();
const LaunchAbi& ShaderAbi();

class Module {
 public:
  /// Bounds the time and memory that any input can take.
  static constexpr uint64_t kMaxInstructions = 8'000'000;

  Function* NewFunction(std::string name);
  Variable* NewVariable(Variable model);
  const Variable& variable(uint32_t id) const { return variables_[id]; }
  uint32_t variable_count() const { return static_cast<uint32_t>(variables_.size()); }

  /// Counts `amount` instructions against the limit. Throws Error beyond it.
  void Spend(uint64_t amount);
  /// Gives the next kernel the whole allowance again, up to a limit for the module.
  void RenewAllowance();

  /// "file:line: " for a message, or nothing if the location is unknown.
  std::string Where(uint32_t location) const;

  Target target;
  unsigned pointer_bits = 64;        ///< In the input's memory. A pointer value always has 64.
  bool maps_host_addresses = false;  ///< As in Translation.
  /// Whether a pointer that is stored or cast becomes an address (clprintf2vk/address_map.h).
  bool maps_addresses() const { return pointer_bits == 32 || maps_host_addresses; }
  /// Work-items form warps, and one that has returned holds up no barrier.
  bool is_cuda = false;
  // What the reader keeps for CheckValues.
  bool tracks_lanes = false;  ///< It makes kLaneIndex.
  bool tracks_unset = false;  ///< It makes kUnset and kDeclare, and gives stores their Content.
  std::vector<SourceLocation> locations = {SourceLocation{}};
  std::vector<PrintCall> print_calls;
  /// The default of each specialization constant, the input's and our own, by id.
  std::map<uint32_t, uint64_t> spec_defaults;
  /// Our own specialization constants are numbered from here, after the input's.
  uint32_t first_own_spec_id = 0;
  const LaunchAbi* launch = &KernelAbi();

 private:
  std::vector<std::unique_ptr<Function>> functions_;
  std::deque<Variable> variables_;
  uint64_t spent_ = 0;
  uint64_t allowance_ = kMaxInstructions;
};

/// What a kSubgroup or a kCollective does. It packs into Inst::immediate.
struct SubgroupOperation {
  spv::Op op = spv::Op::OpNop;
  uint16_t variant = 0;  ///< The GroupOperation of a reduction or scan, or a ballot's word.
  uint16_t cluster_size = 0;

  uint64_t Pack() const {
    return static_cast<uint64_t>(op) | uint64_t{variant} << 32 | uint64_t{cluster_size} << 48;
  }
  static SubgroupOperation Unpack(uint64_t packed) {
    return {static_cast<spv::Op>(packed & 0xFFFFFFFF), static_cast<uint16_t>(packed >> 32),
            static_cast<uint16_t>(packed >> 48)};
  }
};

}  // namespace clprintf2vk::ir
