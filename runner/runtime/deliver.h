#pragma once

#include <functional>
#include <optional>
#include <string>

#include "clprintf2vk/faults.h"
#include "runner/runtime/ending.h"
#include "runner/runtime/record_area.h"
#include "runner/runtime/translated_module.h"

namespace clprintf2vk::runtime {

/// What a launch was, for decoding its records and for saying what went wrong.
struct LaunchContext {
  const TranslatedModule& module;
  size_t kernel;
  const Range& range;
  const StreamPlan& plan;
  const DeviceFacts& device;
  std::function<LaunchObjects()> objects;
};

struct Delivery {
  uint64_t calls = 0;
  std::optional<Error> failure;  ///< No value only if the output and the buffers can be trusted.
};

/// Gives a launch's text to `output`, and judges the launch.
Delivery Deliver(const LaunchContext& launch, const RecordArea& area, const Ending& ending,
                 const Output& output, const WarningCallback& on_warning);

}  // namespace clprintf2vk::runtime
