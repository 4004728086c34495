#include <array>
#include <cstdint>
#include <numeric>

#include "tests/opencl/driver.h"

namespace clprintf2vk::test {
namespace {

using testing::ElementsAre;
using Sizes = std::array<size_t, 3>;

constexpr const char* kDouble = "kernel void k(global int* a) { a[get_global_id(0)] *= 2; }";

std::vector<int> Counting(size_t count) {
  std::vector<int> values(count);
  std::iota(values.begin(), values.end(), 0);
  return values;
}

using BufferTest = DriverTest;

TEST_F(BufferTest, RefusesBadRequests) {
  int host = 0;
  Expecting(CL_INVALID_BUFFER_SIZE, clCreateBuffer, context, 0, 0, nullptr);
  Expecting(CL_INVALID_BUFFER_SIZE, clCreateBuffer, context, 0, SIZE_MAX, nullptr);
  Expecting(CL_INVALID_HOST_PTR, clCreateBuffer, context, 0, 4, &host);
  Expecting(CL_INVALID_VALUE, clCreateBuffer, context, CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY, 4,
            nullptr);
  cl_mem buffer = NewBuffer({1, 2});
  EXPECT_EQ(clEnqueueReadBuffer(queue, buffer, CL_TRUE, SIZE_MAX, 4, &host, 0, nullptr, nullptr),
            CL_INVALID_VALUE);
  EXPECT_EQ(clEnqueueCopyBuffer(queue, buffer, buffer, 0, 3, 4, 0, nullptr, nullptr),
            CL_MEM_COPY_OVERLAP);
  EXPECT_EQ(clEnqueueFillBuffer(queue, buffer, &host, 4, 2, 4, 0, nullptr, nullptr),
            CL_INVALID_VALUE);
  EXPECT_EQ(clEnqueueUnmapMemObject(queue, buffer, &host, 0, nullptr, nullptr), CL_INVALID_VALUE);
  EXPECT_EQ(clRetainMemObject(reinterpret_cast<cl_mem>(queue)), CL_INVALID_MEM_OBJECT);
  cl_mem hidden =
      Kept(Expecting(CL_SUCCESS, clCreateBuffer, context, CL_MEM_HOST_NO_ACCESS, 4, nullptr),
           clReleaseMemObject);
  EXPECT_EQ(clEnqueueReadBuffer(queue, hidden, CL_TRUE, 0, 4, &host, 0, nullptr, nullptr),
            CL_INVALID_OPERATION);
}

TEST_F(BufferTest, FillsAndCopiesAtOddOffsets) {
  cl_mem buffer = NewBuffer({0, 0, 0});
  const uint8_t byte = 0xAB;
  EXPECT_OK(clEnqueueFillBuffer(queue, buffer, &byte, 1, 1, 2, 0, nullptr, nullptr));
  EXPECT_OK(clEnqueueCopyBuffer(queue, buffer, buffer, 0, 6, 3, 0, nullptr, nullptr));
  EXPECT_THAT(Contents(buffer), ElementsAre(0x00ABAB00, static_cast<int>(0xAB000000), 0xAB));
}

TEST_F(BufferTest, SubBufferIsPartOfItsParent) {
  cl_mem parent = NewBuffer(Counting(64));
  cl_buffer_region region{128, 8};
  cl_mem part = Kept(
      Expecting(CL_SUCCESS, clCreateSubBuffer, parent, 0, CL_BUFFER_CREATE_TYPE_REGION, &region),
      clReleaseMemObject);
  cl_kernel kernel = KernelOf(Built(kDouble));
  SetArguments(kernel, part);
  EXPECT_OK(Launch(kernel, 2));
  std::vector<int> wanted = Counting(64);
  wanted[32] = 64;
  wanted[33] = 66;
  EXPECT_EQ(Contents(parent), wanted);
  EXPECT_EQ(clEnqueueCopyBuffer(queue, part, parent, 0, 132, 8, 0, nullptr, nullptr),
            CL_MEM_COPY_OVERLAP);
  region.origin = 4;
  Expecting(CL_MISALIGNED_SUB_BUFFER_OFFSET, clCreateSubBuffer, parent, 0,
            CL_BUFFER_CREATE_TYPE_REGION, &region);
}

TEST_F(BufferTest, MovesRectangles) {
  cl_mem buffer = NewBuffer(Counting(16));  // Four rows of four.
  const Sizes corner{};
  const Sizes square{8, 2, 1};
  // The rows of these two squares interleave, and do not overlap.
  EXPECT_OK(clEnqueueCopyBufferRect(queue, buffer, buffer, corner.data(), Sizes{8, 1}.data(),
                                    square.data(), 16, 0, 16, 0, 0, nullptr, nullptr));
  EXPECT_EQ(clEnqueueCopyBufferRect(queue, buffer, buffer, corner.data(), Sizes{4, 1}.data(),
                                    square.data(), 16, 0, 16, 0, 0, nullptr, nullptr),
            CL_MEM_COPY_OVERLAP);
  const std::array column{-1, -2};
  EXPECT_OK(clEnqueueWriteBufferRect(queue, buffer, CL_FALSE, Sizes{0, 2}.data(), corner.data(),
                                     Sizes{4, 2, 1}.data(), 16, 0, 0, 0, column.data(), 0, nullptr,
                                     nullptr));
  EXPECT_THAT(Contents(buffer), ElementsAre(0, 1, 2, 3, 4, 5, 0, 1, -1, 9, 4, 5, -2, 13, 14, 15));
  std::array<int, 6> host{};
  EXPECT_OK(clEnqueueReadBufferRect(queue, buffer, CL_TRUE, Sizes{8, 2}.data(), Sizes{4}.data(),
                                    square.data(), 16, 0, 12, 0, host.data(), 0, nullptr, nullptr));
  EXPECT_THAT(host, ElementsAre(0, 4, 5, 0, 14, 15));
}

TEST_F(BufferTest, MapsWhereverItLies) {
  cl_kernel kernel = KernelOf(Built(kDouble));
  alignas(16) std::array host{1, 2, 3, 4, 1, 1, 2, 3, 4};
  const auto over = [&](int* values) {
    return Kept(Expecting(CL_SUCCESS, clCreateBuffer, context, CL_MEM_USE_HOST_PTR, 16, values),
                clReleaseMemObject);
  };
  for (cl_mem buffer : {NewBuffer({1, 2, 3, 4}), over(&host[0]), over(&host[5])}) {
    SetArguments(kernel, buffer);
    EXPECT_OK(Launch(kernel, 4));
    auto* mapped =
        static_cast<int*>(Expecting(CL_SUCCESS, clEnqueueMapBuffer, queue, buffer, CL_FALSE,
                                    CL_MAP_READ | CL_MAP_WRITE, 4, 8, 0, nullptr, nullptr));
    EXPECT_OK(clFinish(queue));
    if (int* given = Ask<int*>(clGetMemObjectInfo, buffer, CL_MEM_HOST_PTR)) {
      EXPECT_EQ(mapped, given + 1);
    }
    EXPECT_EQ(Ask<cl_uint>(clGetMemObjectInfo, buffer, CL_MEM_MAP_COUNT), 1);
    mapped[0] += mapped[1];
    EXPECT_OK(clEnqueueUnmapMemObject(queue, buffer, mapped, 0, nullptr, nullptr));
    EXPECT_OK(Launch(kernel, 4));
    EXPECT_THAT(Contents(buffer), ElementsAre(4, 20, 12, 16));
  }
}

TEST_F(BufferTest, CopiesThroughPinnedMemory) {
  cl_mem pinned =
      Kept(Expecting(CL_SUCCESS, clCreateBuffer, context, CL_MEM_ALLOC_HOST_PTR, 16, nullptr),
           clReleaseMemObject);
  auto* host = static_cast<int*>(Expecting(CL_SUCCESS, clEnqueueMapBuffer, queue, pinned, CL_TRUE,
                                           CL_MAP_WRITE, 0, 16, 0, nullptr, nullptr));
  cl_mem buffer = NewBuffer({1, 2, 3});
  EXPECT_OK(clEnqueueReadBuffer(queue, buffer, CL_FALSE, 4, 8, host + 1, 0, nullptr, nullptr));
  EXPECT_OK(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, 4, host + 2, 0, nullptr, nullptr));
  EXPECT_THAT(Contents(buffer), ElementsAre(3, 2, 3));
}

TEST_F(BufferTest, CpuWorksInTheHostsOwnMemory) {
  if (Ask<cl_bool>(clGetDeviceInfo, device, CL_DEVICE_HOST_UNIFIED_MEMORY) == CL_FALSE)
    GTEST_SKIP();
  alignas(16) std::array host{1, 2, 3, 4, 5};
  cl_mem buffer =
      Expecting(CL_SUCCESS, clCreateBuffer, context, CL_MEM_USE_HOST_PTR, 16, host.data());
  cl_kernel kernel = KernelOf(Built(kDouble));
  SetArguments(kernel, buffer);
  EXPECT_OK(Launch(kernel, 4));
  // The host may free its memory now, so the kernel must be done with it.
  EXPECT_OK(clReleaseMemObject(buffer));
  EXPECT_THAT(host, ElementsAre(2, 4, 6, 8, 5));
}

TEST_F(BufferTest, DestructorCallbacksWaitForCommandsAndRunNewestFirst) {
  cl_mem buffer = Expecting(CL_SUCCESS, clCreateBuffer, context, 0, 4, nullptr);
  std::string calls;
  EXPECT_OK(clSetMemObjectDestructorCallback(
      buffer, [](cl_mem, void* log) { *static_cast<std::string*>(log) += 'a'; }, &calls));
  EXPECT_OK(clSetMemObjectDestructorCallback(
      buffer, [](cl_mem, void* log) { *static_cast<std::string*>(log) += 'b'; }, &calls));
  cl_event gate = NewUserEvent();
  const int value = 1;
  EXPECT_OK(clEnqueueFillBuffer(queue, buffer, &value, 4, 0, 4, 1, &gate, nullptr));
  EXPECT_OK(clReleaseMemObject(buffer));
  EXPECT_EQ(calls, "");
  EXPECT_OK(clSetUserEventStatus(gate, CL_COMPLETE));
  EXPECT_OK(clFinish(queue));
  EXPECT_EQ(calls, "ba");
}

class ImageTest : public DriverTest {
 protected:
  cl_mem NewImage(cl_image_format format, cl_image_desc desc, void* host = nullptr,
                  cl_int wanted = CL_SUCCESS) {
    return Kept(Expecting(wanted, clCreateImage, context, host != nullptr ? CL_MEM_USE_HOST_PTR : 0,
                          &format, &desc, host),
                clReleaseMemObject);
  }

