#pragma once

#include "clprintf2vk/launch.h"
#include "runner/platform/cbor_messages.h"
#include "runner/platform/host_memory.h"
#include "runner/runtime/range.h"

// The types that both the worker's protocol and that of a hosted program carry.

namespace clprintf2vk {

CLPRINTF2VK_MEMBERS(RuntimeOptions, name, validate, masked_features)
CLPRINTF2VK_MEMBERS(ImageFormat, order, type)
CLPRINTF2VK_MEMBERS(ImageShape, format, width, height, depth, layers)
CLPRINTF2VK_MEMBERS(Sampler, normalized, addressing, linear)
CLPRINTF2VK_MEMBERS(HostMemory::Ticket, id, size)

namespace runtime {
CLPRINTF2VK_MEMBERS(Range, dimensions, global, local, offset)
}  // namespace runtime

}  // namespace clprintf2vk
