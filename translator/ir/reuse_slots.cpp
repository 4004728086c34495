#include "translator/ir/reuse_slots.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>
#include <vector>

#include "translator/ir/places.h"

namespace clprintf2vk::ir {
namespace {

using Spans = std::vector<Places::Span>;

constexpr unsigned kPointerBits = 64;
/// Steps through the graph, after which the remaining slots stay as they are.
constexpr int64_t kEffort = 1 << 24;

class SlotPacker {
 public:
  SlotPacker(Function& function, const Detours& detours)
      : detours_(detours), positions_(function.inst_count()), walks_(function.blocks.size()) {
    uint32_t position = 0;
    function.ForEachInst([&](Inst* inst) {
      positions_[inst->id] = position++;
      if (inst->op == Op::kSlotRead || inst->op == Op::kSlotWrite)
        accesses_[inst->immediate].push_back(inst);
    });
    FindPointerSlots(function);
  }

  void Run() {
    std::map<unsigned, Places> places_by_bits;
    for (const auto& [slot, accesses] : accesses_) {
      const Inst* first = accesses[0];
      const unsigned bits = first->op == Op::kSlotRead ? first->bits : first->operands[0]->bits;
      if (pointer_slots_.contains(slot) ||
          (slot >= detours_.first_slot && slot < detours_.end_slot))
        continue;
      if (effort_ <= 0) return;
      const uint32_t shared = places_by_bits[bits].Take(slot, FindLife(accesses));
      for (Inst* access : accesses) access->immediate = shared;
    }
  }

 private:
  /// Those whose values may get to where a pointer is of use.
  void FindPointerSlots(const Function& function) {
    Values work;
    function.ForEachInst([&](const Inst* inst) {
      if (!IsArithmetic(inst->op) && inst->op != Op::kSlotWrite && inst->op != Op::kMarker)
        work.insert(work.end(), inst->operands.begin(), inst->operands.end());
    });
    std::vector<bool> is_seen(function.inst_count());
    while (!work.empty()) {
      const Inst* value = work.back();
      work.pop_back();
      if (value->bits != kPointerBits || is_seen[value->id]) continue;
      is_seen[value->id] = true;
      if (MovesBits(value->op))
        work.insert(work.end(), value->operands.begin(), value->operands.end());
      if (value->op != Op::kSlotRead || !pointer_slots_.insert(value->immediate).second) continue;
      for (const Inst* access : accesses_.at(value->immediate))
        work.insert(work.end(), access->operands.begin(), access->operands.end());
    }
  }

  /// Where the slot is written, or holds a value that may yet be read.
  Spans FindLife(const Values& accesses) {
    Spans spans;
    std::unordered_map<const Block*, uint32_t> last_writes;
    std::vector<const Block*> live_at_start;
    const auto since_written = [&](const Block* block, uint32_t end) {
      const auto write = last_writes.find(block);
      if (write == last_writes.end()) live_at_start.push_back(block);
      spans.push_back({write != last_writes.end() ? write->second : StartOf(block), end});
    };
    for (const Inst* access : accesses) {
      const uint32_t position = positions_[access->id];
      if (access->op == Op::kSlotRead) {
        since_written(access->block, position + 1);
      } else {
        last_writes[access->block] = position;
        spans.push_back({position, position + 1});
      }
    }
    for (++walk_; !live_at_start.empty();) {
      const Block* block = live_at_start.back();
      live_at_start.pop_back();
      const auto way = detours_.ways.find(block);
      for (const Block* from : block->predecessors) {
        --effort_;
        if (way != detours_.ways.end() && from == way->second.hub) from = way->second.from;
        if (std::exchange(walks_[from->index], walk_) != walk_)
          since_written(from, positions_[from->terminator()->id] + 1);
      }
    }
    return Joined(std::move(spans));
  }

  uint32_t StartOf(const Block* block) const { return positions_[block->insts.front()->id]; }

  static Spans Joined(Spans spans) {
    std::ranges::sort(spans, {}, &Places::Span::begin);
    Spans joined;
    for (const Places::Span& span : spans) {
      if (joined.empty() || joined.back().end < span.begin) joined.push_back(span);
      joined.back().end = std::max(joined.back().end, span.end);
    }
    return joined;
  }

  const Detours& detours_;
  std::vector<uint32_t> positions_;  ///< By the instruction's id.
  std::map<uint32_t, Values> accesses_;
  std::set<uint32_t> pointer_slots_;
  std::vector<uint32_t> walks_;  ///< The latest walk that reached each block's end.
  uint32_t walk_ = 0;
  int64_t effort_ = kEffort;
};

}  // namespace

void ReuseSlots(Function& function, const Detours& detours) { SlotPacker(function, detours).Run(); }

}  // namespace clprintf2vk::ir
