// What kernels do with images, and what stops them.

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <numeric>

#include "clprintf2vk/runtime.h"
#include "tests/checks/checked.h"

namespace clprintf2vk::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using Addressing = Sampler::Addressing;

constexpr ImageFormat kFloats{ChannelOrder::kR, ChannelType::kFloat};
constexpr ImageFormat kInts{ChannelOrder::kR, ChannelType::kSigned32};

template <typename T>
Argument Image(std::vector<T>& texels, const ImageShape& shape) {
  return ImageArgument{{std::as_writable_bytes(std::span(texels))}, shape};
}

/// 1, 2, 3 and so on.
template <typename T>
std::vector<T> Counting(size_t count) {
  std::vector<T> values(count);
  std::iota(values.begin(), values.end(), T{1});
  return values;
}

class ImageTest : public CheckedTest {};
INSTANTIATE_TEST_SUITE_P(, ImageTest, Levels(), LevelName);

TEST_P(ImageTest, Queries) {
  std::vector<uint32_t> memory(64);
  ExpectClean(R"(
    kernel void k(read_only image3d_t a, write_only image2d_array_t b, read_only image1d_array_t c,
                  read_write image1d_buffer_t d, read_only image2d_depth_t e) {
      printf("%v4hld %d %d %d\n", get_image_dim(a), get_image_width(a), get_image_height(a),
             get_image_depth(a));
      printf("%v2hld %d\n", get_image_dim(b), (int)get_image_array_size(b));
      printf("%d %d %d\n", get_image_width(c), (int)get_image_array_size(c), get_image_width(d));
      printf("%d%d", get_image_channel_order(b) == CLK_BGRA, get_image_channel_order(e) == CLK_DEPTH);
      printf("%d%d", get_image_channel_data_type(b) == CLK_SNORM_INT8,
             get_image_channel_data_type(c) == CLK_SIGNED_INT32);
    })",
              {Image(memory, {kFloats, 2, 3, 4}),
               Image(memory, {{ChannelOrder::kBgra, ChannelType::kSnorm8}, 5, 6, 1, 2}),
               Image(memory, {kInts, 7, 1, 1, 8}), Image(memory, {kInts, 9}),
               Image(memory, {{ChannelOrder::kDepth, ChannelType::kFloat}})},
              "2,3,4,0 2 3 4\n5,6 2\n7 8 9\n1111");
}

TEST_P(ImageTest, ImagesAndSamplersPassThroughCalls) {
  std::vector<float> first = {1, 2};
  std::vector<float> second = {30, 40, 50};
  ExpectClean(
      R"(
    constant sampler_t edge = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR;
    __attribute__((noinline)) float at(read_only image1d_t image, sampler_t sampler, float x) {
      return read_imagef(image, sampler, x).x + 100 * get_image_width(image);
    }
    kernel void k(read_only image1d_t a, read_only image1d_t b, sampler_t given) {
      float value;
      if (get_global_id(0) == 0) value = at(a, edge, 1); else value = at(b, given, -0.1f);
      printf("%g %g\n", value, at(b, CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST, 3));
    })",
      {Image(first, {kFloats, 2}), Image(second, {kFloats, 3}), Sampler{true, Addressing::kRepeat}},
      "201.5 300\n350 300\n", 2);
}

