#pragma once

#include <unordered_set>

#include "translator/checks/stamps.h"

namespace clprintf2vk::checks {

/// The order that atomics give to other accesses: locks, flags and counters of finished groups.
///
/// Exact vector clocks would take a word for each pair of work-items. Instead each atomic variable
/// hashes to one of 64 *channels*. A work-item that releases notes the channel and its clocks, for
/// itself, its team and its group. An access counts as ordered if it came before such a note, and
/// the later work-item has acquired one of the channels noted, be it through others. That covers
/// all that is truly ordered, so it can miss a race but never invents one.
class Releases {
 public:
  explicit Releases(const ir::Function& function);

  /// Whether some atomic releases and some acquires. If not, no other method may be called.
  bool has_any() const { return !releasing_.empty() && !acquiring_.empty(); }
  bool IsRelease(const ir::Inst* atomic) const { return releasing_.contains(atomic); }

  /// Emits what belongs just before and just after any instruction of the original function.
  void Before(ir::Builder& builder, const Stamps& stamps, const ir::Inst* inst) const;
  void After(ir::Builder& builder, const Stamps& stamps, const ir::Inst* inst) const;

  /// Whether the access with this stamp is ordered before what this work-item does now.
  ir::Value IsAcquired(ir::Builder& builder, const Stamps& stamps, ir::Space space,
                       ir::Value stamp) const;

 private:
  std::unordered_set<const ir::Inst*> releasing_;
  std::unordered_set<const ir::Inst*> acquiring_;
  bool spans_groups_ = false;  ///< Some of them have a scope that is wider than a group.
};

}  // namespace clprintf2vk::checks
