#include "translator/quirks/roll_fills.h"

#include <unordered_map>

#include "translator/ir/builder.h"
#include "translator/ir/cfg.h"

namespace clprintf2vk {
namespace {

using ir::Inst;
using ir::Op;
using ir::Value;

/// The driver would unroll a shorter loop.
constexpr size_t kShortestRun = 33;

bool IsFixedStore(const Inst* inst) {
  return inst->op == Op::kStore && inst->variable != nullptr &&
         inst->variable->space == ir::Space::kPrivate && inst->operands[0]->is_constant() &&
         !inst->is_volatile;
}

/// Whether `next` stores what `first` does, `distance` elements further on.
bool Continues(const Inst* first, const Inst* next, size_t distance) {
  return IsFixedStore(first) && IsFixedStore(next) && next->variable == first->variable &&
         next->operands[1] == first->operands[1] &&
         next->operands[0]->immediate == first->operands[0]->immediate + distance;
}

}  // namespace

bool RollFills(ir::Function& function) {
  const ir::LoopForest loops(function);
  // How many stores each one of a run is to stand for. The first stands for all.
  std::unordered_map<const Inst*, size_t> lengths;
  for (const ir::Block* block : function.blocks) {
    if (loops.LoopOf(block) != nullptr) continue;
    const auto& insts = block->insts;
    for (size_t at = 0, length = 0; at < insts.size(); at += length) {
      length = 1;
      while (at + length < insts.size() && Continues(insts[at], insts[at + length], length))
        ++length;
      if (length < kShortestRun) continue;
      for (size_t i = 0; i < length; ++i) lengths[insts[at + i]] = i == 0 ? length : 0;
    }
  }
  if (lengths.empty()) return false;
  ir::Rewrite(function, [&](ir::Builder& b, Inst* inst) -> Value {
    const auto run = lengths.find(inst);
    if (run == lengths.end()) return inst;
    if (run->second == 0) return nullptr;
    Value begin = inst->operands[0];
    b.For(begin, b.Like(begin, begin->immediate + run->second), b.Like(begin, 1),
          [&](Value index) { b.Emit(*inst, {index, inst->operands[1]}); });
    return nullptr;
  });
  return true;
}

}  // namespace clprintf2vk
