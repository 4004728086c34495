#include "translator/passes/map_addresses.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "clprintf2vk/address_map.h"
#include "clprintf2vk/fail.h"
#include "clprintf2vk/pointer.h"
#include "translator/ir/fold.h"
#include "translator/ir/launch.h"
#include "translator/ir/points_to.h"
#include "translator/passes/map_host_addresses.h"
#include "translator/passes/simplify.h"

namespace clprintf2vk {
namespace {

using ir::Builder;
using ir::Inst;
using ir::Op;
using ir::Space;
using ir::Value;
using ir::Values;
using ir::Variable;

/// An address in no object, such as (void*)-1, is kept as an offset into one that never exists.
constexpr uint64_t kNoObject = ObjectPointer(0, PointerObject(~uint64_t{0}));
/// A pointer below this is a member of a struct at null.
constexpr uint64_t kNearNull = 1 << 16;
constexpr uint64_t kVariableMargin = 16 << 10;
/// More local memory than any device has.
constexpr uint64_t kLocalArgumentBytes = 1 << 20;

Values AllOf(const ir::Function& function, Op op) {
  Values found;
  function.ForEachInst([&](Inst* inst) {
    if (inst->op == op) found.push_back(inst);
  });
  return found;
}

bool IsArgument(Value value) {
  return value->op == Op::kConcat && value->operands[0]->op == Op::kArgumentWord &&
         value->operands[1]->op == Op::kArgumentWord;
}

/// Converts the pointer that each was reached from, and adds the offset afterwards. That is exact
/// however far a pointer strays, and converts an argument only once.
void ConvertRoots(ir::Function& function) {
  std::map<Value, Value> of_arguments;
  const Values conversions = AllOf(function, Op::kToAddress);
  ir::EmitAtEntry(function, [&](Builder& b) {
    for (Value conversion : conversions) {
      Value root = ir::RootOf(conversion->operands[0]);
      if (!IsArgument(root) || of_arguments.contains(root)) continue;
      of_arguments[root] = b.ToAddress(b.Concat(root->operands[0], root->operands[1]));
    }
  });
  ir::Rewrite(function, [&](Builder& b, Inst* inst) {
    if (inst->op != Op::kToAddress) return inst;
    Value root = inst->operands[0];
    Value offset = b.U32(0);
    for (Value last = ir::RootOf(root); root != last; root = root->operands[0])
      offset = b.Add(offset, b.Resize(root->operands[1], 32));
    const auto known = of_arguments.find(root);
    if (known != of_arguments.end()) return b.Add(known->second, offset);
    return root == inst->operands[0] ? inst : b.Add(b.ToAddress(root), offset);
  });
}

/// Where a value lands on the other side of the host's map, by the object that is nearest to it.
struct Mapped {
  Value value;
  Value distance;  ///< From that object. It is 0 inside and just past the end.
};

Mapped SearchMap(Builder& b, Value from) {
  const bool is_pointer = from->bits == 64;
  from = b.Resize(from, 64);
  Value map = ir::ReadLaunchField(b, LaunchField::Kind::kAddressMap);
  Value count = b.LoadInvariant(map, 32);
  const Values found = b.DoWhile({from, b.U64(~uint64_t{0}), b.U32(1)}, [&](Values& state) {
    Value is_row = b.ULt(state[2], count);
    Value index = b.Select(is_row, state[2], b.U32(0));
    Value row = b.PtrAdd(map, b.Resize(b.Mul(index, uint64_t{sizeof(AddressMapRow)}), 64));
    const auto member = [&](uint64_t offset, unsigned bits) {
      return b.Resize(b.LoadInvariant(b.PtrAdd(row, offset), bits), 64);
    };
    Value pointer = member(offsetof(AddressMapRow, pointer), 64);
    Value size = member(offsetof(AddressMapRow, size), 32);
    Value address = member(offsetof(AddressMapRow, address), 32);
    Value offset = b.Sub(from, is_pointer ? pointer : address);
    Value distance = b.Max(true, b.Max(true, b.Negate(offset), b.Sub(offset, size)), b.U64(0));
    Value is_nearer = b.And(is_row, b.ULt(distance, state[1]));
    state[0] = b.Select(is_nearer, b.PtrAdd(is_pointer ? address : pointer, offset), state[0]);
    state[1] = b.Select(is_nearer, distance, state[1]);
    state[2] = b.Add(state[2], 1);
    return b.And(b.ULt(state[2], count), b.Ne(state[1], 0));
  });
  return {found[0], found[1]};
}

Value IsInSameObject(Builder& b, Value pointer, Value start) {
  return b.ULt(b.Add(b.Sub(pointer, start), kOffsetBias), 2 * kOffsetBias);
}

class AddressMapper {
 public:
  AddressMapper(ir::Function& function, ProgramData& program_data)
      : function_(function), program_data_(program_data) {}

  void Run() {
    PlaceVariables();
    ir::Rewrite(function_, [&](Builder& b, Inst* inst) {
      if (inst->op == Op::kToAddress) return ToAddress(b, inst);
      return inst->op == Op::kToPointer ? ToPointer(b, inst) : inst;
    });
  }

 private:
  struct Place {
    Variable* variable;
    uint64_t address;
    uint64_t size;
  };

