#include <fmt/format.h>

#include "tests/checks/checked.h"

// Uninitialized values, divisions by zero, misaligned accesses and vector indexes. The verdicts
// follow from reading each kernel.

namespace clprintf2vk::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

constexpr uint64_t kItems = 16;

/// `body` starts on line 2. `out` is 1,024 words, `in[i]` is i, `zero` is 0, `one` is 1, `given`
/// has 64 bytes and `l` is the local id.
RunOutcome RunBody(std::string_view body, const SourceOptions& options, const RunSettings& settings,
                   std::string_view before = "") {
  const std::string source = fmt::format(
      "{}kernel void k(global int* out, global int* in, int zero, int one, local int* given) {{ "
      "int l = get_local_id(0);\n{}\n}}",
      before.empty() ? "" : fmt::format("{}\n#line 1\n", before), body);
  std::vector<int32_t> out(1024);
  std::vector<int32_t> in(1024);
  for (size_t i = 0; i < in.size(); ++i) in[i] = static_cast<int32_t>(i);
  return TryRun(OpenClModule(source, options),
                {ByPointer(out), ByPointer(in), ByValue(0), ByValue(1), LocalArgument{64}},
                {.global = {2 * kItems}, .local = {kItems}}, settings);
}

SourceOptions Level(const char* level) {
  return {.hide_warnings = true, .standard = "CL2.0", .optimization = level, .for_checks = true};
}

/// Each group has its own half of `out`.
std::string Check(std::string_view body, std::string_view before = "", const char* level = "0") {
  return RunBody(fmt::format("out += 512 * get_group_id(0); {}", body), Level(level),
                 {.check_all = true}, before)
      .error;
}

auto Stores(int line = 2) {
  return HasSubstr(
      fmt::format("kernel.cl:{}: work-item 0,0,0 stores an uninitialized value", line));
}

constexpr const char* kTypes = R"(
  typedef struct { char tag; int value; } Item;
  typedef struct { float4 place; float4 speed; char name[8]; union { char c; long n; } any; } Body;
  typedef struct { char tag; int values[100]; } Large;)";

TEST(UnsetTest, NamesTheVariableAndBothLines) {
  EXPECT_THAT(
      Check("float sum;\nfor (int i = 0; i < one; i++) sum += in[i];\nout[l] = sum;"),
      AllOf(Stores(4), HasSubstr("kernel.cl:2: it comes from offset 0 of private variable 'sum'"),
            HasSubstr("31 more work-items")));
  EXPECT_THAT(Check("int a[40]; a[zero] = 1;\nint x = a[one + 30];\nout[l] = x * 3;"),
              AllOf(Stores(4),
                    HasSubstr("kernel.cl:3: it was read at offset 124 of private variable 'a'")));
  EXPECT_THAT(
      Check("if (l != 3) given[l] = 1; barrier(CLK_LOCAL_MEM_FENCE);\nout[l] = given[l ^ 3];"),
      AllOf(Stores(3), HasSubstr("offset 12 of local argument 4 'given'"),
            HasSubstr("1 more work-item fails")));
}

TEST(UnsetTest, NamesTheFunctionOfAResult) {
  const char* functions = R"(typedef struct { int x, y; } Pair;
    int half_done(int x) { if (x > 100) return x; }
    Pair make(int x) { Pair p; p.x = x; return p; }
    int sum(Pair p) { return p.x + p.y; })";
  EXPECT_THAT(
      Check("out[l] = half_done(l);", functions),
      HasSubstr("kernel.cl:2: it comes from offset 0 of private variable 'result of half_done'"));
  EXPECT_THAT(
      Check("\nout[l] = sum(make(l));", functions),
      HasSubstr("kernel.cl:3: it comes from offset 4 of private variable 'result of make'"));
}

TEST(UnsetTest, KeepsTheFirstOriginThroughMemory) {
  EXPECT_THAT(Check(R"(local int t[16]; int bad, a[4];
      a[one] = l == 9 ? bad : 0;
      t[l] = a[one];
      for (int d = 8; d; d /= 2) { barrier(CLK_LOCAL_MEM_FENCE); if (l < d) t[l] += t[l + d]; }
      if (l == 0) out[0] = t[0];)"),
              AllOf(Stores(6), HasSubstr("private variable 'bad'")));
}

