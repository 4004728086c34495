#pragma once

#include "translator/ir/module.h"

namespace clprintf2vk {

/// Widens every value to 32 or 64 bits, bools apart, so that no device needs Int8 or Int16 to
/// compute. The upper bits stay zero, and signed operations extend the sign first.
///
/// Needs:  LowerFloatConversions and PlaceMemory.
/// Leaves: no kSRem, and kConcat only of two words.
void WidenIntegers(ir::Function& function);

}  // namespace clprintf2vk
