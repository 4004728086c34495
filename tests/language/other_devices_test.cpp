// What AMD's and Intel's drivers do differently, without their hardware.

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <cstring>
#include <map>

#include "tests/language/expect.h"
#include "tests/support/programs.h"

namespace clprintf2vk::test {
namespace {

using testing::ElementsAreArray;

constexpr int64_t kFacts = 10;

/// Every fact but the subgroup's own id is checked against the work-items that share that id.
constexpr const char* kSubgroupFacts = R"(
  kernel void test(global long* out) {
    local int sums[128];
    int id = get_local_id(0), x = id * id + 1;
    out += 10 * id;
    out[0] = get_sub_group_id();
    out[1] = get_sub_group_local_id();
    out[2] = get_sub_group_size();
    out[3] = get_num_sub_groups();
    out[4] = get_max_sub_group_size();
    out[5] = popcount(get_sub_group_ge_mask().x) + popcount(get_sub_group_ge_mask().y);
    out[6] = sub_group_broadcast(x, get_sub_group_size() - 1);
    out[7] = work_group_scan_inclusive_add(x) + work_group_broadcast(x, 41);
    out[8] = get_enqueued_num_sub_groups();

    int sum = sub_group_reduce_add(x);
    if (get_sub_group_local_id() == 0) sums[get_sub_group_id()] = sum;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = 0; i < get_num_sub_groups(); ++i) out[9] += sums[i];
  })";

void ExpectSubgroupsAgree(int64_t items, const ProgramSettings& settings) {
  const TempFolder folder;
  const ProgramResult result =
      RunProgram({BuiltProgram("vk-run"), folder.Write("k.spv", BytesOf(Compile(kSubgroupFacts))),
                  "--global", std::to_string(items), "--local", std::to_string(items), "--arg",
                  fmt::format("i64[{}]", items * kFacts), "--save", "0=" + folder.Path("out.raw")},
                 settings);
  ASSERT_EQ(result.status, 0) << result.errors;
  Longs out(items * kFacts);
  std::memcpy(out.data(), folder.Read("out.raw").data(), out.size() * sizeof(int64_t));

  std::map<int64_t, std::map<int64_t, int64_t>> members;  // By subgroup and lane.
  for (int64_t id = 0; id < items; ++id) members[out[kFacts * id]][out[kFacts * id + 1]] = id;
  const int64_t count = std::ssize(members);
  const int64_t width = std::ssize(members[0]);
  ASSERT_EQ(count, (items + width - 1) / width);
  if (settings.environment.contains("SCATTER_LANES")) {
    EXPECT_NE(members[0][0], 0) << "the stand-in has no effect";
  }
  const auto sum_to = [](int64_t id) { return id * (id + 1) * (2 * id + 1) / 6 + id + 1; };
  for (const auto& [subgroup, lanes] : members) {
    for (const auto& [lane, id] : lanes) {
      const int64_t last = lanes.rbegin()->second;
      const Longs expected{subgroup,
                           lane,
                           std::ssize(lanes),
                           count,
                           width,
                           width - lane,
                           last * last + 1,
                           sum_to(id) + 41L * 41 + 1,
                           count,
                           sum_to(items - 1)};
      ASSERT_THAT(std::span(out).subspan(kFacts * id, kFacts), ElementsAreArray(expected))
          << "work-item " << id;
    }
  }
}

ProgramSettings WithOtherSubgroups() {
  return {.environment = {{"LD_PRELOAD", BuiltProgram("../tests/libother_subgroups.so")}}};
}

TEST(OtherSubgroupsTest, FewerLanesRunThanTheDriverStates) {
  ExpectSubgroupsAgree(64, WithOtherSubgroups());
  ExpectSubgroupsAgree(96, WithOtherSubgroups());
}

TEST(OtherSubgroupsTest, LanesAreNotInTheOrderOfLocalIds) {
  ProgramSettings settings = WithOtherSubgroups();
  settings.environment["SCATTER_LANES"] = "1";
  ExpectSubgroupsAgree(64, settings);
}

