#include <array>
#include <atomic>
#include <future>
#include <mutex>
#include <thread>

#include "tests/opencl/driver.h"

namespace clprintf2vk::test {
namespace {

using testing::ElementsAre;

constexpr const char* kCount = "kernel void k(global int* a) { atomic_inc(a); }";

class EventTest : public DriverTest {
 protected:
  cl_event Fill(cl_command_queue on, cl_mem buffer, int value, std::vector<cl_event> awaited = {}) {
    cl_event event = nullptr;
    EXPECT_OK(clEnqueueFillBuffer(on, buffer, &value, 4, 0, 4, awaited.size(),
                                  awaited.empty() ? nullptr : awaited.data(), &event));
    return Kept(event, clReleaseEvent);
  }
};

TEST_F(EventTest, UserEventHoldsBackItsQueueAndNoOther) {
  cl_command_queue held = NewQueue(0);
  cl_mem buffer = NewBuffer({0});
  cl_event gate = NewUserEvent();
  Fill(held, buffer, 1, {gate});
  cl_event later = Fill(held, buffer, 2);
  EXPECT_THAT(Contents(buffer), ElementsAre(0));
  EXPECT_EQ(StatusOf(gate), CL_SUBMITTED);
  EXPECT_EQ(StatusOf(later), CL_QUEUED);
  EXPECT_OK(clSetUserEventStatus(gate, CL_COMPLETE));
  EXPECT_EQ(clSetUserEventStatus(gate, CL_COMPLETE), CL_INVALID_OPERATION);
  EXPECT_OK(clWaitForEvents(1, &later));
  EXPECT_THAT(Contents(buffer), ElementsAre(2));
}

TEST_F(EventTest, OutOfOrderQueueStopsOnlyAtABarrier) {
  cl_command_queue loose = NewQueue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  cl_mem buffer = NewBuffer({0});
  cl_event gate = NewUserEvent();
  Fill(loose, buffer, 1, {gate});
  cl_event free = Fill(loose, buffer, 2);
  EXPECT_OK(clEnqueueBarrierWithWaitList(loose, 0, nullptr, nullptr));
  Fill(loose, buffer, 3);
  EXPECT_OK(clWaitForEvents(1, &free));
  EXPECT_THAT(Contents(buffer), ElementsAre(2));
  EXPECT_OK(clSetUserEventStatus(gate, CL_COMPLETE));
  EXPECT_OK(clFinish(loose));
  EXPECT_THAT(Contents(buffer), ElementsAre(3));
}

TEST_F(EventTest, FinishWaitsForWhatAMarkerWaitsFor) {
  cl_command_queue loose = NewQueue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  cl_mem buffer = NewBuffer({0});
  cl_event gate = NewUserEvent();
  cl_event fill = Fill(loose, buffer, 1, {gate});
  EXPECT_OK(clEnqueueMarkerWithWaitList(loose, 0, nullptr, nullptr));
  const std::jthread opener([&] { clSetUserEventStatus(gate, CL_COMPLETE); });
  EXPECT_OK(clFinish(loose));
  EXPECT_EQ(StatusOf(fill), CL_COMPLETE);
}

TEST_F(EventTest, FailedUserEventEndsThoseThatAwaitIt) {
  cl_mem buffer = NewBuffer({0});
  cl_event gate = NewUserEvent();
  cl_event second = Fill(queue, buffer, 2, {Fill(queue, buffer, 1, {gate})});
  EXPECT_OK(clSetUserEventStatus(gate, -7));
  EXPECT_EQ(clWaitForEvents(1, &second), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
  EXPECT_LT(StatusOf(second), 0);
  int host = 5;
  EXPECT_EQ(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, 4, &host, 1, &gate, nullptr),
            CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
  EXPECT_THAT(Contents(buffer), ElementsAre(0));
}

TEST_F(EventTest, WriteTakesWhatAnEarlierReadLeft) {
  cl_mem from = NewBuffer({0});
  cl_mem to = NewBuffer({0});
  int host = -1;
  Fill(queue, from, 8);
  EXPECT_OK(clEnqueueReadBuffer(queue, from, CL_FALSE, 0, 4, &host, 0, nullptr, nullptr));
  EXPECT_OK(clEnqueueWriteBuffer(queue, to, CL_FALSE, 0, 4, &host, 0, nullptr, nullptr));
  EXPECT_THAT(Contents(to), ElementsAre(8));
}

TEST_F(EventTest, CallbackComesWithNoFlushAndMayUseTheQueue) {
  struct Errand {
    std::function<int()> read;
    std::promise<int> result{};
  };
  cl_mem buffer = NewBuffer({0});
  Errand errand{[&] { return Contents(buffer)[0]; }};
  const auto callback = [](cl_event, cl_int status, void* data) {
    auto& given = *static_cast<Errand*>(data);
    given.result.set_value(status == CL_COMPLETE ? given.read() : -1);
  };
  EXPECT_OK(clSetEventCallback(Fill(queue, buffer, 6), CL_COMPLETE, callback, &errand));
  EXPECT_EQ(errand.result.get_future().get(), 6);
}

TEST_F(EventTest, CallbackMayNeedALockThatTheWaiterHolds) {
  static std::mutex mutex;
  static std::atomic<cl_int> heard;
  heard = 1;
  std::unique_lock lock(mutex);
  cl_event gate = NewUserEvent();
  const auto callback = [](cl_event, cl_int status, void*) {
    const std::lock_guard inner(mutex);
    heard = status;
    heard.notify_all();
  };
  EXPECT_OK(clSetEventCallback(gate, CL_COMPLETE, callback, nullptr));
  EXPECT_OK(clSetUserEventStatus(gate, -3));
  EXPECT_OK(clFinish(queue));
  lock.unlock();
  heard.wait(1);
  EXPECT_EQ(heard, -3);
}

TEST_F(EventTest, ProfilingGivesTimesInOrder) {
  cl_mem buffer = NewBuffer({0});
  cl_ulong before = 0;
  EXPECT_OK(clGetHostTimer(device, &before));
  cl_event event = Fill(NewQueue(CL_QUEUE_PROFILING_ENABLE), buffer, 1);
  EXPECT_OK(clWaitForEvents(1, &event));
  for (cl_uint name = CL_PROFILING_COMMAND_QUEUED; name <= CL_PROFILING_COMMAND_COMPLETE; ++name) {
    const auto time = Ask<cl_ulong>(clGetEventProfilingInfo, event, name);
    EXPECT_LE(before, time) << name;
    before = time;
  }
  event = Fill(queue, buffer, 1);
  EXPECT_OK(clWaitForEvents(1, &event));
  EXPECT_EQ(clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, 8, &before, nullptr),
            CL_PROFILING_INFO_NOT_AVAILABLE);
}

TEST_F(EventTest, TextIsWrittenInOrderByTheTimeOfTheEvent) {
  cl_kernel kernel =
      KernelOf(Built(R"(kernel void k(int n) { printf("%d %.2v2hlf\n", n, (float2)(n, 0.5f)); })"));
  testing::internal::CaptureStdout();
  cl_event last = nullptr;
  std::string wanted;
  for (int n = 0; n < 300; ++n) {
    SetArguments(kernel, n);
    EXPECT_OK(Launch(kernel, 1, 1, n == 299 ? &last : nullptr));
    wanted += std::to_string(n) + " " + std::to_string(n) + ".00,0.50\n";
  }
  while (StatusOf(last) > CL_COMPLETE) std::this_thread::yield();
  EXPECT_EQ(testing::internal::GetCapturedStdout(), wanted);
  EXPECT_OK(clReleaseEvent(last));
}

TEST_F(EventTest, ThreadsShareAQueueAndAProgram) {
  constexpr int kThreads = 4;
  constexpr int kLaunches = 100;
  cl_program program = Built(kCount);
  cl_mem total = NewBuffer({0});
  {
    std::array<std::jthread, kThreads> threads;
    for (std::jthread& thread : threads) {
      thread = std::jthread([&] {
        cl_kernel kernel = Expecting(CL_SUCCESS, clCreateKernel, program, "k");
        SetArguments(kernel, total);
        for (int launch = 1; launch <= kLaunches; ++launch) {
          EXPECT_OK(Launch(kernel, 1));
          if (launch % 10 != 0) continue;
          int seen = 0;
          EXPECT_OK(clEnqueueReadBuffer(queue, total, CL_FALSE, 0, 4, &seen, 0, nullptr, nullptr));
          EXPECT_OK(clFinish(queue));
          EXPECT_GE(seen, launch);
        }
        EXPECT_OK(clReleaseKernel(kernel));
      });
    }
  }
  EXPECT_THAT(Contents(total), ElementsAre(kThreads * kLaunches));
}

TEST_F(EventTest, WithoutVkRunAFaultFailsTheEventAndTheNextWait) {
  cl_kernel kernel = KernelOf(Built("\nkernel void k(global int* a) { a[get_global_id(0)] = 1; }"));
  cl_mem buffer = NewBuffer({0});
  SetArguments(kernel, buffer);
  testing::internal::CaptureStderr();
  cl_event event = nullptr;
  EXPECT_OK(Launch(kernel, 2, 0, &event));
  EXPECT_EQ(clFinish(queue), CL_OUT_OF_RESOURCES);
  EXPECT_THAT(testing::internal::GetCapturedStderr(), testing::HasSubstr("<source>:2"));
  EXPECT_LT(StatusOf(Kept(event, clReleaseEvent)), 0);
  EXPECT_THAT(Contents(buffer), ElementsAre(1));
}

}  // namespace
}  // namespace clprintf2vk::test
