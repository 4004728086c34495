#include "translator/ir/points_to.h"

namespace clprintf2vk::ir {
namespace {

constexpr Space kClassSpaces[] = {Space::kLocal, Space::kPrivate};

bool Allows(Space promised, Space space) {
  return promised == Space::kGeneric || promised == space;
}

/// The operands whose origin the result inherits.
std::span<const Value> Sources(const Inst* inst) {
  if (inst->op == Op::kPtrAdd) return inst->operands.first(1);
  if (inst->op == Op::kSelect) return inst->operands.subspan(1);
  return MovesBits(inst->op) ? inst->operands : std::span<Value>();
}

/// By id, the values whose origin reaches an operand of an access.
std::vector<bool> FindSourcesOfAccesses(const Function& function) {
  std::vector<bool> is_source(function.inst_count());
  Values work;
  function.ForEachInst([&](const Inst* inst) {
    if (IsAccess(inst->op)) work.insert(work.end(), inst->operands.begin(), inst->operands.end());
  });
  while (!work.empty()) {
    const Inst* value = work.back();
    work.pop_back();
    if (is_source[value->id]) continue;
    is_source[value->id] = true;
    work.insert(work.end(), Sources(value).begin(), Sources(value).end());
  }
  return is_source;
}

}  // namespace

PointsTo::PointsTo(const Function& function, Scope scope) : origins_(function.inst_count()) {
  std::vector<Variable*> variables;
  for (Value address : function.UsedLeaves(Op::kAddress)) {
    const Space space = address->variable->space;
    if (space == Space::kGlobal) {
      origins_[address->id].flags = kProgramScope;
      continue;
    }
    origins_[address->id].classes[space == Space::kLocal ? 0 : 1] =
        parents_.emplace_back(parents_.size());
    variables.push_back(address->variable);
  }
  for (Value word : function.UsedLeaves(Op::kArgumentWord)) origins_[word->id].flags = kFromHost;

  PropagateAll(function, scope);
  UniteLoadedWithEscaped(function);

  members_.resize(variables.size());
  for (Class i = 0; i < variables.size(); ++i) members_[Find(i)].push_back(variables[i]);
}

void PointsTo::PropagateAll(const Function& function, Scope scope) {
  // The users of each value, as linked lists. Link 0 ends them.
  struct Link {
    const Inst* user = nullptr;
    uint32_t next = 0;
  };
  std::vector<Link> links(1);
  std::vector<uint32_t> first_links(function.inst_count());
  std::vector<const Inst*> work;
  const auto visit = [&](const Inst* inst) {
    if (!Propagate(inst)) return;
    for (uint32_t link = first_links[inst->id]; link != 0; link = links[link].next) {
      work.push_back(links[link].user);
    }
  };
  const std::vector<bool> is_wanted = scope == Scope::kAccesses
                                          ? FindSourcesOfAccesses(function)
                                          : std::vector(function.inst_count(), true);
  function.ForEachInst([&](const Inst* inst) {
    if (!is_wanted[inst->id]) return;
    for (Value source : Sources(inst)) {
      links.push_back({inst, first_links[source->id]});
      first_links[source->id] = static_cast<uint32_t>(links.size() - 1);
    }
    visit(inst);
  });
  while (!work.empty()) {
    const Inst* inst = work.back();
    work.pop_back();
    visit(inst);
  }
}

bool PointsTo::Propagate(const Inst* inst) {
  Origin& origin = origins_[inst->id];
  const uint8_t flags_before = origin.flags;
  bool changed = false;
  if (IsAccess(inst->op)) origin.flags = kLoaded;
  for (Value source : Sources(inst)) {
    const Origin& from = origins_[source->id];
    origin.flags |= from.flags;
    for (size_t k = 0; k < 2; ++k) changed |= Unite(origin.classes[k], from.classes[k]);
  }
  return changed || origin.flags != flags_before;
}

void PointsTo::UniteLoadedWithEscaped(const Function& function) {
  std::array<std::vector<Class>, 2> stored;
  std::array<std::vector<Class>, 2> reached_by_loaded;
  function.ForEachInst([&](const Inst* inst) {
    if (!IsAccess(inst->op)) return;
    const Origin& pointer = origins_[inst->operands[0]->id];
    for (size_t k = 0; k < 2; ++k) {
      if ((pointer.flags & kLoaded) != 0 && Allows(inst->space, kClassSpaces[k])) {
        reached_by_loaded[k].push_back(pointer.classes[k]);
      }
      for (Value value : inst->operands.subspan(1)) {
        const Class group = origins_[value->id].classes[k];
        if (group != kNone) stored[k].push_back(group);
      }
    }
  });
  // Storing an address costs nothing unless some access goes through a loaded pointer.
  for (size_t k = 0; k < 2; ++k) {
    if (reached_by_loaded[k].empty() || stored[k].empty()) continue;
    for (const Class group : stored[k]) Unite(escaped_[k], group);
    for (const Class group : reached_by_loaded[k]) Unite(escaped_[k], group);
  }
  escapes_.resize(parents_.size());
  for (const std::vector<Class>& groups : stored) {
    for (const Class group : groups) escapes_[Find(group)] = true;
  }
}

PointsTo::Class PointsTo::Find(Class group) const {
  while (parents_[group] != group) group = parents_[group] = parents_[parents_[group]];
  return group;
}

bool PointsTo::Unite(Class& into, Class other) {
  if (other == kNone) return false;
  if (into == kNone) {
    into = other;
    return true;
  }
  const Class root = Find(into);
  parents_[Find(other)] = root;
  return false;
}

PointsTo::Targets PointsTo::Of(Value pointer, Space promised) const {
  const Origin& origin = origins_[pointer->id];
  const auto target = [&](size_t k) -> std::optional<Class> {
    if (!Allows(promised, kClassSpaces[k])) return std::nullopt;
    if (origin.classes[k] != kNone) return Find(origin.classes[k]);
    if ((origin.flags & kLoaded) != 0 && escaped_[k] != kNone) return Find(escaped_[k]);
    return std::nullopt;
  };
  Targets targets{.local = target(0), .own = target(1)};
  // A private variable that never changes may have moved to program scope, so a private pointer can
  // be global, and can be loaded from such a variable's initializer.
  targets.global = (!targets.local && !targets.own) ||
                   (promised == Space::kGeneric && origin.flags != 0) ||
                   (promised == Space::kPrivate && (origin.flags & (kProgramScope | kLoaded)) != 0);
  return targets;
}

}  // namespace clprintf2vk::ir