TEST(UnsetTest, SeesEachUse) {
  const std::pair<const char*, const char*> uses[] = {
      {"if (x > 3) out[l] = 1;", "branches on"},
      {"switch (x) { case 1: out[l] = 1; case 2: out[l] = 2; }", "branches on"},
      {"out[l] = in[x & 7];", "makes an address from"},
      {"global int* p; p[l] = 1;", "makes an address from"},
      {"printf(\"%f\", sin((float)x));", "prints"},
      {"atomic_add(out, x);", "to an atomic operation"},
      {"out[l] = sub_group_any(x > 1);", "to a group operation"},
      {"char s[4]; s[zero] = 'a'; printf(\"%s\", s);", "an uninitialized value"},
  };
  for (const auto& [use, words] : uses)
    EXPECT_THAT(Check(fmt::format("int x;\n{}", use)),
                AllOf(HasSubstr("kernel.cl:3: work-item"), HasSubstr(words)))
        << use;
}

TEST(UnsetTest, FollowsTheBitsThatAreUsed) {
  for (const char* body : {
           "int x; x |= 1; out[l] = x;",
           "uchar c; out[l] = (c * 77 + 3) >> 8;",
           "uchar c; out[l] = (c + 255 * one) >> 8;",
           "float f; out[l] = f * zero;",
           "union { int i; char c[4]; } u; u.c[one] = 1; out[l] = u.i;",
           "int x; out[l] = select(x, 1, zero);",
           "int x; out[l] = bitselect(x, 1, 0xFFFFFF * one);",
           "double d[4]; d[one] = 1; out[l] = d[zero];",
           "int x; out[l] = work_group_reduce_add(l == 5 ? x : 0);",
           "int x; out[l] = sub_group_broadcast(get_sub_group_local_id() == 1 ? x : 0, 1);",
           ("local int n; barrier(CLK_LOCAL_MEM_FENCE); atomic_inc(&n); "
            "barrier(CLK_LOCAL_MEM_FENCE); out[l] = n;"),
           "int a[2], b[2] = {1, 2}; int* p = one ? a : b; out[l] = p[one];",
           "int own = 1; int* p = one ? (int*)given : &own; out[l] = *p;",
           "int x; int* p = one ? (int*)out + l : &l; *p = x;",
           "for (int i = 0; i < 2; i++) { int x; if (i == zero) x = 1; out[l] = x; }",
           "for (int i = 0; i < 2; i++) { int a[50]; a[i] = 1; out[l] = a[zero]; }",
           "int a[2]; if (zero) { a[0] = 1; a[1] = 2; } out[l] = a[one];",
       }) {
    EXPECT_THAT(Check(body), Stores()) << body;
  }
}

TEST(UnsetTest, AllowsWhatNoResultDependsOn) {
  for (const char* body : {
           "int x; float unused = sqrt((float)x) * 2; out[l] = x & zero;",
           "int x; out[l] = (x | 0xFF) & 0xFF; out[l] = x * zero; out[l] = (uchar)(x << 8 * one);",
           "int x; x = (x & ~15) | one; if ((x & 15) == 1 && x != 0) out[l] = (x + 3) & 15;",
           "uchar c; if (c < 256 * one) out[l] = 1;",
           "int x; out[l] = select(x, 1, one) + bitselect(x, 1, -one);",
           "int x; out[l] = bitselect(x, 3, -1) + bitselect(x, 0, -one) + bitselect(1, x, 0);",
           "int x, m = -one; out[l] = x ^ ((x ^ l) & m);",
           "int x; if (one) x = 2; if (one) out[l] = x;",
           "union { int i; char c[4]; } u; u.c[one] = 1; out[l] = (u.i >> 8) & 0xFF;",
           "uint a[2]; a[one] &= ~1u; a[one] |= 2; out[l] = a[one] & 3;",
           ("int a[4], b[4]; a[one] = 1; for (int i = 0; i < 4; i++) b[i] = a[i] + 1; out[l] = "
            "b[one];"),
           "int x; given[l] = x; given[l] = 1; out[l] = given[l];",
           "local char t[16]; t[l] = l; barrier(CLK_LOCAL_MEM_FENCE); out[l] = vload4(l / 4, t).w;",
           "int x; out[l] = sub_group_broadcast(get_sub_group_local_id() == 1 ? 0 : x, 1);",
           "int x; out[l] = work_group_broadcast(l == 1 ? 0 : x, 1);",
           "int x; int s = work_group_scan_inclusive_add(l < 4 ? 1 : x); if (l < 4) out[l] = s;",
           ("local atomic_int n; if (l == 0) atomic_store(&n, 0); barrier(CLK_LOCAL_MEM_FENCE); "
            "out[l] = atomic_fetch_add(&n, 1);"),
           ("event_t e = async_work_group_copy(given, in, 16, 0); wait_group_events(1, &e); out[l] "
            "= given[15 - l];"),
           "int x, own; int* p = one ? &own : (int*)out; *p = x;",
           "char s[8]; s[zero] = 'a'; s[one] = 0; printf(\"%s\", s);",
           ("float4 v, whole; v.x = l; int4 e; out[l] = (fract(v, &whole) + frexp(v, &e) + "
            "sincos(v, &whole) + tan(v)).x;"),
           "int4 v; v.x = 1; out[l] = (8 / v).x + convert_char4_sat(v).x + clz(v).x;",
       }) {
    EXPECT_EQ(Check(body), "") << body;
  }
}

