#include "translator/checks/add_checks.h"

#include <optional>

#include "translator/checks/check_barriers.h"
#include "translator/checks/check_bounds.h"
#include "translator/checks/check_images.h"
#include "translator/checks/check_races.h"
#include "translator/checks/check_traps.h"
#include "translator/checks/recover_lines.h"
#include "translator/passes/simplify.h"

namespace clprintf2vk {

void AddChecks(ir::Function& function, Kernel& kernel, const TranslateOptions& options) {
  const bool is_checked = options.check_bounds;
  checks::Stopping stopping(function);
  // Traps come first, because rejoining changes the paths that the other checks reason about.
  checks::CheckTraps(function, kernel, stopping, is_checked);
  stopping.LowerRequirements();
  std::optional<checks::Objects> objects;
  if (is_checked) {
    checks::RecoverLines(function);
    objects.emplace(function, kernel);
    if (options.check_all) {
      checks::CheckRaces(function, kernel, *objects, stopping);
      checks::CheckBarriers(function, kernel, stopping);
    }
    checks::CheckBounds(function, kernel, *objects, stopping);
    checks::CheckImages(function, kernel, stopping);
  }
  stopping.Finish([&](ir::Builder& b, ir::Value detail) {
    return kernel.checked_accesses.empty() && kernel.checked_places.empty()
               ? detail
               : objects->ForTheHost(b, detail);
  });
  if (is_checked || stopping.has_faults()) Simplify(function);
}

}  // namespace clprintf2vk
