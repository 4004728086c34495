#pragma once

#include <string_view>

#include "clprintf2vk/reflection.h"

namespace clprintf2vk::metadata {

/// Checks every number of a stored reflection that a host indexes or allocates with.
void CheckReflection(const Reflection& reflection);

[[noreturn]] void FailDamaged(std::string_view cause);

}  // namespace clprintf2vk::metadata