/// On lavapipe these calls share one body, in which the image is chosen as the kernel runs.
TEST_P(ImageTest, ManyCallsReadImagesOfSeveralFormats) {
  constexpr int kCalls = 32;
  std::string source = R"(
    __attribute__((noinline)) float pair(read_only image1d_t image, int x) {
      return read_imagef(image, x).x + 2 * read_imagef(image, x + 1).x + get_image_width(image);
    }
    kernel void k(read_only image1d_t a, read_only image1d_t b, read_only image1d_t c,
                  read_only image1d_t d, int stray) {
      int id = get_global_id(0);
      float sum = 0;)";
  for (int call = 0; call < kCalls; ++call) {
    source += fmt::format("if ((id + {0}) % 3) sum += pair({1}, {0} % 5 + id + {2});", call,
                          "abcd"[call % 4], call == 14 ? "stray" : "0");
  }
  source += R"(printf("%g\n", sum); })";
  std::vector<float> a = Counting<float>(8);
  std::vector<float> b = Counting<float>(18);  // Two channels.
  std::vector<float> c(10, 100);
  std::vector<uint8_t> d(11, 255);
  const std::function<int(int)> texels[] = {[](int x) { return x + 1; },
                                            [](int x) { return 2 * x + 1; },
                                            [](int) { return 100; }, [](int) { return 1; }};
  std::string expected;
  for (int id = 0; id < 3; ++id) {
    int sum = 0;
    for (int call = 0; call < kCalls; ++call) {
      const auto& texel = texels[call % 4];
      const int x = call % 5 + id;
      if ((id + call) % 3 != 0) sum += texel(x) + 2 * texel(x + 1) + 8 + call % 4;
    }
    expected += fmt::format("{}\n", sum);
  }
  const auto arguments = [&](int stray) -> std::vector<Argument> {
    return {Image(a, {kFloats, 8}), Image(b, {{ChannelOrder::kRg, ChannelType::kFloat}, 9}),
            Image(c, {kFloats, 10}), Image(d, {{ChannelOrder::kR, ChannelType::kUnorm8}, 11}),
            ByValue(stray)};
  };
  ExpectClean(source, arguments(0), expected, 3);
  EXPECT_THAT(Run(source, arguments(3), 3).error,
              AllOf(HasSubstr("work-item 2,0,0 reads texel"), HasSubstr("argument 2 'c'")));
}

/// An optimizer that is free to merge the calls chooses the image first.
TEST(ImageChoiceTest, EachWorkItemWritesTheImageThatItChose) {
  const Module module = OpenClModule(R"(
    __attribute__((noinline)) void put(write_only image1d_t image, int x) {
      write_imagef(image, x, (float4)(x % 2));
    }
    kernel void k(write_only image1d_t a, write_only image1d_t b, write_only image1d_t c) {
      int x = get_global_id(0);
      if (x < 2) put(a, x); else if (x < 4) put(b, x); else put(c, x);
    })");
  for (const bool check_all : {false, true}) {
    std::vector<float> a(6, 9);
    std::vector<uint8_t> b(8, 9);
    std::vector<float> c(6, 9);
    RunForText(module,
               {Image(a, {kFloats, 6}), Image(b, {{ChannelOrder::kR, ChannelType::kUnorm8}, 8}),
                Image(c, {kFloats, 6})},
               {.global = {6}}, {.check_all = check_all});
    EXPECT_THAT(a, ElementsAre(0, 1, 9, 9, 9, 9));
    EXPECT_THAT(b, ElementsAre(9, 9, 0, 255, 9, 9, 9, 9));
    EXPECT_THAT(c, ElementsAre(9, 9, 9, 9, 0, 1));
  }
}

TEST_P(ImageTest, ALiteralThatNamesNoFilterTakesTheNearest) {
  std::vector<float> texels = {1, 2};
  ExpectClean(R"(
    constant sampler_t edge = CLK_ADDRESS_CLAMP_TO_EDGE;
    kernel void k(read_only image1d_t image) { printf("%g", read_imagef(image, edge, 1.25f).x); })",
              {Image(texels, {kFloats, 2})}, "2");
}

