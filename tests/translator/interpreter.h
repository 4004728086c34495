#pragma once

#include <cstdint>
#include <vector>

#include "translator/ir/module.h"

namespace clprintf2vk::test {

/// Runs a function of integer arithmetic and stores, whose second parameter is `n`, and returns
/// the values that it stores, in order. Stops after `max_stores`.
std::vector<uint64_t> StoredValues(const ir::Function& function, uint32_t n,
                                   size_t max_stores = 1000);

}  // namespace clprintf2vk::test
