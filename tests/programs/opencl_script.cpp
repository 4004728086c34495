// An OpenCL program for vk-run to run. It builds the source in its first word, and then does what
// each further word says:
//
//   KERNEL:ITEMS   launches it; each buffer has 16 ints, from 0 up, and a scalar has the bits
//                  of 7, or of the latest word scalar:BITS
//   wait  flush  show  fetch  say:TEXT  pause:SECONDS  fork  abort  kill  exit:STATUS  quit  leave

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <numeric>
#include <string>

namespace {

constexpr int kCallFailed = 90;

void Check(cl_int status) {
  if (status == CL_SUCCESS) return;
  std::fprintf(stderr, "an OpenCL call gave %d\n", status);
  std::exit(kCallFailed);
}

class Script {
 public:
  explicit Script(const char* source) {
    cl_platform_id platform = nullptr;
    cl_device_id device = nullptr;
    Check(clGetPlatformIDs(1, &platform, nullptr));
    Check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr));
    cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
    queue_ = clCreateCommandQueue(context, device, 0, nullptr);
    program_ = clCreateProgramWithSource(context, 1, &source, nullptr, nullptr);
    Check(clBuildProgram(program_, 1, &device, "", nullptr, nullptr));
    std::iota(values_.begin(), values_.end(), 0);
    buffer_ =
        clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof(values_), values_.data(), nullptr);
  }

  void Do(const std::string& verb, const std::string& operand) {
    if (verb == "wait") return Check(clFinish(queue_));
    if (verb == "flush") return Check(clFlush(queue_));
    if (verb == "show") return Show();
    if (verb == "fetch") return Read(CL_FALSE);
    if (verb == "abort") std::abort();
    if (verb == "exit") std::exit(std::stoi(operand));
    if (verb == "quit") _exit(0);
    if (verb == "leave") pthread_exit(nullptr);
    if (verb == "scalar") {
      scalar_ = std::stoul(operand, nullptr, 0);
    } else if (verb == "say") {
      std::puts(operand.c_str());
    } else if (verb == "pause") {
      sleep(std::stoi(operand));
    } else if (verb == "kill") {
      std::raise(SIGKILL);
    } else if (verb == "fork") {
      if (fork() == 0) std::exit(0);
      wait(nullptr);
    } else {
      Launch(verb, std::stoul(operand));
    }
  }

 private:
  void Launch(const std::string& name, size_t items) {
    cl_int status = CL_SUCCESS;
    cl_kernel kernel = clCreateKernel(program_, name.c_str(), &status);
    Check(status);
    cl_uint count = 0;
    Check(clGetKernelInfo(kernel, CL_KERNEL_NUM_ARGS, sizeof(count), &count, nullptr));
    for (cl_uint i = 0; i < count; ++i) {
      if (clSetKernelArg(kernel, i, sizeof(scalar_), &scalar_) != CL_SUCCESS)
        Check(clSetKernelArg(kernel, i, sizeof(cl_mem), static_cast<const void*>(&buffer_)));
    }
    Check(clEnqueueNDRangeKernel(queue_, kernel, 1, nullptr, &items, nullptr, 0, nullptr, nullptr));
    Check(clReleaseKernel(kernel));
  }

  void Read(cl_bool blocks) {
    Check(clEnqueueReadBuffer(queue_, buffer_, blocks, 0, sizeof(values_), values_.data(), 0,
                              nullptr, nullptr));
  }

  void Show() {
    Read(CL_TRUE);
    std::printf("sum %d\n", std::accumulate(values_.begin(), values_.end(), 0));
  }

  cl_command_queue queue_ = nullptr;
  cl_program program_ = nullptr;
  cl_mem buffer_ = nullptr;
  cl_uint scalar_ = 7;
  std::array<cl_int, 16> values_{};
};

}  // namespace

int main(int argc, char** argv) {
  Script script(argv[1]);
  for (int i = 2; i < argc; ++i) {
    const std::string word = argv[i];
    const size_t colon = word.find(':');
    script.Do(word.substr(0, colon), colon == std::string::npos ? "" : word.substr(colon + 1));
  }
}
