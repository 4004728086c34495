#include <gmock/gmock.h>

#include "tests/language/expect.h"

namespace clprintf2vk::test {
namespace {

void ExpectOfKernel(const std::string& source, const Longs& expected, const Trial& trial = {}) {
  for (const char* level : {"0", "2"})
    EXPECT_EQ(ResultsOf(Compile(source, level), expected.size(), trial), expected) << level;
}

TEST(ExtensionsTest, IntegerDotProducts) {
  // The bytes are 3, 2, 1, 255 and 2, 2, 2, 254.
  ExpectOfKernel(
      R"(
    kernel void test(global long* out, int one) {
      uint a = 0xFF010203 * one, b = 0xFE020202;
      *out++ = dot(as_uchar4(a), as_uchar4(b));
      *out++ = dot(as_uchar4(a), as_char4(b));
      *out++ = dot(as_char4(a), as_uchar4(b));
      *out++ = dot(as_char4(a), as_char4(b));
      *out++ = dot_4x8packed_uu_uint(a, b);
      *out++ = dot_4x8packed_us_int(a, b);
      *out++ = dot_4x8packed_su_int(a, b);
      *out++ = dot_4x8packed_ss_int(a, b);
      *out++ = dot_acc_sat_4x8packed_uu_uint(a, b, 0xFFFFFFF0);
      *out++ = dot_acc_sat_4x8packed_us_int(a, b, 1);
      *out++ = dot_acc_sat_4x8packed_su_int(a, b, INT_MIN);
      *out++ = dot_acc_sat_4x8packed_ss_int(a, b, INT_MAX);
    })",
      {64782, -498, -242, 14, 64782, -498, -242, 14, UINT32_MAX, -497, INT32_MIN, INT32_MAX});
}

TEST(ExtensionsTest, RotationsShufflesAndBlocks) {
  std::vector<uint32_t> counting(256);
  for (uint32_t i = 0; i < counting.size(); ++i) counting[i] = i;
  std::vector<uint32_t> scratch(64 * 64 * 2);
  // Each term is true if the built-in gives what its specification says.
  ExpectOfKernel(R"(
    kernel void test(global long* out, int one, global uint* counting, global uint* scratch) {
      uint lane = get_sub_group_local_id(), size = get_max_sub_group_size();
      global uint* block = scratch + get_sub_group_id() * 128;
      intel_sub_group_block_write2(block, (uint2)(lane, 500 + lane));
      barrier(CLK_GLOBAL_MEM_FENCE);
      out[get_global_id(0)] =
          (sub_group_rotate(lane, one) == (lane + 1) % size) |
          (sub_group_clustered_rotate(lane, one, 2) == (lane ^ 1)) << 1 |
          (intel_sub_group_shuffle((float2)(0, lane), one).y == 1) << 2 |
          (intel_sub_group_shuffle_down(lane, lane + size, one) == lane + 1) << 3 |
          (intel_sub_group_shuffle_up(lane, lane + size, one) == lane + size - 1) << 4 |
          (intel_sub_group_block_read4(counting).z == lane + 2 * size) << 5 |
          (block[size + lane] == 500 + lane) << 6 |
          (intel_sub_group_block_read_us((global ushort*)counting) == (lane & 1 ? 0 : lane / 2)) << 7;
    })",
                 Longs(64, 255),
                 {.items = 64, .arguments = {ByPointer(counting), ByPointer(scratch)}});
}

TEST(ExtensionsTest, ImageBlocks) {
  std::vector<uint32_t> from(3 * 2);
  for (uint32_t i = 0; i < from.size(); ++i) from[i] = 0x7FC00000 + i;
  const Module module = Compile(R"(
    kernel void test(read_only image2d_t from, write_only image2d_t to) {
      intel_sub_group_block_write2(to, (int2)(0, 1), intel_sub_group_block_read2(from, (int2)(4, 1)));
    })");
  const auto image = [](std::vector<uint32_t>& texels) {
    return ImageArgument{std::get<BufferArgument>(ByPointer(texels)),
                         {.width = 3, .height = static_cast<uint32_t>(texels.size() / 3)}};
  };
  for (const bool check : {false, true}) {
    std::vector<uint32_t> to(3 * 3);
    RunForText(module, {image(from), image(to)}, {.global = {4}, .local = {4}}, {.check = check});
    EXPECT_THAT(
        to, testing::ElementsAre(0, 0, 0, from[4], from[5], from[5], from[4], from[5], from[5]));
  }
}

TEST(ExtensionsTest, AMacroIsDefinedOnlyIfItsFeatureWorks) {
  const std::string source = R"(
    kernel void test(global long* out, int one) {
    #if defined(cl_amd_media_ops) || defined(cl_arm_integer_dot_product_int8) || \
        defined(__opencl_c_pipes) || defined(__opencl_c_device_enqueue) || \
        defined(cl_khr_mipmap_image) || defined(cl_khr_gl_msaa_sharing)
      out[0] = 1;
    #endif
    #if defined(cl_khr_subgroup_rotate) || defined(cl_intel_subgroups)
      out[1] = 1;
    #endif
    })";
  EXPECT_EQ(ResultsOf(OpenClModule(source, {.warnings_are_errors = true}), 2), (Longs{0, 1}));
  const Module without = OpenClModule(
      source, {.defines = {"WITHOUT"}, .missing_features = {"VK_SUBGROUP_FEATURE_SHUFFLE_BIT"}});
  EXPECT_EQ(ResultsOf(without, 2), (Longs{0, 0}));
}

}  // namespace
}  // namespace clprintf2vk::test
