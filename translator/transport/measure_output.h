#pragma once

#include <span>

#include "clprintf2vk/stream.h"

namespace clprintf2vk::transport {

/// Needs: a module from KeepEntryPoint.
KernelShape MeasureOutput(std::span<const uint32_t> module);

}  // namespace clprintf2vk::transport