  template <typename T>
  std::vector<T> Texels(cl_mem image, const Sizes& region) {
    const auto bytes = Ask<size_t>(clGetImageInfo, image, CL_IMAGE_ELEMENT_SIZE);
    std::vector<T> texels(region[0] * region[1] * region[2] * bytes / sizeof(T));
    EXPECT_OK(clEnqueueReadImage(queue, image, CL_TRUE, Sizes{}.data(), region.data(), 0, 0,
                                 texels.data(), 0, nullptr, nullptr));
    return texels;
  }

  static constexpr cl_image_format kIntegers{CL_R, CL_SIGNED_INT32};
};

TEST_F(ImageTest, RefusesBadRequests) {
  NewImage({CL_BGRA, CL_FLOAT}, {CL_MEM_OBJECT_IMAGE2D, 1, 1}, nullptr,
           CL_INVALID_IMAGE_FORMAT_DESCRIPTOR);
  NewImage({CL_DEPTH, CL_FLOAT}, {CL_MEM_OBJECT_IMAGE1D, 1}, nullptr,
           CL_IMAGE_FORMAT_NOT_SUPPORTED);
  NewImage(kIntegers, {CL_MEM_OBJECT_IMAGE2D, 1 << 20, 1}, nullptr, CL_INVALID_IMAGE_SIZE);
  NewImage(kIntegers, {CL_MEM_OBJECT_IMAGE1D_BUFFER, 1}, nullptr, CL_INVALID_IMAGE_DESCRIPTOR);
  cl_mem image = NewImage(kIntegers, {CL_MEM_OBJECT_IMAGE2D, 2, 2});
  int host = 0;
  EXPECT_EQ(clEnqueueReadImage(queue, image, CL_TRUE, Sizes{2}.data(), Sizes{1, 1, 1}.data(), 0, 0,
                               &host, 0, nullptr, nullptr),
            CL_INVALID_VALUE);
  EXPECT_EQ(clEnqueueReadBuffer(queue, image, CL_TRUE, 0, 4, &host, 0, nullptr, nullptr),
            CL_INVALID_MEM_OBJECT);
}

TEST_F(ImageTest, SamplesAndMapsRowsThatHaveGaps) {
  std::array host{0.0F, 2.0F, -1.0F, 4.0F, 10.0F, -1.0F};
  cl_mem image = NewImage({CL_R, CL_FLOAT}, {CL_MEM_OBJECT_IMAGE2D, 2, 2, 0, 0, 12}, host.data());
  cl_sampler sampler = Kept(Expecting(CL_SUCCESS, clCreateSampler, context, CL_TRUE,
                                      CL_ADDRESS_CLAMP_TO_EDGE, CL_FILTER_LINEAR),
                            clReleaseSampler);
  cl_mem result = NewBuffer({0});
  cl_kernel kernel =
      KernelOf(Built(R"(kernel void k(global int* out, read_only image2d_t in, sampler_t s) {
                                         *out = read_imagef(in, s, (float2)(0.5f)).x; })"));
  SetArguments(kernel, result, image, sampler);
  EXPECT_OK(Launch(kernel, 1));
  EXPECT_THAT(Contents(result), ElementsAre(4));

  const std::array colour{7.0F, 0.0F, 0.0F, 0.0F};
  const Sizes origin{1};
  const Sizes column{1, 2, 1};
  EXPECT_OK(clEnqueueFillImage(queue, image, colour.data(), origin.data(), column.data(), 0,
                               nullptr, nullptr));
  size_t pitch = 0;
  void* mapped = Expecting(CL_SUCCESS, clEnqueueMapImage, queue, image, CL_TRUE, CL_MAP_READ,
                           origin.data(), column.data(), &pitch, nullptr, 0, nullptr, nullptr);
  EXPECT_EQ(mapped, &host[1]);
  EXPECT_EQ(pitch, 12);
  EXPECT_THAT(host, ElementsAre(0, 7, -1, 4, 7, -1));
}

TEST_F(ImageTest, CopiesBetweenKinds) {
  cl_mem buffer = NewBuffer(Counting(6));
  cl_mem layers = NewImage(kIntegers, {CL_MEM_OBJECT_IMAGE1D_ARRAY, 2, 0, 0, 3});
  cl_mem volume = NewImage(kIntegers, {CL_MEM_OBJECT_IMAGE3D, 2, 2, 3});
  const Sizes corner{};
  const std::array nine{9, 0, 0, 0};
  EXPECT_OK(clEnqueueCopyBufferToImage(queue, buffer, layers, 0, corner.data(),
                                       Sizes{2, 3, 1}.data(), 0, nullptr, nullptr));
  EXPECT_OK(clEnqueueFillImage(queue, volume, nine.data(), corner.data(), Sizes{2, 2, 3}.data(), 0,
                               nullptr, nullptr));
  EXPECT_OK(clEnqueueCopyImage(queue, layers, volume, Sizes{1, 1}.data(), Sizes{0, 0, 1}.data(),
                               Sizes{1, 2, 1}.data(), 0, nullptr, nullptr));
  EXPECT_THAT(Texels<int>(volume, {2, 2, 3}), ElementsAre(9, 9, 9, 9, 3, 9, 5, 9, 9, 9, 9, 9));
  EXPECT_OK(clEnqueueCopyImageToBuffer(queue, volume, buffer, corner.data(), Sizes{1, 1, 3}.data(),
                                       4, 0, nullptr, nullptr));
  cl_image_desc view{CL_MEM_OBJECT_IMAGE1D_BUFFER, 5};
  view.buffer = buffer;
  EXPECT_THAT(Texels<int>(NewImage(kIntegers, view), {5, 1, 1}), ElementsAre(0, 9, 3, 9, 4));
}

TEST_F(ImageTest, FillsWithTheTexelsThatTheSpecificationGives) {
  const auto filled = [&](cl_image_format format, const auto& colour) {
    cl_mem image = NewImage(format, {CL_MEM_OBJECT_IMAGE2D, 1, 1});
    EXPECT_OK(clEnqueueFillImage(queue, image, colour.data(), Sizes{}.data(), Sizes{1, 1, 1}.data(),
                                 0, nullptr, nullptr));
    return Texels<uint8_t>(image, {1, 1, 1});
  };
  const std::array floats{0.5F, -2.0F, 1.0F, 0.25F};
  EXPECT_THAT(filled({CL_BGRA, CL_UNORM_INT8}, floats), ElementsAre(255, 0, 128, 64));
  EXPECT_THAT(filled({CL_RG, CL_SNORM_INT8}, floats), ElementsAre(64, 0x81));
  EXPECT_THAT(filled({CL_sRGBA, CL_UNORM_INT8}, floats), ElementsAre(188, 0, 255, 64));
  EXPECT_THAT(filled({CL_A, CL_HALF_FLOAT}, floats), ElementsAre(0x00, 0x34));
  EXPECT_THAT(filled({CL_LUMINANCE, CL_UNORM_INT8}, floats), ElementsAre(128));
  EXPECT_THAT(filled({CL_RGB, CL_UNORM_SHORT_565}, floats), ElementsAre(31, 16 << 3));
  const std::array integers{300, -300, 5, 0};
  EXPECT_THAT(filled({CL_RGBA, CL_SIGNED_INT8}, integers), ElementsAre(127, 0x80, 5, 0));
  EXPECT_THAT(filled({CL_R, CL_UNSIGNED_INT8}, integers), ElementsAre(255));
}

using UnifiedMemoryTest = DriverTest;

TEST_F(UnifiedMemoryTest, KernelFollowsPointersThatTheHostStored) {
  const auto allocate = [&](size_t size) {
    return Expecting(CL_SUCCESS, EXTENSION(clDeviceMemAllocINTEL), context, device, nullptr, size,
                     0);
  };
  const auto copy = EXTENSION(clEnqueueMemcpyINTEL);
  auto* const numbers = static_cast<int*>(allocate(16));
  void* const table = allocate(8);
  const int five = 5;
  int* const third = numbers + 2;
  EXPECT_OK(EXTENSION(clEnqueueMemFillINTEL)(queue, numbers, &five, 4, 16, 0, nullptr, nullptr));
  EXPECT_OK(copy(queue, CL_FALSE, table, static_cast<const void*>(&third), 8, 0, nullptr, nullptr));
  cl_kernel kernel = KernelOf(Built(R"(
      typedef struct { global int* p; } Holder;
      kernel void k(ulong address, global int* direct, global Holder* table) {
        *(global int*)address += 1; *direct += 2; *table->p += 3; })",
                                    "-cl-std=CL3.0"));
  SetArguments(kernel, numbers);
  EXPECT_OK(EXTENSION(clSetKernelArgMemPointerINTEL)(kernel, 1, numbers + 1));
  EXPECT_OK(EXTENSION(clSetKernelArgMemPointerINTEL)(kernel, 2, table));
  EXPECT_OK(Launch(kernel, 1));
  std::array<int, 4> host{};
  EXPECT_OK(copy(queue, CL_TRUE, host.data(), numbers, 16, 0, nullptr, nullptr));
  EXPECT_THAT(host, ElementsAre(6, 7, 8, 5));

