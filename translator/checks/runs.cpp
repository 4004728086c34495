#include "translator/checks/runs.h"

namespace clprintf2vk::checks {

std::vector<ir::Values> FindRuns(
    const ir::Function& function, const std::function<bool(const ir::Inst*)>& wanted,
    const std::function<bool(const ir::Values& run, const ir::Inst* next)>& continues) {
  std::vector<ir::Values> runs;
  bool is_open = false;
  function.ForEachInst([&](ir::Inst* inst) {
    if (inst->is_pure()) return;
    if (!wanted(inst)) {
      is_open = false;
      return;
    }
    if (!is_open || !continues(runs.back(), inst)) runs.emplace_back();
    runs.back().push_back(inst);
    is_open = true;
  });
  return runs;
}

}  // namespace clprintf2vk::checks
