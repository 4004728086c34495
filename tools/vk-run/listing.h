#pragma once

#include "clprintf2vk/run.h"
#include "tools/cli/input.h"

namespace clprintf2vk::cli {

/// "hello(int base, global float* data)"
std::string Signature(const Kernel& kernel);

/// A command line, quoted for a shell, that runs the kernel on placeholder arguments.
std::string ExampleCommand(const InputOptions& options, const Input& input, const Kernel& kernel);

/// The text of --list.
std::string DescribeKernels(const InputOptions& options, const Input& input,
                            const Reflection& reflection);

/// The text of --list-devices.
std::string DescribeDevices(std::span<const DeviceInfo> devices);

}  // namespace clprintf2vk::cli
