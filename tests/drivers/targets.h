#pragma once

#include <initializer_list>
#include <string_view>

#include "clprintf2vk/stream.h"
#include "clprintf2vk/translate.h"
#include "tests/support/kernels.h"

namespace clprintf2vk::test {

/// One device that has these quirks and no others.
inline Target TargetWith(std::initializer_list<std::string_view> quirks) {
  Target target{.is_portable = false, .quirks = 0};
  for (const std::string_view name : quirks) target.Set(QuirkNamed(name).value(), true);
  return target;
}

/// The code that the driver gets for the module's first kernel.
inline Module CodeForDriver(const Module& module, const Target& target) {
  const Translation translation = Translate(module, {.target = target});
  const Kernel& kernel = translation.reflection.kernels.at(0);
  return KernelCode(translation.module, kernel).ForDevice(kernel, target, {}).words;
}

}  // namespace clprintf2vk::test
