#include "tests/opencl/driver.h"

#include <cstdlib>
#include <stdexcept>

namespace clprintf2vk::test {

std::string DriverPath() { return BuiltProgram("../lib/libclprintf2vk-opencl.so"); }

ProgramResult RunClient(std::vector<std::string> command, ProgramSettings settings) {
  settings.environment["OCL_ICD_VENDORS"] = DriverPath();
  return RunProgram(std::move(command), settings);
}

DriverTest::DriverTest() {
  setenv("OCL_ICD_VENDORS", DriverPath().c_str(), 1);
  if (clGetPlatformIDs(1, &platform, nullptr) != CL_SUCCESS ||
      clGetDeviceIDs(platform, CL_DEVICE_TYPE_DEFAULT, 1, &device, nullptr) != CL_SUCCESS)
    throw std::runtime_error("the loader found no device in " + DriverPath());
  context = Kept(Expecting(CL_SUCCESS, clCreateContext, nullptr, 1, &device, nullptr, nullptr),
                 clReleaseContext);
  queue = NewQueue(0);
}

DriverTest::~DriverTest() {
  for (const auto& release : releases_) release();
}

cl_command_queue DriverTest::NewQueue(cl_command_queue_properties flags) {
  return Kept(Expecting(CL_SUCCESS, clCreateCommandQueue, context, device, flags),
              clReleaseCommandQueue);
}

cl_event DriverTest::NewUserEvent() {
  return Kept(Expecting(CL_SUCCESS, clCreateUserEvent, context), clReleaseEvent);
}

cl_mem DriverTest::NewBuffer(std::vector<int> values) {
  return Kept(Expecting(CL_SUCCESS, clCreateBuffer, context, CL_MEM_COPY_HOST_PTR,
                        values.size() * sizeof(int), values.data()),
              clReleaseMemObject);
}

cl_program DriverTest::FromSource(const std::string& source) {
  const char* text = source.c_str();
  return Kept(Expecting(CL_SUCCESS, clCreateProgramWithSource, context, 1, &text, nullptr),
              clReleaseProgram);
}

cl_program DriverTest::Built(const std::string& source, const char* options) {
  cl_program program = FromSource(source);
  EXPECT_OK(clBuildProgram(program, 0, nullptr, options, nullptr, nullptr)) << LogOf(program);
  return program;
}

cl_kernel DriverTest::KernelOf(cl_program program, const char* name) {
  return Kept(Expecting(CL_SUCCESS, clCreateKernel, program, name), clReleaseKernel);
}

std::string DriverTest::LogOf(cl_program program) const {
  return AskText(clGetProgramBuildInfo, program, device, CL_PROGRAM_BUILD_LOG);
}

cl_int DriverTest::Launch(cl_kernel kernel, size_t global, size_t local, cl_event* event) const {
  return clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &global, local != 0 ? &local : nullptr,
                                0, nullptr, event);
}

std::vector<int> DriverTest::Contents(cl_mem buffer) const {
  const auto size = Ask<size_t>(clGetMemObjectInfo, buffer, CL_MEM_SIZE);
  std::vector<int> values(size / sizeof(int));
  EXPECT_OK(
      clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, size, values.data(), 0, nullptr, nullptr));
  return values;
}

int DriverTest::ResultOf(cl_kernel kernel) {
  cl_mem result = NewBuffer({0});
  SetArguments(kernel, result);
  EXPECT_OK(Launch(kernel, 1));
  return Contents(result).at(0);
}

cl_int DriverTest::StatusOf(cl_event event) {
  return Ask<cl_int>(clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS);
}

}  // namespace clprintf2vk::test
