#include "translator/ir/share_slots.h"

#include <algorithm>
#include <functional>
#include <map>
#include <tuple>
#include <unordered_map>
#include <utility>
#include <vector>

#include "translator/ir/builder.h"
#include "translator/ir/ssa.h"

namespace clprintf2vk {
namespace {

using ir::Block;
using ir::Inst;
using ir::Op;
using ir::Value;

/// Fewer phis cost a driver little, and each then lives no longer than it must.
constexpr size_t kFewPhis = 200;
/// Steps for each phi operand, after which nothing more is saved. This keeps the pass linear.
constexpr int64_t kEffort = 128;

struct Slot {
  ir::Values phis;
  /// What it must hold at the end of a block, by the block's index.
  std::map<uint32_t, Value> writes;
};

class SlotSharer {
 public:
  SlotSharer(ir::Function& function, const ir::Values& phis)
      : function_(function),
        visits_(function.blocks.size()),
        held_at_start_(function.blocks.size()) {
    for (Inst* phi : phis) {
      slot_of_[phi] = static_cast<uint32_t>(slots_.size());
      Slot& slot = slots_.emplace_back(Slot{{phi}, {}});
      for (size_t i = 0; i < phi->operands.size(); ++i)
        slot.writes[phi->block->predecessors[i]->index] = phi->operands[i];
      effort_ += kEffort * static_cast<int64_t>(phi->operands.size());
    }
  }

  uint32_t Run() {
    for (const Link& link : FindLinks()) Share(link.phi, link.source);
    ir::Builder b(function_);
    for (uint32_t number = 0; number < slots_.size(); ++number) {
      for (const auto& write : slots_[number].writes) {
        Block* block = function_.blocks[write.first];
        if (!StillHolds(number, write.second, block))
          b.EmitAtEnd(block, [&] { b.WriteSlot(number, write.second); });
      }
      for (Inst* phi : slots_[number].phis) {
        function_.ChangeOp(phi, Op::kSlotRead);
        phi->immediate = number;
      }
    }
    return static_cast<uint32_t>(slots_.size());
  }

 private:
  /// A phi, and another that is its operand on some edges.
  struct Link {
    Value phi;
    Value source;
    uint32_t edges;
  };

  /// Those that could save the most writes come first.
  std::vector<Link> FindLinks() const {
    std::vector<Link> links;
    for (const Slot& slot : slots_) {
      Value phi = slot.phis[0];
      std::map<uint32_t, uint32_t> edges_by_slot;
      for (Value operand : phi->operands) {
        if (operand->op == Op::kPhi) ++edges_by_slot[slot_of_.at(operand)];
      }
      for (const auto& [source, edges] : edges_by_slot)
        links.push_back({phi, slots_[source].phis[0], edges});
    }
    std::ranges::sort(links, std::greater(), [](const Link& link) {
      return std::tuple(link.edges, link.phi->id, link.source->id);
    });
    return links;
  }

  /// Joins the slots of two phis, unless they need different values at the end of one block.
  void Share(Value first, Value second) {
    uint32_t kept = slot_of_.at(first);
    uint32_t given_up = slot_of_.at(second);
    if (kept == given_up || effort_ <= 0) return;
    if (slots_[kept].writes.size() < slots_[given_up].writes.size()) std::swap(kept, given_up);
    Slot& slot = slots_[kept];
    for (const auto& [block, value] : slots_[given_up].writes) {
      --effort_;
      const auto other = slot.writes.find(block);
      if (other != slot.writes.end() && other->second != value) return;
    }
    Slot gone = std::exchange(slots_[given_up], {});
    effort_ -= static_cast<int64_t>(gone.phis.size());
    slot.writes.merge(gone.writes);
    for (Inst* phi : gone.phis) slot_of_[slot.phis.emplace_back(phi)] = kept;
  }

  /// Whether `value` was read from the slot, and no path from there to `block` writes another.
  bool StillHolds(uint32_t number, Value value, const Block* block) {
    const auto own = slot_of_.find(value);
    if (own == slot_of_.end() || own->second != number) return false;
    const std::map<uint32_t, Value>& writes = slots_[number].writes;
    ++visit_;
    std::vector<const Block*> seen{block};
    for (size_t done = 0; done != seen.size(); ++done) {
      const Block* to = seen[done];
      if (to == value->block || held_at_start_[to->index] == value) continue;
      for (const Block* from : to->predecessors) {
        if (--effort_ <= 0) return false;
        if (std::exchange(visits_[from->index], visit_) == visit_) continue;
        const auto write = writes.find(from->index);
        if (write == writes.end()) {
          seen.push_back(from);
        } else if (write->second != value) {
          return false;
        }
      }
    }
    for (const Block* passed : seen) held_at_start_[passed->index] = value;
    return true;
  }

  ir::Function& function_;
  std::vector<Slot> slots_;
  std::unordered_map<Value, uint32_t> slot_of_;
  std::vector<uint32_t> visits_;  ///< The latest search that reached each block.
  uint32_t visit_ = 0;
  ir::Values held_at_start_;  ///< For each block, the value that a search last proved to be held.
  int64_t effort_ = 0;
};

}  // namespace

uint32_t DemotePhisToSharedSlots(ir::Function& function) {
  ir::Values phis;
  for (const Block* block : function.blocks)
    phis.insert(phis.end(), block->phis().begin(), block->phis().end());
  // A switch becomes a chain of selections, and each of those would repeat the phis that follow it.
  if (phis.size() < kFewPhis && !function.Contains(Op::kSwitch)) return ir::DemotePhis(function);
  return SlotSharer(function, phis).Run();
}

}  // namespace clprintf2vk
