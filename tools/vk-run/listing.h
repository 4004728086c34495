#pragma once

#include "clprintf2vk/run.h"
#include "tools/cli/input.h"
#include "tools/cli/kernel_names.h"

namespace clprintf2vk::cli {

/// "hello(int base, global float* data)"
std::string Signature(const Kernel& kernel);

/// A command line, quoted for a shell, that runs the kernel on placeholder arguments.
std::string ExampleCommand(const InputOptions& options, const Input& input, const Kernel& kernel);
std::string ExampleCommand(const InputOptions& options, const Input& input,
                           const KernelSpellings& spellings, const Kernel& kernel);

/// Whether --entry leaves the kernel in the list.
bool IsListed(const std::string& kernel, const Input& input);

/// The text of --list, without and with --json.
std::string DescribeKernels(const InputOptions& options, const Input& input,
                            const Reflection& reflection);
std::string KernelsAsJson(const InputOptions& options, const Input& input,
                          const Reflection& reflection);

/// Likewise for --list-devices.
std::string DescribeDevices(std::span<const DeviceInfo> devices);
std::string DevicesAsJson(std::span<const DeviceInfo> devices);

}  // namespace clprintf2vk::cli