TEST_P(ImageTest, EachKindOfImageIsWrittenInItsPlace) {
  std::vector<std::vector<int32_t>> ints(4, std::vector<int32_t>(12));
  std::vector<uint16_t> depths(4);
  ExpectClean(R"(
    kernel void k(write_only image1d_buffer_t a, write_only image1d_array_t b, write_only image3d_t c,
                  write_only image2d_array_t d, write_only image2d_depth_t e) {
      write_imagei(a, 9, (int4)-1);
      write_imagei(b, (int2)(1, 2), (int4)-2);
      write_imagei(c, (int4)(0, 2, 1, 99), (int4)-3);
      write_imagei(d, (int4)(2, 0, 1, 99), (int4)-4);
      write_imagef(e, (int2)(0, 1), 0.25f);
    })",
              {Image(ints[0], {kInts, 12}), Image(ints[1], {kInts, 3, 1, 1, 4}),
               Image(ints[2], {kInts, 2, 3, 2}), Image(ints[3], {kInts, 3, 2, 1, 2}),
               Image(depths, {{ChannelOrder::kDepth, ChannelType::kUnorm16}, 2, 2})},
              "");
  std::vector<std::vector<int32_t>> expected(4, std::vector<int32_t>(12));
  expected[0][9] = -1;
  expected[1][7] = -2;
  expected[2][10] = -3;
  expected[3][8] = -4;
  EXPECT_EQ(ints, expected);
  EXPECT_THAT(depths, ElementsAre(0, 0, 16384, 0));
}

TEST_P(ImageTest, DepthAndHalf) {
  std::vector<float> depths = {0.25, 0.75};
  std::vector<uint8_t> bytes = {51, 0};
  ExpectClean(R"(
    #pragma OPENCL EXTENSION cl_khr_fp16 : enable
    kernel void k(read_only image2d_depth_t depth, read_write image1d_t bytes, read_only image2d_t same) {
      const sampler_t blend = CLK_ADDRESS_CLAMP | CLK_FILTER_LINEAR;
      half4 texel = read_imageh(bytes, 0);
      write_imageh(bytes, 1, texel + read_imageh(same, blend, (float2)0.5f));
      printf("%g %g %a", read_imagef(depth, (int2)(1, 0)), read_imagef(depth, blend, (float2)(2, 0.5f)),
             (float)texel.x);
    })",
              {Image(depths, {{ChannelOrder::kDepth, ChannelType::kFloat}, 2}),
               Image(bytes, {{ChannelOrder::kR, ChannelType::kUnorm8}, 2}),
               Image(bytes, {{ChannelOrder::kR, ChannelType::kUnorm8}})},
              "0.75 0.375 0x1.998p-3");
  EXPECT_THAT(bytes, ElementsAre(51, 102));
}

TEST_P(ImageTest, AGroupSharesAnImageAcrossABarrier) {
  std::vector<uint8_t> texels = Counting<uint8_t>(64);
  ExpectClean(R"(
    kernel void k(read_write image1d_t image) {
      int i = get_global_id(0);
      for (int step = 0; step < 5; ++step) {
        uint4 next = read_imageui(image, (i + 9) % 64);
        barrier(CLK_IMAGE_MEM_FENCE);
        write_imageui(image, i, next);
        barrier(CLK_IMAGE_MEM_FENCE);
      }
    })",
              {Image(texels, {{ChannelOrder::kR, ChannelType::kUnsigned8}, 64})}, "", 64);
  std::vector<uint8_t> expected = Counting<uint8_t>(64);
  std::ranges::rotate(expected, expected.begin() + 45);
  EXPECT_EQ(texels, expected);
}

TEST_P(ImageTest, AccessesOutsideAreReported) {
  std::vector<float> in = Counting<float>(6);
  std::vector<float> out(8);
  const char* source = R"(
    kernel void k(read_only image2d_t in, write_only image3d_t out, float x, int z) {
      int i = get_global_id(0);
      float4 texel = read_imagef(in, CLK_ADDRESS_NONE | CLK_FILTER_LINEAR, (float2)(x * i, 0.5f));
      texel += read_imagef(in, (int2)(0, i));
      write_imagef(out, (int4)(1, 0, z * i, 0), texel);
    })";
  const auto error = [&](float x, int z, uint64_t items) {
    return Run(source,
               {Image(in, {kFloats, 3, 2}), Image(out, {kFloats, 2, 2, 2}), ByValue(x), ByValue(z)},
               items)
        .error;
  };
  EXPECT_EQ(error(2.99F, 1, 2), "");
  EXPECT_THAT(error(-0.5F, 1, 2), HasSubstr("kernel.cl:4: work-item 1,0,0 reads texel (-1, 0) of "
                                            "argument 0 'in', which has 3 x 2 texels"));
  EXPECT_THAT(error(1e20F, 1, 2), HasSubstr("texel (1073741823 or more, 0)"));
  EXPECT_THAT(error(0, 0, 4), AllOf(HasSubstr("kernel.cl:5: work-item 2,0,0 reads texel (0, 2)"),
                                    HasSubstr("1 more work-item")));
  EXPECT_THAT(error(0, -7, 2), HasSubstr("kernel.cl:6: work-item 1,0,0 writes texel (1, 0, -7) of "
                                         "argument 1 'out', which has 2 x 2 x 2 texels"));
}

