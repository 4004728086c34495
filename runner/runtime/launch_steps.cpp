#include "runner/runtime/launch_steps.h"

#include <algorithm>
#include <functional>
#include <string>
#include <utility>

#include "runner/runtime/handles.h"
#include "runner/runtime/transfers.h"

namespace clprintf2vk::runtime {
namespace {

LaunchObjects DescribeObjects(const QueuedLaunch& launch) {
  LaunchObjects objects{.local_sizes = launch.arguments.local_sizes,
                        .images = launch.arguments.ImageShapes()};
  for (const SharedBuffer& buffer : launch.objects) {
    const size_t number = std::ranges::find(launch.buffers, buffer) - launch.buffers.begin();
    std::string name = buffer ? "a buffer of an earlier launch" : "a buffer that has been freed";
    if (launch.kernel->module().translated().translation().maps_host_addresses)
      name = fmt::format("the buffer at {:#x}", buffer->host_address());
    if (number < launch.buffers.size()) {
      name = BufferName(launch.kernel->description(), launch.arguments.buffers[number]);
    }
    objects.buffers.push_back({std::move(name), buffer ? buffer->size() : 0});
  }
  return objects;
}

}  // namespace

QueuedLaunch BindLaunch(const vulkan::Context& context, const DeviceKernel& kernel,
                        std::span<const DeviceArgument> arguments, const Launch& range,
                        const WarningCallback& on_warning) {
  QueuedLaunch launch{.kernel = Handles::Of(kernel)};
  const ResidentModule& module = launch.kernel->module();
  RequireSameDevice(context, *module.context());
  const auto number_of = [&](const DeviceBuffer& given) {
    const SharedBuffer& buffer = Handles::Of(given);
    RequireSameDevice(context, buffer->context());
    const size_t number = std::ranges::find(launch.buffers, buffer) - launch.buffers.begin();
    if (number == launch.buffers.size()) launch.buffers.push_back(buffer);
    return number;
  };
  launch.arguments =
      BindArguments(kernel.description(), arguments, number_of, std::mem_fn(&DeviceBuffer::size));
  launch.range =
      ResolveRange(kernel.description(), range, module.translated().spec_values(), on_warning);
  return launch;
}

Delivery DeliverLaunch(const QueuedLaunch& launch, const DeviceFacts& device,
                       const RecordArea& area, const Ending& ending, const Output& output,
                       const WarningCallback& on_warning) {
  const LaunchContext context{launch.kernel->module().translated(),
                              launch.kernel->index(),
                              launch.range,
                              launch.plan,
                              device,
                              [&] { return DescribeObjects(launch); }};
  return Deliver(context, area, ending, output, on_warning);
}

}  // namespace clprintf2vk::runtime
