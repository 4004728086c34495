#include "translator/quirks/overlay_variables.h"

#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <unordered_map>
#include <vector>

#include "translator/ir/builder.h"
#include "translator/ir/places.h"

namespace clprintf2vk {
namespace {

using ir::Block;
using ir::Inst;
using ir::Value;
using Blocks = std::vector<const Block*>;

/// Each variable takes two walks over the blocks. Those that would pass this stay as they are.
constexpr uint64_t kEffort = 1 << 24;

/// By index, the blocks that `edges` lead to from `work`, itself included.
std::vector<bool> Reached(const ir::Function& function, Blocks work,
                          Block::List<Block*> Block::* edges) {
  std::vector<bool> is_reached(function.blocks.size());
  while (!work.empty()) {
    const Block* block = work.back();
    work.pop_back();
    if (is_reached[block->index]) continue;
    is_reached[block->index] = true;
    work.insert(work.end(), (block->*edges).begin(), (block->*edges).end());
  }
  return is_reached;
}

/// The blocks on any path from one of `users` to another.
std::vector<ir::Places::Span> FindLife(const ir::Function& function, const Blocks& users) {
  const std::vector<bool> follows = Reached(function, users, &Block::successors);
  const std::vector<bool> precedes = Reached(function, users, &Block::predecessors);
  std::vector<ir::Places::Span> spans;
  for (uint32_t index = 0; index < follows.size(); ++index) {
    if (!follows[index] || !precedes[index]) continue;
    if (spans.empty() || spans.back().end != index) spans.push_back({index, index});
    ++spans.back().end;
  }
  return spans;
}

using Shape = std::tuple<uint64_t, uint32_t, uint32_t, std::optional<std::string>>;

/// One that a check may report must keep its name.
Shape ShapeOf(const ir::Variable& variable, const Footprint& footprint) {
  if (footprint.is_known && footprint.end <= variable.size)
    return {variable.size, variable.align, footprint.unit, std::nullopt};
  return {variable.size, variable.align, 0, variable.name};
}

struct Candidate {
  Value address = nullptr;
  Blocks users;
};

std::map<uint32_t, Candidate> FindCandidates(const ir::Function& kernel,
                                             const Footprints& footprints) {
  std::map<uint32_t, Candidate> candidates;
  ForEachPointerUse(kernel, [&](const Inst* user, size_t, Value root) {
    const ir::Variable* variable = root->variable;
    if (user->op == ir::Op::kPtrAdd || variable == nullptr ||
        variable->space != ir::Space::kPrivate || variable->outlives_call ||
        footprints.at(root).escapes)
      return;
    Candidate& candidate = candidates[variable->id];
    candidate.address = root;
    candidate.users.push_back(user->block);
  });
  return candidates;
}

}  // namespace

void OverlayVariables(ir::Function& kernel, const Footprints& footprints) {
  // A report of an undefined value names its variable.
  if (kernel.module.tracks_unset) return;
  const std::map<uint32_t, Candidate> candidates = FindCandidates(kernel, footprints);
  std::map<Shape, ir::Places> places_by_shape;
  std::unordered_map<Value, Value> new_addresses;
  uint64_t effort = 0;
  for (const auto& [id, candidate] : candidates) {
    effort += kernel.blocks.size();
    if (effort > kEffort) break;
    const ir::Variable& variable = *candidate.address->variable;
    ir::Places& places = places_by_shape[ShapeOf(variable, footprints.at(candidate.address))];
    const uint32_t owner = places.Take(id, FindLife(kernel, candidate.users));
    if (owner == id) continue;
    // A new one, because a callee that is still to be inlined may use the old ones too.
    Value& shared = new_addresses[candidates.at(owner).address];
    if (shared == nullptr)
      shared = ir::Builder(kernel).Address(kernel.module.NewVariable(variable));
    new_addresses[candidate.address] = shared;
  }
  kernel.ForEachInst([&](Inst* inst) {
    for (Value& operand : inst->operands) {
      if (const auto found = new_addresses.find(operand); found != new_addresses.end())
        operand = found->second;
    }
  });
}

}  // namespace clprintf2vk
