#pragma once

#include <optional>

#include "translator/checks/account.h"

namespace clprintf2vk::checks {

/// Words a fault of CheckValues or of the AlignmentChecker, and no other.
std::optional<Account> AccountOfValue(const FaultScene& scene, const FaultRecord& fault,
                                      const CheckedPlace& place);

}  // namespace clprintf2vk::checks
