#pragma once

#include "translator/ir/module.h"

namespace clprintf2vk {

/// Quirk::kFoldedHalves. NVIDIA 580 takes a float that is rounded to half and widened again to be
/// the float that it was, whatever the shader asks for. So each half is joined with a zero that
/// the driver cannot see, before it is widened.
///
/// Needs: LowerFloatConversions has run.
void KeepHalfRounding(ir::Function& function);

}  // namespace clprintf2vk
