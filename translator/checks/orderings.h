#pragma once

#include "translator/ir/builder.h"

// What each instruction orders, by OpenCL's rules and whatever the device does besides.

namespace clprintf2vk::checks {

/// A barrier of the source, or of one of its collectives, at which the whole group meets.
bool IsGroupBarrier(const ir::Inst* inst);

/// A *team* is a subgroup, or in CUDA a warp. Whether some of one meet here.
bool IsTeamMeeting(const ir::Inst* inst);

/// Whether one of those meetings orders accesses to `space`: a barrier must name it.
ir::Value Orders(ir::Builder& builder, const ir::Inst* meeting, ir::Space space);

/// Whether an instruction is a store, or an atomic that may change its memory.
bool MayWrite(const ir::Inst* inst);

}  // namespace clprintf2vk::checks