TEST_P(ImageTest, WithoutChecksNothingStrays) {
  std::vector<int32_t> texels = Counting<int32_t>(6);
  const Module module = Compile(R"(
    kernel void k(read_write image2d_t image, int far) {
      write_imagei(image, (int2)(2, 0), (int4)9);
      write_imagei(image, (int2)(0, far), (int4)9);
      printf("%d", read_imagei(image, (int2)(far, -far)).x);
    })");
  EXPECT_EQ(RunForText(module, {Image(texels, {kInts, 2, 2}), ByValue(1 << 30)}), "2");
  EXPECT_EQ(texels, Counting<int32_t>(6));
}

TEST_P(ImageTest, UndefinedUsesAreReported) {
  std::vector<int32_t> texels = {5};
  const char* source = R"(
    kernel void k(read_only image1d_t image, sampler_t sampler, int as_float) {
      if (as_float) printf("%g", read_imagef(image, sampler, 0.5f).x);
      else printf("%d", read_imagei(image, sampler, 0).x);
    })";
  const Argument image = Image(texels, {kInts});
  ExpectClean(source, {image, Sampler{}, ByValue(0)}, "5");
  EXPECT_THAT(
      Run(source, {image, Sampler{}, ByValue(1)}).error,
      HasSubstr("kernel.cl:3: work-item 0,0,0 reads argument 0 'image' with a function that "
                "does not suit its format, 'r signed32'"));
  EXPECT_THAT(Run(source, {image, Sampler{.linear = true}, ByValue(0)}).error,
              HasSubstr("kernel.cl:4: work-item 0,0,0 reads argument 0 'image' with a sampler"));
}

constexpr std::string_view kDouble = R"(
  kernel void k(read_only image2d_t in, sampler_t sampler, write_only image2d_t out) {
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    write_imagef(out, at, 2 * read_imagef(in, sampler, at + (int2)(1, 0)));
  })";

TEST(ImageArgumentsTest, WhatDoesNotFitIsRefused) {
  std::vector<float> texels(4);
  const Module module = OpenClModule(kDouble);
  const Argument good = Image(texels, {kFloats, 2, 2});
  const auto error = [&](const Argument& image, const Argument& sampler = Sampler{}) {
    return TryRun(module, {image, sampler, good}).error;
  };
  EXPECT_THAT(error(ByPointer(texels)), HasSubstr("must be an image"));
  EXPECT_THAT(error(good, ByValue(0)), HasSubstr("must be a sampler"));
  EXPECT_THAT(error(good, Sampler{false, Addressing::kRepeat}), HasSubstr("needs normalized"));
  EXPECT_THAT(error(Image(texels, {kFloats, 5})), HasSubstr("20 bytes, and its buffer has 16"));
  EXPECT_THAT(error(Image(texels, {kFloats, 0})), HasSubstr("no texels"));
  EXPECT_THAT(error(Image(texels, {kFloats, 1, 1, 2})), HasSubstr("a depth of 2"));
  EXPECT_THAT(error(Image(texels, {kFloats, 1 << 20, 1 << 20})), HasSubstr("beyond the limits"));
  EXPECT_THAT(error(Image(texels, {kInts})), HasSubstr("the kernel takes floats"));
  EXPECT_THAT(error(Image(texels, {{ChannelOrder::kSrgba, ChannelType::kHalf}})),
              HasSubstr("do not go together"));
}

