#include "translator/spirv/float_controls.h"

#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <set>
#include <string>
#include <utility>
#include <vector>

#include "clprintf2vk/error.h"
#include "clprintf2vk/translate.h"
#include "tests/support/kernels.h"

namespace clprintf2vk::maths {
namespace {

using spv::ExecutionMode;
using testing::HasSubstr;
using testing::ThrowsMessage;
using Modes = std::set<std::pair<ExecutionMode, uint32_t>>;

/// Squares a number. `annotations` may name %main and %square.
test::Module Squaring(uint32_t width, std::string_view annotations = "") {
  return test::AssemblyModule(fmt::format(R"(
    OpCapability Addresses
    OpCapability Kernel
    OpCapability Float64
    OpMemoryModel Physical64 OpenCL
    OpEntryPoint Kernel %main "square"
    {}
    %void = OpTypeVoid
    %real = OpTypeFloat {}
    %pointer = OpTypePointer CrossWorkgroup %real
    %signature = OpTypeFunction %void %pointer
    %main = OpFunction %void None %signature
    %p = OpFunctionParameter %pointer
    %entry = OpLabel
    %x = OpLoad %real %p
    %square = OpFMul %real %x %x
    OpStore %p %square
    OpReturn
    OpFunctionEnd)",
                                          annotations, width));
}

Modes FloatModes(const spirv::Editor& module) {
  Modes modes;
  for (const auto& mode : spirv::SplitInstructions(module[spirv::Section::kExecutionModes])) {
    if (mode.size() == 4) modes.emplace(static_cast<ExecutionMode>(mode[2]), mode[3]);
  }
  return modes;
}

spirv::Editor Fitted(const test::Module& original, const Target::Limits& limits) {
  spirv::Editor module(Translate(original, {.standalone = false}).module);
  spirv::FitFloatControls(module, limits);
  return module;
}

TEST(FloatControlsTest, RequestsWhatTheDeviceOffers) {
  const Target::Limits limits{.preserves_subnormals = {64}, .rounds_to_nearest = {32, 64}};
  const Modes expected{{ExecutionMode::SignedZeroInfNanPreserve, 32},
                       {ExecutionMode::SignedZeroInfNanPreserve, 64},
                       {ExecutionMode::RoundingModeRTE, 32},
                       {ExecutionMode::RoundingModeRTE, 64},
                       {ExecutionMode::DenormPreserve, 64}};
  EXPECT_EQ(FloatModes(Fitted(Squaring(64), limits)), expected);
  const Target device{.is_portable = false, .limits = limits};
  EXPECT_EQ(FloatModes(spirv::Editor(Translate(Squaring(64), {.target = device}).module)),
            expected);
}

TEST(FloatControlsTest, RunsAKernelWithoutFloatsOnADeviceWithoutControls) {
  const test::Module integers = test::OpenClModule("kernel void k(global int* p) { *p *= 3; }");
  EXPECT_EQ(FloatModes(Fitted(integers, {.preserves_signed_zero_inf_nan = {}})), Modes{});
}

TEST(FloatControlsTest, RefusesArithmeticThatTheDeviceCannotPromise) {
  const Target::Limits no_nans{.preserves_signed_zero_inf_nan = {32},
                               .rounds_to_nearest = {32, 64}};
  EXPECT_NO_THROW(Fitted(Squaring(32), no_nans));
  EXPECT_THAT([&] { Fitted(Squaring(64), no_nans); },
              ThrowsMessage<Error>(HasSubstr("shaderSignedZeroInfNanPreserveFloat64")));
  EXPECT_THAT([] { Fitted(Squaring(32), {}); },
              ThrowsMessage<Error>(HasSubstr("shaderRoundingModeRTEFloat32")));
}

TEST(FloatControlsTest, RefusesByNameAModeThatItWouldNotHonour) {
  for (const std::string mode : {"RoundingModeRTZ", "DenormFlushToZero", "DenormPreserve"}) {
    const test::Module module = Squaring(32, fmt::format(R"(
      OpExecutionMode %main DenormPreserve 64
      OpExecutionMode %main {} 32)",
                                                         mode));
    EXPECT_THAT([&] { Translate(module); }, ThrowsMessage<Error>(HasSubstr(mode)));
  }
  EXPECT_THAT([] { Translate(Squaring(32, "OpDecorate %square FPRoundingMode RTP")); },
              ThrowsMessage<Error>(HasSubstr("FPRoundingMode")));
}

TEST(FloatControlsTest, HonoursTheOtherModes) {
  std::vector<double> x{0x1p-530};
  test::RunForText(Squaring(64, R"(
    OpExecutionMode %main DenormPreserve 64
    OpExecutionMode %main RoundingModeRTE 64
    OpExecutionMode %main SignedZeroInfNanPreserve 64)"),
                   {ByPointer(x)});
  EXPECT_EQ(x[0], 0x1p-1060);

  const Target device{.is_portable = false, .limits = {.preserves_subnormals = {32}}};
  const test::Module floats = Squaring(32, "OpExecutionMode %main DenormPreserve 32");
  EXPECT_TRUE(FloatModes(spirv::Editor(Translate(floats, {.target = device}).module))
                  .contains({ExecutionMode::DenormPreserve, 32}));
}

std::pair<uint32_t, uint32_t> FmaAndDoubles(const DriverIdentity& driver) {
  const Target target{.is_portable = false, .quirks = QuirksOf(driver)};
  return {DeviceConstant(LaunchConstant::Kind::kDeviceFusesFma, target).value(),
          DeviceConstant(LaunchConstant::Kind::kDeviceDoubles, target).value()};
}

TEST(FloatControlsTest, TrustsOnlyTheDriversThatAreKnown) {
  using testing::Pair;
  constexpr uint32_t kBoth = LaunchConstant::kDividesExactly | LaunchConstant::kKeepsSubnormals;
  const auto radv = [](const std::string& family) {
    return FmaAndDoubles(
        {.vendor_id = 0x1002, .driver_id = 3, .device_name = "Radeon (RADV " + family + ")"});
  };
  EXPECT_THAT(FmaAndDoubles({}), Pair(0, 0));
  EXPECT_THAT(FmaAndDoubles({.vendor_id = 0x10DE, .driver_id = 4}), Pair(1, kBoth));
  EXPECT_THAT(FmaAndDoubles({.vendor_id = 0x10DE, .driver_id = 24}), Pair(0, 0));
  for (const char* family : {"POLARIS10", "VEGA10", "RENOIR", "NAVI10", "GFX1013"})
    EXPECT_THAT(radv(family), Pair(0, 0)) << family;
  for (const char* family : {"NAVI21", "VANGOGH", "NAVI31", "GFX1201"})
    EXPECT_THAT(radv(family), Pair(1, 0)) << family;
}

}  // namespace
}  // namespace clprintf2vk::maths
