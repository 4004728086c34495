#pragma once

#include <optional>

#include "translator/checks/account.h"

namespace clprintf2vk::checks {

/// No value unless the fault is a shader's index that is out of bounds.
std::optional<Account> AccountOfIndex(const FaultRecord& fault, const CheckedPlace& place);

}  // namespace clprintf2vk::checks
