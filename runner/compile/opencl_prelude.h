#pragma once

#include <string>

namespace clprintf2vk {

/// What Clang reads before a source. Clang claims every extension for SPIR-V, and lacks the
/// functions of some. This takes away the macros of those that do not work, so that a portable
/// source takes its own fallback, and declares what is missing from the rest.
///
/// `keeps_refused_features` leaves pipes, device-side enqueue, mipmaps and multisampling, for a
/// source that uses them without asking: its other kernels can then run, and the translator refuses
/// these by name.
std::string OpenClPrelude(bool keeps_refused_features);

}  // namespace clprintf2vk
