#pragma once

#include <functional>
#include <optional>
#include <set>
#include <vector>

#include "translator/ir/cfg.h"

namespace clprintf2vk::ir {

/// The unsigned values from `low` to `high`, both included.
struct Range {
  uint64_t low = 0;
  uint64_t high = 0;
};

/// How a loop ends.
struct LoopFacts {
  const Loop* loop = nullptr;
  std::vector<Block*> latches;       ///< The blocks that branch back to the header.
  std::vector<Block*> in_every_lap;  ///< Last first, and without those of inner loops.
  bool has_exit = false;
  /// A block that every lap passes and whose conditional branch may leave the loop, or null.
  Block* test = nullptr;
  bool stays_if_true = false;
  /// A counter is certain to end it.
  bool is_finite = false;
  /// It is finite, and the counter runs between constants or arguments.
  bool has_given_count = false;

  /// A phi of the header that ends the loop within a few laps, and the values that it takes.
  struct ShortCount {
    Value phi = nullptr;
    Range values;
    uint32_t laps = 0;  ///< The last may end at the test.
  };
  std::optional<ShortCount> short_count;
};

/// One entry for each loop, outer loops first.
std::vector<LoopFacts> FindLoopFacts(const Function& function, const LoopForest& loops);

/// The loops that hold a matching instruction, at any depth.
std::set<const Loop*> LoopsWith(const Function& function, const LoopForest& loops,
                                const std::function<bool(const Inst*)>& matches);

}  // namespace clprintf2vk::ir
