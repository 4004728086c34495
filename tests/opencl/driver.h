#pragma once

#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl_ext.h>
#include <gmock/gmock.h>

#include <array>
#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include "tests/support/programs.h"

// These tests reach the driver only through the system's ICD loader.

#define EXPECT_OK(call) EXPECT_EQ(call, CL_SUCCESS)

/// The function of that name, which the loader does not export.
#define EXTENSION(name) \
  reinterpret_cast<decltype(&(name))>(clGetExtensionFunctionAddressForPlatform(platform, #name))

namespace clprintf2vk::test {

std::string DriverPath();
/// A program that has the driver as its only platform.
ProgramResult RunClient(std::vector<std::string> command, ProgramSettings settings = {});

/// Calls a function whose last parameter is its status, and expects `wanted` there.
template <typename Function, typename... Arguments>
auto Expecting(cl_int wanted, Function function, Arguments... arguments) {
  cl_int status = 1;
  const auto result = function(arguments..., &status);
  EXPECT_EQ(status, wanted);
  return result;
}

/// Calls a clGet...Info function, whose last three parameters are left out.
template <typename T, typename Function, typename... Arguments>
T Ask(Function function, Arguments... arguments) {
  T value{};
  size_t size = 0;
  EXPECT_OK(function(arguments..., sizeof(std::array<T, 1>), static_cast<void*>(&value), &size));
  EXPECT_EQ(size, sizeof(std::array<T, 1>));
  return value;
}

template <typename Function, typename... Arguments>
std::string AskText(Function function, Arguments... arguments) {
  size_t size = 0;
  EXPECT_OK(function(arguments..., 0, nullptr, &size));
  std::string text(size, '?');
  EXPECT_OK(function(arguments..., size, text.data(), nullptr));
  return text.substr(0, text.find('\0'));
}

/// Has a context and an in-order queue. What its members make is released after the test.
class DriverTest : public testing::Test {
 protected:
  DriverTest();
  ~DriverTest() override;

  cl_command_queue NewQueue(cl_command_queue_properties flags);
  cl_event NewUserEvent();
  cl_mem NewBuffer(std::vector<int> values);
  cl_program FromSource(const std::string& source);
  cl_program Built(const std::string& source, const char* options = "");
  cl_kernel KernelOf(cl_program program, const char* name = "k");
  std::string LogOf(cl_program program) const;

  template <typename... Values>
  static void SetArguments(cl_kernel kernel, const Values&... values) {
    cl_uint index = 0;
    const auto set = [&]<typename T>(const T& value) {
      EXPECT_OK(clSetKernelArg(kernel, index++, sizeof(std::array<T, 1>),
                               static_cast<const void*>(&value)));
    };
    (set(values), ...);
  }
  cl_int Launch(cl_kernel kernel, size_t global, size_t local = 0, cl_event* event = nullptr) const;
  std::vector<int> Contents(cl_mem buffer) const;
  /// What a kernel with one buffer for a parameter leaves in its first element.
  int ResultOf(cl_kernel kernel);
  static cl_int StatusOf(cl_event event);

  template <typename Handle>
  Handle Kept(Handle handle, cl_int (*release)(Handle)) {
    if (handle != nullptr) releases_.emplace_back([=] { EXPECT_OK(release(handle)); });
    return handle;
  }

  cl_platform_id platform = nullptr;
  cl_device_id device = nullptr;
  cl_context context = nullptr;
  cl_command_queue queue = nullptr;

 private:
  std::vector<std::function<void()>> releases_;
};

}  // namespace clprintf2vk::test
