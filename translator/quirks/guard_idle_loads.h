#pragma once

#include "translator/spirv/editor.h"

namespace clprintf2vk::transport {

/// For llvmpipe 26.2, which carries out a global load whose address is the same in all lanes even
/// when no lane is active: after a loop's last `break`, or in a short `if` that was not taken. It
/// then reads past the end of a buffer, or through null, and crashes on a correct kernel. While no
/// lane is active, such loads read from the address in the variable `spare_address` instead.
///
/// Needs: a module from KeepEntryPoint.
void GuardIdleLoads(spirv::Editor& module, spirv::Id spare_address);

}  // namespace clprintf2vk::transport
