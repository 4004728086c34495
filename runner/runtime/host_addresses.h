#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "runner/runtime/resident_module.h"

// The host's side of a module with Translation::maps_host_addresses. No object number outlasts a
// launch there, so each launch numbers its objects afresh.

namespace clprintf2vk::runtime {

/// For a kernel that converts pointers: its own buffers, and then all others whose addresses are
/// known. Its own are known from now on.
ObjectList ReachableBuffers(const ResidentModule& module, std::span<const SharedBuffer> own);

/// The first `own_count` of `objects` are the launch's arguments.
std::vector<HostAddressRow> HostAddressMap(const ResidentModule& module, const ObjectList& objects,
                                           size_t own_count);

}  // namespace clprintf2vk::runtime