TEST(UnsetTest, AllowsPaddingAndPartlySetVectors) {
  for (const char* level : {"0", "2"}) {
    for (const char* body : {
             "Item i; i.tag = 1; i.value = l; ((global Item*)out)[l] = i;",
             "local Item t[16]; t[l].tag = 1; t[l].value = l; barrier(CLK_LOCAL_MEM_FENCE); "
             "((global Item*)out)[l] = t[15 - l];",
             "Body b; b.place.x = 1; b.speed.z = l; b.name[0] = 0; ((global Body*)out)[l] = b;",
             "Large a; a.tag = 1; for (int i = 0; i < 100; i++) a.values[i] = i; if (l == 0) "
             "*(global Large*)out = a;",
             "float4 v; v.y = l; float4 w = v; ((global float4*)out)[l] = w;",
             "int4 v[2]; v[one].x = l; vstore4(v[one], l, out);",
             "float3 v = l; ((global float3*)out)[l] = v * 2;",
         }) {
      EXPECT_EQ(Check(body, kTypes, level), "") << body << " at -O" << level;
    }
  }
}

TEST(UnsetTest, SeesMembersAndVectorsThatAreNotSet) {
  for (const char* body : {
           "Item i; i.tag = 1; ((global Item*)out)[l] = i;",
           "Item i; i.value = 1; ((global Item*)out)[l] = i;",
           "Body b; b.place = 1; ((global Body*)out)[l] = b;",
           ("Large a; a.tag = 1; for (int i = 0; i < 99; i++) a.values[i] = i; if (l == 0) "
            "*(global "
            "Large*)out = a;"),
           "float3 v; ((global float3*)out)[l] = v;",
           "float4 v; v.x = 0; ((global float4*)out)[l] = v + 1;",
           "float f; ((global float4*)out)[l] = (float4)(1, 2, f, 4);",
           "event_t e = async_work_group_copy(out, given, 16, 0); wait_group_events(1, &e);",
       }) {
    EXPECT_THAT(Check(body, kTypes), Stores()) << body;
  }
}

TEST(UnsetTest, SeesUndefInOptimizedCode) {
  EXPECT_THAT(
      Check("float sum; for (int i = 0; i < in[3]; i++) sum += in[i];\nout[l] = sum;", "", "2"),
      HasSubstr("stores an uninitialized value"));
}

TEST(UnsetTest, AllowsAnEmptyOptional) {
  const auto store = [](const char* flag) {
    std::vector<int32_t> out(2);
    return TryRun(AssemblyModule(fmt::format(R"(
      OpCapability Addresses
      OpCapability Kernel
      OpMemoryModel Physical64 OpenCL
      OpEntryPoint Kernel %k "k"
      %void = OpTypeVoid
      %int = OpTypeInt 32 0
      %optional = OpTypeStruct %int %int
      %pointer = OpTypePointer CrossWorkgroup %optional
      %function = OpTypeFunction %void %pointer
      %zero = OpConstant %int 0
      %undef = OpUndef %int
      %k = OpFunction %void None %function
      %out = OpFunctionParameter %pointer
      %entry = OpLabel
      %value = OpCompositeConstruct %optional %undef {}
      OpStore %out %value
      OpReturn
      OpFunctionEnd)",
                                             flag)),
                  {ByPointer(out)}, {}, {.check_all = true})
        .error;
  };
  EXPECT_EQ(store("%zero"), "");
  EXPECT_THAT(store("%undef"), HasSubstr("stores an uninitialized value"));
}

