#pragma once

#include <span>

#include "clprintf2vk/runtime.h"
#include "runner/runtime/deliver.h"
#include "runner/runtime/launch_queue.h"

// What comes before and after a LaunchQueue, for a launch that is given as runtime.h's handles.

namespace clprintf2vk::runtime {

/// All but its plan. Throws Error if the arguments or the range do not suit the kernel.
QueuedLaunch BindLaunch(const vulkan::Context& context, const DeviceKernel& kernel,
                        std::span<const DeviceArgument> arguments, const Launch& range,
                        const WarningCallback& on_warning);

Delivery DeliverLaunch(const QueuedLaunch& launch, const DeviceFacts& device,
                       const RecordArea& area, const Ending& ending, const Output& output,
                       const WarningCallback& on_warning);

}  // namespace clprintf2vk::runtime
