#pragma once

#include "translator/spirv/editor.h"
#include "translator/spirv/module_index.h"

namespace clprintf2vk {

/// For lavapipe 22.3, which can index a private array with the wrong value. It shares one address
/// among the accesses with the same index, and reads the index again at each of them, but only
/// after it has assigned registers (lp_build_nir_llvm). An index that also feeds a phi shares that
/// phi's register, which may hold the other arm's value or the next lap's by then.
///
/// Each index that is not a constant passes through a minimum that changes nothing. That result
/// feeds no phi, and still folds when a loop is unrolled. It is right on every device.
void CopyPrivateIndexes(spirv::Editor& module, const spirv::ModuleIndex& index);

}  // namespace clprintf2vk
