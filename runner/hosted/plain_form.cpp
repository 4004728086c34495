#include "runner/hosted/plain_form.h"

#include <algorithm>

namespace clprintf2vk::hosted {
namespace {

constexpr uint64_t kMaxBytesOfALaunch = uint64_t{256} << 20;
/// By then the copying has taken about as long as compiling the plain form would.
constexpr uint64_t kMaxBytesInAll = uint64_t{16} << 30;

/// Other buffers could not be put back, because the host is free to write to them meanwhile.
bool ReachesOnlyItsArguments(const runtime::QueuedLaunch& launch) {
  const bool follows_stored_pointers =
      std::ranges::count(launch.kernel->description().launch_fields, LaunchField::Kind::kAddressMap,
                         &LaunchField::kind) != 0;
  if (!follows_stored_pointers) return true;
  const runtime::ResidentModule& module = launch.kernel->module();
  const auto is_argument = [&](const runtime::SharedBuffer& buffer) {
    return std::ranges::count(launch.buffers, buffer) != 0;
  };
  return module.translated().translation().maps_host_addresses &&
         std::ranges::all_of(module.context()->addresses().List(), is_argument);
}

/// Likewise for memory that a program passes by its address.
bool IsSharedWithHost(const DeviceArgument& argument) {
  return std::holds_alternative<DevicePointer>(argument);
}

}  // namespace

bool PlainForm::MaySpare(const runtime::QueuedLaunch& launch,
                         std::span<const DeviceArgument> arguments) {
  if (kernel_ || std::ranges::any_of(arguments, IsSharedWithHost) ||
      !ReachesOnlyItsArguments(launch))
    return false;
  uint64_t bytes = 0;
  for (const runtime::SharedBuffer& buffer : launch.buffers) bytes += buffer->size();
  saved_bytes_ += bytes;
  return bytes <= kMaxBytesOfALaunch && saved_bytes_ <= kMaxBytesInAll;
}

const PlainForm::Kernel& PlainForm::Get() {
  if (!kernel_) kernel_ = translate_();
  return kernel_;
}

}  // namespace clprintf2vk::hosted
