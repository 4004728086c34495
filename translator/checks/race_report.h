#pragma once

#include <vector>

#include "translator/checks/account.h"

namespace clprintf2vk::checks {

/// Whether it is a race, or a barrier that diverges. Such a fault does not stop its work-item.
bool IsPairedFault(const FaultScene& scene, const FaultRecord& fault);

/// Needs IsPairedFault.
Account AccountOfPair(const FaultScene& scene, const FaultRecord& fault);

/// Leaves out the faults that a paired one may have caused, and the reverse. Puts the barrier that
/// is earlier in the code first, whichever work-item noticed.
void TidyPairedFaults(const FaultScene& scene, std::vector<FaultRecord>& faults);

}  // namespace clprintf2vk::checks
