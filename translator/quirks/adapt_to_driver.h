#pragma once

#include <functional>

#include "clprintf2vk/target.h"
#include "translator/spirv/code.h"

namespace clprintf2vk {

/// Appends code that gives an address from which any scalar or vector can be loaded.
using ReadableAddress = std::function<spirv::Id(spirv::Code&)>;

/// Applies, as a module is loaded, the workarounds that depend on the device. The module may be a
/// shader that was patched in place, or one that an earlier release translated.
///
/// Needs: a module from KeepEntryPoint, with its record markers still in place.
void AdaptToDriver(spirv::Editor& module, const Kernel& kernel, const Target& target,
                   const ReadableAddress& readable_address);

/// Applies the workarounds that must follow the transport's code.
void FinishForDriver(spirv::Editor& module, const Kernel& kernel, const Target& target);

/// Applies, to a module that will be stored, the forms of those workarounds that are right on every
/// device, so that a program which loads it needs none of its own.
///
/// Needs: the writer's output.
void AdaptToAnyDriver(spirv::Editor& module, const Target& target);

}  // namespace clprintf2vk
