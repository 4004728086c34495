#pragma once

#include "translator/ir/module.h"

namespace clprintf2vk {

/// Stores only the components that the source names.
///
/// Compilers make `p[i].x = 1` a load of the whole vector, an insertion and a store of the whole
/// vector. That would undo another work-item's store to `p[i].y`, and seem to race with it.
///
/// Needs: a function as it was read, in which a copy that the source makes is still in a variable.
void NarrowVectorStores(ir::Function& function);

}  // namespace clprintf2vk
