#pragma once

#include <map>
#include <tuple>

#include "translator/checks/objects.h"
#include "translator/checks/places.h"
#include "translator/checks/stopping.h"
#include "translator/ir/cfg.h"

namespace clprintf2vk::checks {

/// Tests that an access is as aligned as the source promises.
///
/// What counts is the offset in the object, so the verdict does not depend on where a device or the
/// translator has placed it. The function's blocks must stay as they are while this lives.
class AlignmentChecker {
 public:
  AlignmentChecker(const ir::Function& function, Kernel& kernel, const Objects& objects,
                   Stopping& stopping);

  /// Stops the work-item if one of these accesses, which lie in a row, is misaligned. Returns
  /// whether none is.
  ir::Value Require(ir::Builder& builder, const ir::Values& run);

 private:
  struct Test {
    const ir::Block* block = nullptr;
    ir::Value is_aligned = nullptr;
  };

  /// `access` is `distance` bytes after `start`.
  ir::Value RequireOne(ir::Builder& builder, const ir::Inst* access, ir::Value start,
                       uint64_t distance);

  const Objects& objects_;
  Stopping& stopping_;
  Places places_;
  ir::DominatorTree tree_;
  /// Tests that were made, by the pointer, its constant excess and the alignment.
  std::map<std::tuple<uint32_t, uint64_t, uint32_t>, Test> tests_;
};

}  // namespace clprintf2vk::checks