  /// Only a variable whose address is taken as a number can be reached from one.
  void PlaceVariables() {
    const ir::PointsTo points_to(function_);
    std::set<ir::PointsTo::Class> groups;
    for (Value conversion : AllOf(function_, Op::kToAddress)) {
      const auto& targets = targets_[conversion] =
          points_to.Of(conversion->operands[0], Space::kGeneric);
      for (const auto& group : {targets.local, targets.own}) {
        if (group) groups.insert(*group);
      }
    }
    uint64_t end = kVariablesAddress;
    for (const ir::PointsTo::Class group : groups) {
      for (Variable* variable : points_to.Members(group)) {
        const uint64_t size = variable->size + variable->dynamic_sizes.size() * kLocalArgumentBytes;
        places_.push_back({variable, ir::AlignUp(end + kVariableMargin, kVariableMargin), size});
        end = places_.back().address + size + kVariableMargin;
      }
    }
    if (end > UINT32_MAX - kNearNull) {
      Fail(ErrorCode::kLimitExceeded,
           "the variables whose addresses are stored do not fit in 32-bit addresses");
    }
    has_program_data_ = std::ranges::any_of(function_.UsedLeaves(Op::kAddress), [](Value address) {
      return address->variable->space == Space::kGlobal;
    });
  }

  Value ToAddress(Builder& b, const Inst* conversion) {
    Value pointer = conversion->operands[0];
    if (pointer->op == Op::kAddress) {
      const auto place = std::ranges::find(places_, pointer->variable, &Place::variable);
      return b.U32(place != places_.end()
                       ? place->address
                       : kProgramDataAddress + program_data_.OffsetOf(pointer->variable));
    }
    const ir::PointsTo::Targets& targets = targets_.at(conversion);
    Value address = b.Resize(pointer, 32);
    if (targets.global) {
      Value is_number =
          b.Or(b.ULt(pointer, kNearNull), IsInSameObject(b, pointer, b.U64(kNoObject)));
      address = b.Select(is_number, address, b.Resize(SearchMap(b, pointer).value, 32));
    }
    for (const Place& place : places_) {
      if (!(place.variable->space == Space::kLocal ? targets.local : targets.own)) continue;
      Value start = b.Address(place.variable);
      address = b.Select(IsInSameObject(b, pointer, start),
                         b.Add(b.Resize(b.Sub(pointer, start), 32), place.address), address);
    }
    return address;
  }

  Value ToPointer(Builder& b, const Inst* conversion) const {
    Value address = conversion->operands[0];
    const auto space = static_cast<Space>(conversion->immediate);
    Value pointer = b.Resize(address, 64);
    pointer = b.Select(b.ULt(address, kNearNull), pointer, b.Add(pointer, kNoObject));
    // A private variable that never changes may have moved to program scope.
    if (space != Space::kLocal && (space != Space::kPrivate || has_program_data_)) {
      const Mapped mapped = SearchMap(b, address);
      pointer = b.Select(b.ULt(mapped.distance, kAddressMargin), mapped.value, pointer);
    }
    for (const Place& place : places_) {
      if (space != Space::kGeneric && space != place.variable->space) continue;
      Value offset = b.Sub(address, place.address);
      Value is_near = b.ULt(b.Add(offset, kVariableMargin), place.size + 2 * kVariableMargin);
      pointer = b.Select(is_near, b.PtrAdd(b.Address(place.variable), b.Resize(offset, 64, true)),
                         pointer);
    }
    return pointer;
  }

  ir::Function& function_;
  ProgramData& program_data_;
  std::map<const Inst*, ir::PointsTo::Targets> targets_;
  std::vector<Place> places_;
  bool has_program_data_ = false;
};

}  // namespace

bool PromoteAddressPhis(ir::Function& function) {
  if (!function.module.maps_addresses()) return false;
  using Key = std::pair<Value, Space>;
  std::map<Key, Inst*> promoted;
  std::vector<Key> unfilled;
  const auto promote = [&](Value phi, Space space) {
    Inst*& pointer = promoted[{phi, space}];
    if (pointer == nullptr) {
      pointer = function.NewInst({.op = Op::kPhi, .bits = 64}, {});
      pointer->block = phi->block;
      phi->block->insts.insert(phi->block->insts.begin(), pointer);
      unfilled.emplace_back(phi, space);
    }
    return pointer;
  };
  for (Value conversion : AllOf(function, Op::kToPointer)) {
    if (conversion->operands[0]->op == Op::kPhi)
      conversion->replacement =
          promote(conversion->operands[0], static_cast<Space>(conversion->immediate));
  }
  if (promoted.empty()) return false;
  Builder b(function);
  while (!unfilled.empty()) {
    const Key key = unfilled.back();
    unfilled.pop_back();
    Values incoming;
    for (Value address : key.first->operands) {
      b.EmitAtEnd(key.first->block->predecessors[incoming.size()], [&] {
        incoming.push_back(address->op == Op::kPhi ? promote(address, key.second)
                                                   : b.ToPointer(address, key.second));
      });
    }
    function.SetOperands(promoted.at(key), incoming);
  }
  ir::ResolveOperands(function);
  for (ir::Block* block : function.blocks)
    std::erase_if(block->insts, [](const Inst* inst) { return inst->replacement != nullptr; });
  return true;
}

void MapAddresses(ir::Function& function, ProgramData& program_data) {
  if (!function.Contains(Op::kToAddress) && !function.Contains(Op::kToPointer)) return;
  if (function.module.maps_host_addresses) {
    MapHostAddresses(function);
  } else {
    ConvertRoots(function);
    Simplify(function);
    AddressMapper(function, program_data).Run();
  }
  Simplify(function);
}

}  // namespace clprintf2vk
