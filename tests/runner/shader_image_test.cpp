#include <gmock/gmock.h>

#include <array>

#include "clprintf2vk/error.h"
#include "clprintf2vk/runtime.h"
#include "tests/support/kernels.h"

namespace clprintf2vk::test {
namespace {

TEST(ShaderImageTest, QueuedLaunchesSeeEachOthersTexelsAndMayWorkInPlace) {
  const Runtime runtime({.validate = true});
  const DeviceKernel kernel(DeviceModule(runtime, GlslModule(R"(#version 450
      layout(binding = 0) uniform sampler2D from;
      layout(binding = 1, r32f) uniform writeonly image2D to;
      void main() {
        const ivec2 place = ivec2(gl_GlobalInvocationID);
        imageStore(to, place, 2 * texelFetch(from, place, 0) + 1);
      })")));
  const ImageShape shape{{ChannelOrder::kR, ChannelType::kFloat}, 2, 1};
  std::array<float, 2> texels{1, 10};
  const DeviceImage a{DeviceBuffer(runtime, sizeof(texels)), shape};
  const DeviceImage b{DeviceBuffer(runtime, sizeof(texels)), shape};
  Queue queue(runtime, {});
  const auto enqueue = [&](const DeviceImage& from, const DeviceImage& to) {
    queue.Enqueue(kernel, std::vector<DeviceArgument>{from, to}, {.global = {2}});
  };
  queue.Write(a.buffer, std::as_bytes(std::span(texels)));
  enqueue(a, b);
  enqueue(b, a);
  enqueue(a, a);
  queue.Read(a.buffer, std::as_writable_bytes(std::span(texels)));
  EXPECT_THAT(texels, testing::ElementsAre(15, 87));

  const DeviceImage upright{a.buffer, {shape.format, 1, 2}};
  EXPECT_THAT([&] { enqueue(upright, a); },
              testing::ThrowsMessage<Error>(testing::HasSubstr("another shape")));
}

}  // namespace
}  // namespace clprintf2vk::test
