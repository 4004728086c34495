// The driver as a guest in somebody's process, and under real clients.

#include <sys/wait.h>
#include <unistd.h>

#include <cfenv>
#include <csignal>
#include <cstdlib>

#include "tests/opencl/driver.h"
#include "tests/support/kernels.h"

namespace clprintf2vk::test {
namespace {

using testing::ContainsRegex;
using testing::ExitedWithCode;
using testing::HasSubstr;
using testing::Not;

constexpr int kTraps = FE_INVALID | FE_OVERFLOW | FE_DIVBYZERO;

class HostDeathTest : public DriverTest {
 protected:
  HostDeathTest() { GTEST_FLAG_SET(death_test_style, "threadsafe"); }

  void LeaveWorkInFlight() {
    dup2(STDERR_FILENO, STDOUT_FILENO);
    cl_kernel kernel = KernelOf(Built(R"(kernel void k(int n) { printf("launch %d\n", n); })"));
    cl_event never = NewUserEvent();
    EXPECT_OK(clEnqueueMarkerWithWaitList(NewQueue(0), 1, &never, nullptr));
    static int host = 0;
    for (const int n : {1, 2}) {
      SetArguments(kernel, n);
      Launch(kernel, 1);
      clEnqueueReadBuffer(queue, NewBuffer({0}), CL_FALSE, 0, 4, &host, 0, nullptr, nullptr);
    }
  }
};

TEST_F(HostDeathTest, ExitDeliversTheTextAndKeepsTheStatus) {
  EXPECT_EXIT((LeaveWorkInFlight(), std::exit(3)), ExitedWithCode(3),
              testing::AllOf(ContainsRegex("launch 1\n(.*\n)?launch 2\n"),
                             HasSubstr("1 command behind it did not run")));
}

TEST_F(HostDeathTest, ACrashDeliversTheTextAndKeepsItsSignal) {
  EXPECT_EXIT((LeaveWorkInFlight(), std::raise(SIGTRAP)), testing::KilledBySignal(SIGTRAP),
              ContainsRegex("launch 1\n(.*\n)?launch 2\n"));
}

using HostTest = DriverTest;

TEST_F(HostTest, TheContextsCallbackHearsOfFaultsAndRefusals) {
  std::vector<std::string> heard;
  const auto listen = [](const char* message, const void*, size_t, void* list) {
    static_cast<std::vector<std::string>*>(list)->emplace_back(message);
  };
  context = Kept(Expecting(CL_SUCCESS, clCreateContext, nullptr, 1, &device, +listen, &heard),
                 clReleaseContext);
  queue = NewQueue(0);
  cl_program program = Built(R"(
    kernel void k(global int* a) { a[get_global_id(0)] = 1; }
    int Down(int n) { return n < 2 ? n : Down(n - 1) * Down(n - 2); }
    kernel void recurse() { printf("%d", Down(get_global_id(0))); })");
  cl_kernel kernel = KernelOf(program);
  SetArguments(kernel, NewBuffer({0}));
  EXPECT_OK(Launch(kernel, 1));
  EXPECT_OK(clFinish(queue));
  EXPECT_THAT(heard, testing::IsEmpty());
  EXPECT_OK(Launch(kernel, 2));
  EXPECT_EQ(clFinish(queue), CL_OUT_OF_RESOURCES);
  EXPECT_EQ(Launch(KernelOf(program, "recurse"), 1), CL_OUT_OF_RESOURCES);
  EXPECT_THAT(heard, testing::ElementsAre(HasSubstr("out of bounds"), HasSubstr("recurs")));
}

TEST_F(HostTest, ForkedChildIsRefusedAndParentGoesOn) {
  cl_kernel kernel = KernelOf(Built("kernel void k(global int* a) { *a = 4; }"));
  EXPECT_EQ(ResultOf(kernel), 4);
  const pid_t child = fork();
  if (child == 0)
    _exit(clFinish(queue) == CL_OUT_OF_RESOURCES && clReleaseKernel(kernel) == CL_SUCCESS ? 0 : 1);
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
  EXPECT_EQ(ResultOf(kernel), 4);
}

TEST_F(HostTest, CompilesThoughTheHostIgnoresItsChildren) {
  const auto before = std::signal(SIGCHLD, SIG_IGN);
  // The process id keeps it out of any cache.
  EXPECT_EQ(ResultOf(KernelOf(
                Built("kernel void k(global int* a) { *a = " + std::to_string(getpid()) + "; }"))),
            getpid());
  cl_program wrong = FromSource("kernel void k() { nothing = 1; }");
  EXPECT_EQ(clBuildProgram(wrong, 0, nullptr, "", nullptr, nullptr), CL_BUILD_PROGRAM_FAILURE);
  std::signal(SIGCHLD, before);
}

TEST(FloatModeDeathTest, HostsModesAreKeptAndDoNotReachKernels) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  struct Host : DriverTest {
    void TestBody() override {
      // A tie, which rounds to the even 2^24.
      const int sum = ResultOf(
          KernelOf(Built("kernel void k(global int* a) { *a = (16777216.0f + *a) + 1.0f; }")));
      std::exit(sum == 16777216 && std::fegetround() == FE_UPWARD && fegetexcept() == kTraps ? 0
                                                                                             : 1);
    }
  };
  const auto run = [] {
    std::fesetround(FE_UPWARD);
    feenableexcept(kTraps);
    Host().TestBody();
  };
  EXPECT_EXIT(run(), ExitedWithCode(0), "");
}

TEST_F(HostTest, WhatIsAbsentHasAStatus) {
  Expecting(CL_INVALID_OPERATION, clCreatePipe, context, 0, 4, 4, nullptr);
  EXPECT_EQ(clSetDefaultDeviceCommandQueue(context, device, queue), CL_INVALID_OPERATION);
}

TEST_F(HostTest, LaunchesOnAMappedBuffer) {
  cl_kernel kernel = KernelOf(Built("kernel void k(global int* a) { a[1] = 4; }"));
  cl_mem buffer = NewBuffer({0, 0});
  SetArguments(kernel, buffer);
  Expecting(CL_SUCCESS, clEnqueueMapBuffer, queue, buffer, CL_TRUE, CL_MAP_WRITE, 0, 4, 0, nullptr,
            nullptr);
  EXPECT_OK(Launch(kernel, 1));
  EXPECT_EQ(Contents(buffer)[1], 4);
}

TEST(CheckTest, WarnsOfThatLaunch) {
  const ProgramResult run =
      RunProgram({BuiltProgram("vk-run"), "--check", "--", BuiltProgram("../tests/opencl_tests"),
                  "--gtest_filter=*LaunchesOnAMappedBuffer"});
  EXPECT_EQ(run.status, 0);
  EXPECT_THAT(run.errors, HasSubstr("argument 0 'a' of kernel 'k' is still mapped for writing"));
}

TEST(LibraryTest, ExportsOnlyWhatTheLoaderNeeds) {
  const ProgramResult symbols =
      RunProgram({"nm", "--dynamic", "--defined-only", "--just-symbols", DriverPath()});
  EXPECT_THAT(SortedLines(symbols.output),
              testing::ElementsAre("clGetExtensionFunctionAddress", "clGetPlatformInfo",
                                   "clIcdGetPlatformIDsKHR"));
}

TEST(ClientTest, ClinfoHasEveryQueryAnswered) {
  const ProgramResult clinfo = RunClient({"clinfo", "--raw"});
  EXPECT_EQ(clinfo.status, 0);
  EXPECT_EQ(clinfo.errors, "");
  EXPECT_THAT(clinfo.output, ContainsRegex("CL_DEVICE_VERSION +OpenCL 3.0"));
  EXPECT_THAT(clinfo.output, Not(HasSubstr(": error ")));
}

TEST(ClientTest, IdentityCanBeOverridden) {
  const ProgramResult clinfo =
      RunClient({"clinfo", "--raw"}, {{{"CLPRINTF2VK_VENDOR_ID", "0x8086"},
                                       {"CLPRINTF2VK_DRIVER_VERSION", "2026.20"},
                                       {"CLPRINTF2VK_DEVICE_TYPE", "accelerator"}}});
  EXPECT_THAT(clinfo.output, ContainsRegex("CL_DEVICE_VENDOR_ID +0x8086\n"));
  EXPECT_THAT(clinfo.output, ContainsRegex("CL_DRIVER_VERSION +2026.20\n"));
  EXPECT_THAT(clinfo.output, ContainsRegex("CL_DEVICE_TYPE +CL_DEVICE_TYPE_ACCELERATOR\n"));
  EXPECT_THAT(RunClient({"clinfo", "--list"}, {{{"CLPRINTF2VK_VENDOR_ID", "intel"}}}).errors,
              HasSubstr("CLPRINTF2VK_VENDOR_ID is 'intel'"));
}

TEST(ClientTest, PyOpenClAgreesWithNumpy) {
  const TempFolder cache;
  const ProgramResult python =
      RunClient({"/usr/bin/python3", BuiltProgram("../tests/pyopencl_client.py")},
                {{{"PYOPENCL_NO_CACHE", "1"}, {"XDG_CACHE_HOME", cache.path()}}});
  EXPECT_EQ(python.status, 0) << python.errors;
  EXPECT_EQ(python.output, "child 6\narrays\nreduction\nscan\n");
}

}  // namespace
}  // namespace clprintf2vk::test
