#pragma once

#include <cstdint>

// Halves, floats and doubles on the host, as the bits that a kernel reads and writes.

namespace clprintf2vk {

/// The value that `bits` stands for. `width` is 16, 32 or 64.
double FloatValue(uint64_t bits, uint32_t width);

/// The bits of the number of that width that is nearest to `value`. Ties go to the even one.
uint64_t FloatBits(double value, uint32_t width);

}  // namespace clprintf2vk
