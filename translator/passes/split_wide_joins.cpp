#include "translator/passes/split_wide_joins.h"

#include <algorithm>
#include <utility>

#include "translator/ir/builder.h"
#include "translator/ir/cfg.h"

namespace clprintf2vk {
namespace {

using ir::Block;
using ir::Inst;

/// Ordinary code stays as it is, since each new join costs a test at run time.
constexpr size_t kMaxPredecessors = 48;
constexpr size_t kFanIn = 8;

/// An edge into the wide block, and the value that it brings to each phi.
struct Arrival {
  Block* from = nullptr;
  ir::Values values;
};

class JoinSplitter {
 public:
  JoinSplitter(ir::Function& function, Block* wide) : b_(function), wide_(wide) {}

  void Run() {
    const ir::Values phis(wide_->phis().begin(), wide_->phis().end());
    std::vector<Arrival> forward;
    std::vector<Arrival> backward;
    for (size_t i = 0; i < wide_->predecessors.size(); ++i) {
      Block* from = wide_->predecessors[i];
      // Joined with the others, a loop's back edges would make a new header.
      Arrival& arrival =
          (from->index < wide_->index ? forward : backward).emplace_back(Arrival{from});
      for (const Inst* phi : phis) arrival.values.push_back(phi->operands[i]);
    }
    std::vector<Arrival> arrivals = Narrow(std::move(forward));
    for (Arrival& arrival : Narrow(std::move(backward))) arrivals.push_back(std::move(arrival));
    wide_->predecessors.clear();
    for (const Arrival& arrival : arrivals) wide_->predecessors.push_back(arrival.from);
    for (size_t i = 0; i < phis.size(); ++i)
      b_.function().SetOperands(phis[i], Column(arrivals, i));
  }

 private:
  static ir::Values Column(std::span<const Arrival> arrivals, size_t phi) {
    ir::Values values;
    for (const Arrival& arrival : arrivals) values.push_back(arrival.values[phi]);
    return values;
  }

  /// Neighbours in the order of the blocks mostly bring the same values, so they join first.
  std::vector<Arrival> Narrow(std::vector<Arrival> arrivals) {
    std::ranges::sort(arrivals, {}, [](const Arrival& arrival) { return arrival.from->index; });
    while (arrivals.size() > kFanIn) {
      const std::vector<Arrival> level = std::exchange(arrivals, {});
      for (size_t i = 0; i < level.size(); i += kFanIn) {
        arrivals.push_back(Join(std::span(level).subspan(i, std::min(kFanIn, level.size() - i))));
      }
    }
    return arrivals;
  }

  Arrival Join(std::span<const Arrival> group) {
    Arrival joined{b_.function().NewBlock()};
    b_.Start(joined.from);
    for (const Arrival& arrival : group) {
      *std::ranges::find(arrival.from->successors, wide_) = joined.from;
      joined.from->predecessors.push_back(arrival.from);
    }
    for (const ir::Value value : group[0].values) {
      joined.values.push_back(b_.Phi(value->bits, Column(group, joined.values.size())));
    }
    b_.Branch(wide_);
    return joined;
  }

  ir::Builder b_;
  Block* wide_;
};

}  // namespace

void SplitWideJoins(ir::Function& function) {
  const size_t count = function.blocks.size();
  for (size_t i = 0; i < count; ++i) {
    Block* block = function.blocks[i];
    if (block->predecessors.size() > kMaxPredecessors) JoinSplitter(function, block).Run();
  }
  if (function.blocks.size() != count) ir::SortBlocks(function);
}

}  // namespace clprintf2vk