TEST(UnsetTest, BlamesAStrayReadOnItsBoundsAlone) {
  EXPECT_THAT(Check(R"(local int t[16]; given[l] = l; barrier(CLK_LOCAL_MEM_FENCE);
      t[l] = given[l + 1]; barrier(CLK_LOCAL_MEM_FENCE); out[l] = t[15 - l];)"),
              AllOf(HasSubstr("out of bounds"), testing::Not(HasSubstr("uninitialized"))));
}

TEST(UnsetTest, LeavesAllOfLocalMemoryToTheKernel) {
  const uint64_t bytes = 32768 - 64;  // All that lavapipe has, with `given`.
  const std::string start = fmt::format("local char t[{0}]; t[{0} - 1 - l] = given[l] = 1;", bytes);
  EXPECT_EQ(Check(fmt::format("{} out[l] = t[{} - 1 - l] + given[l];", start, bytes)), "");
  EXPECT_THAT(Check(start + "out[l] = t[l] + given[l];"), Stores());
}

TEST(UnsetTest, FollowsAPointerThatMayReachManyVariables) {
  constexpr int kArrays = 34;
  for (const std::string space : {"private", "local"}) {
    std::string arrays;
    std::string choice;
    for (int i = 0; i < kArrays; ++i) {
      arrays += fmt::format("{} int a{}[{}];", space, i, 2 + i % 7);
      choice += fmt::format("if (20 + one == {0}) p = a{0};", i);
    }
    const auto check = [&](std::string_view code) {
      return Check(
          fmt::format("{} {} int* p = 0; {} if (l == 0) {{ {} }}", arrays, space, choice, code));
    };
    EXPECT_EQ(check("p[0] = 3; a21[1] = 4; out[0] = a21[0] + p[1];"), "") << space;
    EXPECT_THAT(check("a20[1] = a22[1] = a21[0] = 1; out[0] = p[1];"),
                AllOf(Stores(), HasSubstr("offset 4 of a " + space + " variable")));
    EXPECT_THAT(check("p[1] = 1; out[0] = a22[1];"), AllOf(Stores(), HasSubstr("a22'")));
    EXPECT_THAT(check("out[0] = p[1000];"), HasSubstr("reads 4 bytes at offset 4000"));
  }
}

TEST(UnsetTest, WorksWith32BitPointers) {
  SourceOptions options = Level("0");
  options.has_32_bit_addresses = true;
  const auto check = [&](std::string_view index) {
    return RunBody(fmt::format("int a[2], b[2], *p[2] = {{a, b}}; b[0] = 1; out[get_global_id(0)] "
                               "= p[one][{}];",
                               index),
                   options, {.check_all = true})
        .error;
  };
  EXPECT_EQ(check("zero"), "");
  EXPECT_THAT(check("one"), AllOf(Stores(), HasSubstr("offset 4 of private variable 'b'")));
}

TEST(DivisionTest, NamesTheDivisionAndTheUse) {
  EXPECT_THAT(Check("long q = 7L % (l - 3);\nout[l] = q + 1;"),
              AllOf(HasSubstr("kernel.cl:2: work-item 3,0,0 divides by zero"),
                    HasSubstr("kernel.cl:3: work-item 3,0,0 stores the result")));
  EXPECT_THAT(Check("given[l] = 5u / zero; if (given[l]) out[l] = 1;"),
              HasSubstr("divides by zero"));
}

TEST(DivisionTest, AllowsAQuotientThatIsNotSelected) {
  EXPECT_EQ(Check("int4 n = (int4)(0, 1, 2, l); vstore4(n != 0 ? 12 / n : 0, l, out);"), "");
  EXPECT_EQ(Check("out[l] = 1.0f / zero > 2;"), "");
}

