#pragma once

#include <string>
#include <vector>

#include "translator/ir/module.h"

namespace clprintf2vk {

/// What the printf calls of one kernel come to. Its sites are numbered from `first_site`.
struct PrintSites {
  uint32_t first_site = 0;
  std::vector<PrintSite> sites;
  std::vector<std::string> warnings;
};

/// Replaces each printf with the record of printf/record.h, after checking it against its format.
/// A call that may have one of several constant formats gets a site for each.
///
/// Needs:  calls are inlined and variables promoted, so that constant strings can be seen. Float
///         conversions are not lowered yet, so that a promoted float can be sent as it was.
/// Leaves: no kPrintf. Adds blocks and memory accesses.
void LowerPrintf(ir::Function& kernel, PrintSites& result);

/// Starts a kernel that makes records with the marker that names its work-item.
void MarkWorkItem(ir::Function& kernel);

}  // namespace clprintf2vk