TEST(ImageArgumentsTest, AQueueRunsATranslatedModule) {
  const Runtime runtime;
  const DeviceKernel kernel(DeviceModule(runtime, Translate(OpenClModule(kDouble)).module));
  const DeviceImage first{DeviceBuffer(runtime, 16), {kFloats, 2, 2}};
  const DeviceImage second{DeviceBuffer(runtime, 8),
                           {{ChannelOrder::kR, ChannelType::kHalf}, 2, 2}};
  std::vector<float> texels = Counting<float>(4);
  Queue queue(runtime, {});
  queue.Write(first.buffer, std::as_bytes(std::span(texels)));
  const DeviceArgument there[] = {first, Sampler{.addressing = Addressing::kClampToEdge}, second};
  const DeviceArgument back[] = {second, Sampler{.addressing = Addressing::kClamp}, first};
  queue.Enqueue(kernel, there, {.global = {2, 2}});
  queue.Enqueue(kernel, back, {.global = {2, 2}});
  queue.Read(first.buffer, std::as_writable_bytes(std::span(texels)));
  EXPECT_THAT(texels, ElementsAre(8, 0, 16, 0));
}

TEST(ImageArgumentsTest, NarrowTexelsNeedNoNarrowStores) {
  Device device({.masked_features = {"storageBuffer8BitAccess"}});
  std::vector<uint8_t> in = Counting<uint8_t>(99);
  std::vector<uint8_t> out(99);
  const ImageShape shape{{ChannelOrder::kRgb, ChannelType::kUnorm8}, 33};
  RunForText(OpenClModule(kDouble),
             {Image(in, shape), Sampler{.addressing = Addressing::kClamp}, Image(out, shape)},
             {.global = {33}}, {.device = &device});
  for (size_t i = 0; i < out.size(); ++i) EXPECT_EQ(out[i], i < 96 ? 2 * (i + 4) : 0);
}

/// LLVM's back end leaves one query as a call, and does not add OpenCL C's offset to the other.
/// Optimizers may choose between images.
TEST(ImageModuleTest, FromLlvmsBackEnd) {
  Module module = AssemblyModule(R"(
    OpCapability Addresses
    OpCapability Kernel
    OpCapability Linkage
    OpCapability ImageBasic
    OpMemoryModel Physical64 OpenCL
    OpEntryPoint Kernel %k "k"
    OpDecorate %get_order LinkageAttributes "_Z23get_image_channel_order14ocl_image1d_rw" Import
    %void = OpTypeVoid
    %bool = OpTypeBool
    %int = OpTypeInt 32 0
    %int4 = OpTypeVector %int 4
    %image = OpTypeImage %void 1D 0 0 0 0 Unknown ReadWrite
    %query = OpTypeFunction %int %image
    %signature = OpTypeFunction %void %image %image %int
    %zero = OpConstant %int 0
    %get_order = OpFunction %int None %query
    %unused = OpFunctionParameter %image
    OpFunctionEnd
    %k = OpFunction %void None %signature
    %a = OpFunctionParameter %image
    %b = OpFunctionParameter %image
    %choice = OpFunctionParameter %int
    %entry = OpLabel
    %is_first = OpIEqual %bool %choice %zero
    %from = OpSelect %image %is_first %a %b
    %to = OpSelect %image %is_first %b %a
    %order = OpFunctionCall %int %get_order %from
    %type = OpImageQueryFormat %int %from
    %texel = OpImageRead %int4 %from %zero
    %x = OpCompositeExtract %int %texel 0
    %w = OpCompositeExtract %int %texel 3
    %all = OpCompositeConstruct %int4 %order %type %x %w
    OpImageWrite %to %zero %all
    OpReturn
    OpFunctionEnd)");
  module[2] = 43 << 16;
  std::vector<int32_t> out(4);
  std::vector<int16_t> in = {-5, 6};
  RunForText(module, {Image(out, {{ChannelOrder::kRgba, ChannelType::kSigned32}}),
                      Image(in, {{ChannelOrder::kRa, ChannelType::kSigned16}}), ByValue(1)});
  EXPECT_THAT(out, ElementsAre(0x10B3, 0x10D8, -5, 6));
}

}  // namespace
}  // namespace clprintf2vk::test