TEST(AlignmentTest, NamesTheOffsetAndTheAlignment) {
  const std::pair<const char*, const char*> accesses[] = {
      {"out[l] = *(global int*)((global char*)in + one);", "reads at offset 1 of argument 1 'in'"},
      {"if (l == 0) *(global int4*)(out + one) = 1;", "must be aligned to 16 bytes"},
      {"if (l == 0) *(local long*)(given + 1) = 1;", "writes at offset 4 of local argument 4"},
      {"char c[8] = {l}; out[l] = *(int*)(c + 2);", "reads at offset 2 of private variable 'c'"},
      {"char c[8] = {l}, d[8] = {l}; out[l] = *(short*)(one ? c + 3 : d);",
       "at offset 3 of private variable 'c'"},
      {"atomic_inc((global int*)((global char*)out + 2));", "must be aligned to 4 bytes"},
  };
  for (const auto& [access, words] : accesses)
    EXPECT_THAT(Check(access),
                AllOf(HasSubstr("misaligned"), HasSubstr("kernel.cl:2"), HasSubstr(words)))
        << access;
}

TEST(AlignmentTest, AllowsWhatNeedsLess) {
  EXPECT_EQ(Check("out[l] = vload4(0, in + one).w + ((global Packed*)((global char*)in + one))->n;",
                  "typedef struct __attribute__((packed)) { int n; } Packed;"),
            "");
  EXPECT_EQ(Check("int a[6] = {l}, b[6] = {l}; out[l] = ((int4*)(one ? b : a))->x + ((int4*)(zero "
                  "? b : a))->x;"),
            "");
}

/// These two need no more than the default checks.
class DefaultValuesTest : public testing::TestWithParam<const char*> {
 protected:
  static std::string Run(std::string_view body) {
    return RunBody(body, Level(GetParam()), {.check = true}).error;
  }
};
INSTANTIATE_TEST_SUITE_P(, DefaultValuesTest, Levels(), LevelName);

TEST_P(DefaultValuesTest, SeesAVectorIndexOutOfRange) {
  EXPECT_THAT(
      Run("int4 v = vload4(0, in);\nout[l] = v[l];"),
      HasSubstr("kernel.cl:3: work-item 4,0,0 uses index 4 of a vector, which has 4 components"));
  EXPECT_THAT(Run("int4 v = vload4(0, in);\nv[-one] = 7;\nvstore4(v, l, out);"),
              HasSubstr("kernel.cl:3: work-item 0,0,0 uses index -1 of a vector"));
  EXPECT_EQ(Run("int4 v = vload4(0, in); out[l] = (l < 4 ? v[l] : 0) + get_global_size(l);"), "");
}

TEST_P(DefaultValuesTest, SeesOverrunsThatAnOptimizerWouldDrop) {
  for (const char* body : {
           "int a[4]; int i = 4; a[i] = 1; a[0] = l; out[l] = a[0];",
           "int a[4]; a[4 * one] = 1;",
           "int a[4]; _Pragma(\"unroll\") for (int i = 0; i <= 4; i++) a[i] = l; out[l] = a[1];",
           "int a[4] = {l}; int* p = a + 2; out[l] = p[2];",
           "int a[4]; int i = -1; out[l] = a[i];",
           "struct { int n, a[3]; } s; int i = 3; s.a[i] = s.n = l; out[l] = s.n;",
           "int a[4] = {}; out[l] = a[4 * one];",
           "struct { int a[1]; } s; s.a[one] = l; out[l] = s.a[0];",
           "int a[1]; a[one] = l; out[l] = a[0];",
           "int a[1] = {l}; out[l] = a[one];",
           "if (!one) goto end; int a[4]; a[4 * one] = 1; end:;",
       }) {
    EXPECT_THAT(Run(body), HasSubstr("accessed memory out of bounds")) << body;
  }
}

TEST(PrivateArraysTest, LeaveTheRestOptimized) {
  for (const std::string declaration :
       {"int a[4];", "int b[1]; b[one - 1] = 2; int a[4];", "int été[1] = {one}, a[4];",
        "struct { int b[1]; } s = {one}; int a[4];", "if (!one) goto end; int a[4];"}) {
    const RunOutcome outcome = RunBody(declaration + R"(
      for (int i = 0; i < 4; i++) a[i] = in[i];
      #ifdef __OPTIMIZE__
      if (get_global_id(0) == 0) printf("%d", a[3]);
      #endif
      end:;)",
                                       Level("2"), {.check = true});
    EXPECT_EQ(outcome.text, "3") << declaration << outcome.error;
  }
}

}  // namespace
}  // namespace clprintf2vk::test
