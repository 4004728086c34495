#include "translator/passes/narrow_vector_stores.h"

#include <algorithm>
#include <unordered_set>
#include <utility>

#include "translator/ir/builder.h"
#include "translator/ir/split_offset.h"

namespace clprintf2vk {
namespace {

using ir::Inst;
using ir::Op;
using ir::Value;

/// The stores of one vector, and the loads since the last effect before them.
struct VectorStore {
  ir::Values stores;
  std::unordered_set<const Inst*> fresh_loads;

  bool IsNext(const Inst* store) const {
    const auto [base, offset] = ir::SplitOffset(stores.back()->operands[0]);
    return ir::SplitOffset(store->operands[0]) ==
           std::pair(base, offset + stores.back()->access_bits / 8);
  }

  /// Whether `value` is what the store's place holds already.
  bool Holds(const Inst* store, const Inst* value) const {
    return fresh_loads.contains(value) && value->access_bits == store->access_bits &&
           ir::SplitOffset(value->operands[0]) == ir::SplitOffset(store->operands[0]);
  }

  /// What the store puts there if an index names its component, or null if it is no such store.
  Value Inserted(const Inst* store) const {
    const Inst* value = store->operands[1];
    return value->op == Op::kSelect && Holds(store, value->operands[2]) ? value->operands[1]
                                                                        : nullptr;
  }
};

class Narrower {
 public:
  explicit Narrower(ir::Function& function) : function_(function) {}

  void Run() {
    VectorStore current;
    function_.ForEachInst([&](Inst* inst) {
      if (inst->is_pure()) return;
      const bool is_shared = !inst->is_volatile && inst->space != ir::Space::kPrivate;
      const bool is_store = inst->op == Op::kStore && is_shared;
      if (!current.stores.empty() && !(is_store && current.IsNext(inst)))
        Plan(std::exchange(current, {}));
      if (is_store) {
        current.stores.push_back(inst);
      } else if (inst->has_effect()) {
        if (!current.fresh_loads.empty()) current = {};
      } else if (inst->op == Op::kLoad && is_shared) {
        current.fresh_loads.insert(inst);
      }
    });
    if (dropped_.empty() && chosen_at_run_time_.empty()) return;
    ir::Rewrite(function_, [&](ir::Builder& b, Inst* inst) -> Value {
      if (dropped_.contains(inst)) return nullptr;
      if (!chosen_at_run_time_.contains(inst)) return inst;
      const Inst* select = inst->operands[1];
      inst->operands[1] = select->operands[1];
      b.If(select->operands[0], [&] { b.Append(inst); });
      return nullptr;
    });
  }

 private:
  void Plan(const VectorStore& vector) {
    const ir::Values& stores = vector.stores;
    const auto changes_nothing = [&](const Inst* store) {
      return vector.Holds(store, store->operands[1]);
    };
    const auto inserted = [&](const Inst* store) { return vector.Inserted(store); };
    if (stores.size() < 2 || std::ranges::all_of(stores, changes_nothing)) return;
    if (inserted(stores[0]) != nullptr &&
        std::ranges::count(stores, inserted(stores[0]), inserted) == std::ssize(stores)) {
      chosen_at_run_time_.insert(stores.begin(), stores.end());
      return;
    }
    bool is_first = true;
    for (Inst* store : stores) {
      if (changes_nothing(store)) {
        dropped_.insert(store);
      } else if (std::exchange(is_first, false) && store->content == ir::Content::kNextLane) {
        store->content = ir::Content::kFirstLane;
      }
    }
  }

  ir::Function& function_;
  std::unordered_set<const Inst*> dropped_;
  std::unordered_set<const Inst*> chosen_at_run_time_;
};

}  // namespace

void NarrowVectorStores(ir::Function& function) { Narrower(function).Run(); }

}  // namespace clprintf2vk
