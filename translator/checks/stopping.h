#pragma once

#include <functional>
#include <span>
#include <utility>
#include <vector>

#include "translator/ir/builder.h"

namespace clprintf2vk::checks {

/// Stops a work-item at its first fault. Every check is built on this.
///
/// A stopped work-item does not simply return, because others may be waiting for it at a barrier or
/// a lock. It runs on, prints nothing, leaves its loops, and makes one fault record at the end.
class Stopping {
 public:
  explicit Stopping(ir::Function& function) : function_(function) {}

  static ir::Value IsRunning(ir::Builder& builder);

  /// Stops the work-item unless `holds`. `fault` and the 64-bit `detail` are what it will report.
  void Require(ir::Builder& builder, ir::Value holds, uint32_t fault, ir::Value detail);
  /// Likewise for a fault at an index into Kernel::checked_places. `second_place` is the 32-bit
  /// FaultRecord::second_place, or null for none.
  void RequireAt(ir::Builder& builder, ir::Value holds, uint32_t place, ir::Value detail,
                 ir::Value second_place = nullptr);
  /// Turns each kRequire into that.
  void LowerRequirements();
  bool has_faults() const { return has_faults_; }

  /// Each of these blocks ends in a fault and has no successor. Where the path to it left the
  /// others at one branch, it goes on from there as they did.
  void Rejoin(std::span<ir::Block* const> dead_ends);

  /// Has Finish emit code that every work-item runs last, stopped or not.
  void AtTheEnd(std::function<void(ir::Builder&)> emit) { epilogues_.push_back(std::move(emit)); }

  /// Adds the code that makes all this so. `for_the_host` rewrites the detail before it is sent.
  void Finish(const std::function<ir::Value(ir::Builder&, ir::Value)>& for_the_host);

 private:
  void SilenceRecords();
  void LeaveLoops(ir::Block* report);

  ir::Function& function_;
  bool has_faults_ = false;
  bool has_places_ = false;
  std::vector<std::function<void(ir::Builder&)>> epilogues_;
};

/// A copy of `inst` that runs only if `condition` holds, and is zero otherwise.
ir::Value EmitIf(ir::Builder& builder, ir::Value condition, const ir::Inst* inst);

/// Whether other work-items of the group wait until this one gets here.
bool IsMeetingPoint(const ir::Inst* inst);

}  // namespace clprintf2vk::checks
