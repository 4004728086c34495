#include <gmock/gmock.h>

#include "tests/support/kernels.h"

namespace clprintf2vk::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

/// The body is on line 11. It runs as two groups of 32, and `data` has 64 zeros.
RunOutcome RunShader(const std::string& body) {
  const Module module = GlslModule(R"(#version 450
    #extension GL_KHR_shader_subgroup_basic : require
    #extension GL_EXT_debug_printf : require
    layout(local_size_x = 32) in;
    layout(binding = 0) buffer Data { int first; int data[]; };
    struct Pair { vec2 at; int count; };
    shared int t[32], total;
    shared Pair pairs[2][16]; shared ivec4 vectors[32];
    void main() {
      int l = int(gl_LocalInvocationID.x), id = int(gl_GlobalInvocationID.x);
      )" + body + "\n}");
  std::vector<int> buffer(1 + 64);
  return TryRun(module, {ByPointer(buffer)}, {.global = {64}}, {.check_all = true});
}

TEST(CheckedShadersTest, LeavesCorrectCodeAlone) {
  const RunOutcome outcome = RunShader(R"(
    t[l] = l;
    total = 0;
    pairs[l / 16][l % 16] = Pair(vec2(l, 0.5), 2);
    barrier();
    atomicAdd(total, t[31 - l] * pairs[1][l / 2].count);
    barrier();
    t[l] = total;
    subgroupBarrier();
    data[id] = t[l ^ 1];
    if (id == 63) debugPrintfEXT("%d %.1f", data[id], pairs[1][1].at[31 - l]);)");
  EXPECT_EQ(outcome.error, "");
  EXPECT_THAT(outcome.text, HasSubstr("992 17.0"));
}

TEST(CheckedShadersTest, ASwizzleReadsOnlyWhatItNames) {
  EXPECT_EQ(RunShader("vectors[l].xy = vectors[31 - l].zw;").error, "");
  EXPECT_THAT(RunShader("vectors[l].xy = vectors[31 - l].zy;").error, HasSubstr("data race"));
}

TEST(CheckedShadersTest, NamesAnIndexThatIsOutOfBounds) {
  EXPECT_THAT(
      RunShader("data[id + 1] = 1;").error,
      HasSubstr(":11: work-item 63,0,0 writes element 64 of 'data', which has 64 elements"));
  EXPECT_THAT(RunShader("data[id] = pairs[l % 2][l / 2 - 1].count;").error,
              HasSubstr("work-item 0,0,0 reads element -1 of 'pairs', which has 16 elements"));
  EXPECT_THAT(RunShader("int own[3] = {1, 2, l}; own[l % 4] += 1; data[id] = own[0];").error,
              HasSubstr("work-item 3,0,0 reads element 3 of 'own', which has 3 elements"));
}

TEST(CheckedShadersTest, FindsRacesInSharedMemory) {
  EXPECT_THAT(
      RunShader("if (id == 40) pairs[1][0].count = 1;\nif (id == 41) first = pairs[1][0].count;")
          .error,
      AllOf(HasSubstr("data race"), HasSubstr(":11: work-item 40,0,0 writes"),
            HasSubstr(":12: work-item 41,0,0 reads"),
            HasSubstr("at offset 200 of local variable 'pairs'")));
  for (const char* body : {"t[l] = l; data[id] = t[l ^ 1];", "total = l / 31;",
                           "t[l] = l; memoryBarrierShared(); data[id] = t[31 - l];",
                           "atomicAdd(total, 1); data[id] = total;"})
    EXPECT_THAT(RunShader(body).error, HasSubstr("data race")) << body;
}

}  // namespace
}  // namespace clprintf2vk::test
