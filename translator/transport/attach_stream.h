#pragma once

#include "clprintf2vk/stream.h"
#include "translator/transport/stream_access.h"

namespace clprintf2vk::transport {

/// Replaces the markers of a module from KeepEntryPoint with code that writes the stream, and has
/// each work-item count itself as it returns.
///
/// Leaves: a module that also needs shaderInt64 and bufferDeviceAddress.
void AttachStream(spirv::Generator& generator, StreamAccess& stream, const KernelShape& shape,
                  const Target& target, const StreamOptions& options);

}  // namespace clprintf2vk::transport