  const auto ask = EXTENSION(clGetMemAllocInfoINTEL);
  EXPECT_EQ(Ask<void*>(ask, context, third, CL_MEM_ALLOC_BASE_PTR_INTEL), numbers);
  EXPECT_EQ(Ask<cl_uint>(ask, context, &five, CL_MEM_ALLOC_TYPE_INTEL), CL_MEM_TYPE_UNKNOWN_INTEL);
  EXPECT_EQ(copy(queue, CL_TRUE, third, numbers + 1, 8, 0, nullptr, nullptr), CL_MEM_COPY_OVERLAP);
  EXPECT_EQ(EXTENSION(clMemFreeINTEL)(context, third), CL_INVALID_VALUE);
  EXPECT_OK(EXTENSION(clMemBlockingFreeINTEL)(context, numbers));
}

TEST_F(UnifiedMemoryTest, SharedMemoryIsThereIfAdvertised) {
  const bool is_advertised =
      Ask<cl_ulong>(clGetDeviceInfo, device,
                    CL_DEVICE_SINGLE_DEVICE_SHARED_MEM_CAPABILITIES_INTEL) != 0;
  auto* const shared = static_cast<int*>(
      Expecting(is_advertised ? CL_SUCCESS : CL_INVALID_OPERATION, EXTENSION(clSharedMemAllocINTEL),
                context, device, nullptr, 4, 0));
  if (!is_advertised) return;
  *shared = 21;
  cl_kernel kernel = KernelOf(Built(kDouble));
  EXPECT_OK(EXTENSION(clSetKernelArgMemPointerINTEL)(kernel, 0, shared));
  EXPECT_OK(Launch(kernel, 1));
  EXPECT_OK(clFinish(queue));
  EXPECT_EQ(*shared, 42);
}