/// Looks at the machine code that RADV makes for a GPU that is not there.
class RadvTest : public testing::Test {
 protected:
  void SetUp() override {
    if (MakePipeline("kernel void test() {}").status == kNoDevice)
      GTEST_SKIP() << "there is no RADV that can do without a GPU";
  }

  /// The instructions that reach global memory or wait for it, each followed by a semicolon.
  static std::string MemoryInstructions(const std::string& source) {
    const ProgramResult result = MakePipeline(source);
    EXPECT_EQ(result.status, 0) << result.errors;
    std::string code;
    for (const std::string& line : Lines(result.errors)) {
      // The driver's own shaders come first.
      if (line == "disasm:") code.clear();
      if (line.starts_with("\tglobal_") || line.starts_with("\ts_waitcnt vm") ||
          line.starts_with("\ts_waitcnt_vscnt"))
        code += line.substr(1, line.find(' ') - 1) + ';';
    }
    return code;
  }

  /// What the compiler logs, with the constants that it has folded.
  static std::string Log(const std::string& source) { return MakePipeline(source).errors; }

 private:
  static constexpr int kNoDevice = 2;

  static ProgramResult MakePipeline(const std::string& source) {
    const TempFolder folder;
    const std::string module = folder.Write("k.spv", BytesOf(Translate(Compile(source)).module));
    return RunProgram(
        {BuiltProgram("../tests/make_pipeline"), module, "test"},
        {.environment = {{"VK_DRIVER_FILES", "/usr/share/vulkan/icd.d/radeon_icd.x86_64.json"},
                         {"LD_LIBRARY_PATH", ""},
                         {"RADV_FORCE_FAMILY", "navi21"},
                         {"RADV_DEBUG", "shaders"},
                         {"MESA_SHADER_CACHE_DISABLE", "true"}}});
  }
};

TEST_F(RadvTest, ASequentiallyConsistentStoreIsCompleteBeforeALaterLoad) {
  const auto store_then_load = [](const char* order) {
    return MemoryInstructions(fmt::format(R"(
      kernel void test(global atomic_int* flags, global int* out) {{
        atomic_store_explicit(flags + get_global_id(0), 1, {});
        *out = atomic_load_explicit(flags + (get_global_id(0) ^ 1), memory_order_seq_cst);
      }})",
                                          order));
  };
  const auto waits_between =
      testing::ContainsRegex("global_(store|atomic)[a-z_]*;s_waitcnt.*global_load");
  EXPECT_THAT(store_then_load("memory_order_seq_cst"), waits_between);
  EXPECT_THAT(store_then_load("memory_order_release"), testing::Not(waits_between));
}

TEST_F(RadvTest, ADoubleQuotientIsRoundedCorrectly) {
  // Only the driver folds this, and it does so as the GPU would compute it.
  const auto quotient = [](const char* operands) {
    return Log(fmt::format(R"(
      __attribute__((noinline, optnone)) double divide(double a, double b) {{ return a / b; }}
      kernel void test(global double* out) {{ *out = divide({}); }})",
                           operands));
  };
  EXPECT_THAT(quotient("147.0, 49.0"), testing::HasSubstr("0x4008000000000000"));
  EXPECT_THAT(quotient("0x1.cp1023, 0x1p1023"), testing::HasSubstr("0x3ffc000000000000"));
}

TEST_F(RadvTest, ASubgroupBarrierOfDeviceScopeWaitsForStores) {
  const auto across_barrier = [](const char* scope) {
    return MemoryInstructions(fmt::format(R"(
      kernel void test(global int* cells, global int* out) {{
        cells[get_global_id(0)] = 1;
        sub_group_barrier(CLK_GLOBAL_MEM_FENCE, {});
        *out = cells[get_global_id(0) ^ 1];
      }})",
                                          scope));
  };
  const auto orders_device = testing::ContainsRegex("global_store[a-z_]*;s_waitcnt.*global_load");
  EXPECT_THAT(across_barrier("memory_scope_device"), orders_device);
  EXPECT_THAT(across_barrier("memory_scope_sub_group"), testing::Not(orders_device));
}

}  // namespace
}  // namespace clprintf2vk::test
