#pragma once

#include "tests/support/kernels.h"

namespace clprintf2vk::maths {

/// Translates for the portable target, as if for a program that sets no constant about its device,
/// and then makes the device as poor as Vulkan allows, and poorer: float quotients and inverse
/// roots are four ulp off, and double quotients and roots are nonsense.
test::Module DistrustingModule(const test::Module& original);

}  // namespace clprintf2vk::maths