TEST_F(UnifiedMemoryTest, SharedVirtualMemoryIsThereIfAdvertised) {
  auto* const shared = static_cast<int*>(clSVMAlloc(context, CL_MEM_READ_WRITE, 8, 0));
  ASSERT_EQ(shared != nullptr,
            Ask<cl_ulong>(clGetDeviceInfo, device, CL_DEVICE_SVM_CAPABILITIES) != 0);
  if (shared == nullptr) return;
  const int four = 4;
  EXPECT_OK(clEnqueueSVMMemFill(queue, shared, &four, 4, 8, 0, nullptr, nullptr));
  cl_kernel kernel = KernelOf(Built(kDouble));
  EXPECT_OK(clSetKernelArgSVMPointer(kernel, 0, shared + 1));
  EXPECT_OK(Launch(kernel, 1));
  cl_mem view =
      Kept(Expecting(CL_SUCCESS, clCreateBuffer, context, CL_MEM_USE_HOST_PTR, 4, shared + 1),
           clReleaseMemObject);
  SetArguments(kernel, view);
  EXPECT_OK(Launch(kernel, 1));
  EXPECT_OK(clEnqueueSVMMap(queue, CL_TRUE, CL_MAP_READ, shared, 8, 0, nullptr, nullptr));
  EXPECT_THAT(std::vector(shared, shared + 2), ElementsAre(4, 16));
  EXPECT_OK(clEnqueueSVMUnmap(queue, shared, 0, nullptr, nullptr));
  void* freed = shared;
  EXPECT_OK(clEnqueueSVMFree(queue, 1, &freed, nullptr, nullptr, 0, nullptr, nullptr));
  EXPECT_OK(clFinish(queue));
  EXPECT_EQ(clEnqueueSVMMemFill(queue, shared, &four, 4, 8, 0, nullptr, nullptr), CL_INVALID_VALUE);
}

}  // namespace
}  // namespace clprintf2vk::test
