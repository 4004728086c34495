#pragma once

#include <optional>

#include "translator/checks/account.h"

namespace clprintf2vk::checks {

/// Words a fault of CheckValues or of the AlignmentChecker, and no other.
std::optional<Account> AccountOfValue(const FaultScene& scene, const FaultRecord& fault,
                                      const CheckedPlace& place);

/// Whether a work-item found local memory unwritten. Beside a race, that is a matter of luck.
bool ReadUnsetLocalMemory(const FaultScene& scene, const FaultRecord& fault);

}  // namespace clprintf2vk::checks
