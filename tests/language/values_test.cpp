// Types that devices lack, control flow that drivers find hard, and what only assembly can say.

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <bit>

#include "tests/language/expect.h"

namespace clprintf2vk::test {
namespace {

using ::testing::HasSubstr;
__extension__ using Wide = unsigned __int128;
__extension__ using SignedWide = __int128;

/// Does each operation on integers of `bits` bits, and compares with the host's 128-bit arithmetic.
void ExpectIntegersOfWidth(unsigned bits) {
  const auto cut = [&](Wide x) { return x << (128 - bits) >> (128 - bits); };
  const auto sign = [&](Wide x) {
    return static_cast<SignedWide>(x << (128 - bits)) >> (128 - bits);
  };
  constexpr uint64_t kFirst = 0x9E3779B97F4A7C15;
  constexpr uint64_t kSecond = 0xC2B2AE3D27D4EB4F;
  constexpr int64_t kItems = 8;
  Assembly parts{
      .declarations = fmt::format("%odd = OpTypeInt {} 0\n%k1 = OpConstant %long {}\n"
                                  "%k2 = OpConstant %long {}\n%most = OpConstant %long {}\n"
                                  "%l1 = OpConstant %long 1",
                                  bits, kFirst, kSecond, bits),
      .body = R"(
        %n = OpIAdd %long %id %l1
        %a = OpIMul %long %n %k1
        %b = OpIMul %long %n %k2
        %odd_b = OpBitwiseOr %long %b %l1
        %c = OpUMod %long %a %most
        %small = OpSConvert %odd %a
        %y = OpSConvert %odd %odd_b
        %x = OpIMul %odd %small %y
        %by = OpUConvert %odd %c
        %less = OpSLessThan %bool %x %y
        %below = OpULessThan %bool %x %y
      )"};
  const char* const operations[] = {"OpIAdd %odd %x %y",
                                    "OpISub %odd %x %y",
                                    "OpSNegate %odd %x",
                                    "OpNot %odd %x",
                                    "OpShiftLeftLogical %odd %x %by",
                                    "OpShiftRightLogical %odd %x %by",
                                    "OpShiftRightArithmetic %odd %x %by",
                                    "OpSelect %odd %less %x %y",
                                    "OpSelect %odd %below %x %y",
                                    "OpUDiv %odd %x %y",
                                    "OpUMod %odd %x %y",
                                    "OpSDiv %odd %x %y",
                                    "OpSRem %odd %x %y"};
  for (size_t i = 0; i < std::size(operations); ++i) {
    // The low bits with their sign, mixed with bits from anywhere above.
    parts.body += fmt::format(
        "%r{0} = {1}\n%high{0} = OpShiftRightLogical %odd %r{0} %by\n"
        "%s{0} = OpSConvert %long %r{0}\n%t{0} = OpUConvert %long %high{0}\n",
        i, operations[i]);
    parts.results.push_back(fmt::format("%s{}", i));
    parts.results.push_back(fmt::format("%t{}", i));
  }
  Longs expected;
  for (uint64_t n = 1; n <= kItems; ++n) {
    const Wide y = cut(static_cast<int64_t>(n * kSecond | 1));
    const Wide x = cut(static_cast<int64_t>(n * kFirst) * y);
    const unsigned by = n * kFirst % bits;
    for (const Wide result :
         {x + y, x - y, -x, ~x, x << by, x >> by, static_cast<Wide>(sign(x) >> by),
          sign(x) < sign(y) ? x : y, std::min(x, y), x / y, x % y,
          static_cast<Wide>(sign(x) / sign(y)), static_cast<Wide>(sign(x) % sign(y))}) {
      expected.push_back(static_cast<int64_t>(sign(result)));
      expected.push_back(static_cast<int64_t>(cut(result) >> by));
    }
  }
  EXPECT_EQ(ResultsOf(KernelModule(parts), expected.size(), {.items = kItems}), expected) << bits;
}

TEST(TypesTest, IntegersOfOddWidths) {
  for (const unsigned bits : {7, 8, 16, 24, 33, 48}) ExpectIntegersOfWidth(bits);
}

TEST(TypesTest, IntegersOfMoreThan64Bits) {
  for (const unsigned bits : {65, 128}) ExpectIntegersOfWidth(bits);
}

// LLVM's back end writes (uint)(uchar)x in this way at -O0.
TEST(TypesTest, MaskMayChangeTheWidth) {
  ExpectResults(KernelModule({.declarations = R"(
      %large = OpConstant %long 0x7123456789
      %byte = OpConstant %uint 0xFF
      %nibble = OpConstant %long 0xF)",
                              .body = R"(
      %narrow = OpBitwiseAnd %uint %large %byte
      %wide = OpBitwiseAnd %long %narrow %nibble
      %kept = OpUConvert %long %narrow)",
                              .results = {"%kept", "%wide"}}),
                {0x89, 9});
}

TEST(TypesTest, SumsThatTheOptimizerPutsInClosedForm) {
  ExpectResults(R"(
    kernel void test(global long* out, int one) {
      ulong squares = 0;
      uint cubes = 0;
      for (ulong i = 0; i < 1000 * one; ++i) squares += i * i;
      for (uint i = 0; i < 100 * one; ++i) cubes += i * i * i;
      out[0] = squares;
      out[1] = cubes;
    })",
                {999L * 1000 * 1999 / 6, 4950L * 4950});
}

TEST(TypesTest, HalfRoundsAfterEveryOperation) {
  ExpectResults(
      R"(
    kernel void test(global long* out, int one) {
      half unit = one, big = 2048 * one;
      out[0] = (big + unit) + unit;
      out[1] = big + (half)3 * unit;
      out[2] = as_ushort(unit / (half)3);
      out[3] = as_ushort(big * big);
      out[4] = as_ushort(unit / big / (half)4096);
      half4 lanes = (half4)(unit, -unit, big, 0.5h) * (half)3 - unit;
      out[5] = as_long(lanes);
      out[6] = as_long(lanes > (half4)0.5h);
      local half shared[3];
      shared[one] = -unit;
      shared[2 * one] = 65504;
      out[7] = shared[1] * shared[2];
    })",
      // 6143 is no half, and the nearest is 6144.
      {2048, 2052, 0x3555, 0x7C00, 0x0002, 0x3800'6E00'C400'4000, 0x0000'FFFF'0000'FFFF, -65504});
}

TEST(TypesTest, LongVectorsAreSwizzledSelectedAndReinterpreted) {
  ExpectResults(R"(
    kernel void test(global long* out, int one) {
      uchar16 bytes = (uchar16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15) * (uchar)one;
      out[0] = as_long(bytes.odd);
      out[1] = as_long2(bytes.sfedcba9876543210).x;
      bytes.hi.even = (uchar4)0xAA;
      bytes[one + 8] = 0xBB;
      out[2] = as_long(bytes.hi);
      long8 wide = convert_long8(as_char8(bytes.hi));
      wide = wide < 0 ? -wide : wide << 32;
      out[3] = wide.s1 + wide.s7;
      int3 three = (int3)(one, 0, -one);
      out[4] = as_long2((three && three.zzx).xyzz).x + !three.y;
      out[5] = as_int3((int4)(three, 9)).z;
    })",
                {0x0F0D0B0907050301, 0x08090A0B0C0D0E0F, 0x0FAA0DAA0BAABBAA, 0x45 + (15L << 32),
                 0x100000000, -1});
}

TEST(TypesTest, OnlyComputingInDoubleNeedsFloat64) {
  Device device({.masked_features = {"shaderFloat64"}});
  const std::string source = R"(
    typedef struct { int tag; double2 pair; } Entry;
    kernel void moves(global double* cells, double x, float y) {
      local double shared[2];
      Entry entries[2] = {{0, {0.1, 0.2}}, {1, {x, cells[0]}}};
      shared[y > 0] = y > 0 ? entries[y > 0].pair.y : 4.0;
      cells[1] = shared[1];
      printf("%.17g %g %g\n", entries[y > 0].pair.x, shared[1], y);
    }
    kernel void computes(global double* cells, double x, float y) { cells[1] = cells[0] * x; })";
  for (const char* level : {"0", "2"}) {
    std::vector<double> cells{1e300, 0};
    const std::vector<Argument> arguments{ByPointer(cells), ByValue(0.3), ByValue(1.5F)};
    const Module module = Compile(source, level);
    EXPECT_EQ(RunForText(module, arguments, {}, {.entry = "moves", .device = &device}),
              "0.29999999999999999 1e+300 1.5\n");
    EXPECT_EQ(cells[1], 1e300);
    EXPECT_THAT(TryRun(module, arguments, {}, {.entry = "computes", .device = &device}).error,
                HasSubstr("computes in double"));
  }
}

std::string KernelAround(const std::string& statements) {
  return "kernel void test(global long* out, int one) {\nint id = get_global_id(0), x = 0;\n"
         "volatile int kept = id;\n" +
         statements + "\nout[id] = x;\n}";
}

// Lavapipe 22.3 loses track of which lanes are active beyond 80 nested constructs.
TEST(ControlFlowTest, ElseIfChainOfAHundredAndTwenty) {
  std::string chain;
  for (int i = 0; i < 120; ++i) chain += fmt::format("if (kept == {}) x = kept * {}; else ", i, i);
  ExpectResults(KernelAround(chain + "x = -1;"),
                Tabulate(128, [](int64_t id) { return id < 120 ? id * id : -1; }), {.items = 128});
}

TEST(ControlFlowTest, IfsNestedAHundredDeep) {
  std::string nest;
  for (int i = 0; i < 100; ++i) nest += fmt::format("if (kept > {}) {{ x += 3;\n", i);
  for (int i = 0; i < 100; ++i) nest += "x += kept; }";
  ExpectResults(KernelAround(nest),
                Tabulate(128, [](int64_t id) { return std::min<int64_t>(id, 100) * (3 + id); }),
                {.items = 128});
}

TEST(ControlFlowTest, SwitchOfTwoHundredCasesThatFallThrough) {
  std::string cases;
  for (int i = 0; i < 200; ++i) {
    cases += fmt::format("case {}L << 33: x += kept + {};{}\n", i, i, i % 4 == 3 ? " break;" : "");
  }
  ExpectResults(KernelAround("switch ((long)id << 33) {\n" + cases + "default: x = -1; }"),
                Tabulate(208,
                         [](int64_t id) {
                           int64_t sum = 0;
                           for (int64_t i = id; i <= (id | 3); ++i) sum += id + i;
                           return id < 200 ? sum : -1;
                         }),
                {.items = 208, .group = 104});
}

TEST(ControlFlowTest, SwitchOnAnIntegerNarrowedTo62Bits) {
  ExpectResults(KernelAround(R"(
      switch (get_global_id(0) >> 2) {
        case 0: x = kept; break;
        case 1: x = -kept; break;
        case 3: kept = 0; x = 7;
      })"),
                {0, 1, 2, 3, -4, -5, -6, -7, 0, 0, 0, 0, 7}, {.items = 13});
}

TEST(ControlFlowTest, SwitchThatEntersALoop) {
  ExpectResults(KernelAround(R"(
      int turns = (id + 3) / 3;
      switch ((id + 1) % 3) {
        case 0: do { x += kept;
        case 2:      x += kept;
        case 1:      x += kept;
                } while (--turns > 0);
      })"),
                Tabulate(20, [](int64_t id) { return (id + 1) * id; }), {.items = 20});
}

TEST(ControlFlowTest, SwitchThatEntersALoopAtSixtyPlaces) {
  std::string cases;
  for (int i = 0; i < 60; ++i)
    cases += fmt::format("case {0}: x = x * 3 % 1009 + kept + {0};\n", i);
  ExpectResults(
      KernelAround("int turns = id % 3;\nswitch (id) { do {" + cases + "} while (turns--); }"),
      Tabulate(64,
               [](int64_t id) {
                 int64_t x = 0;
                 for (int64_t i = id; id < 60 && i < 60 * (id % 3 + 1); ++i)
                   x = x * 3 % 1009 + id + i % 60;
                 return x;
               }),
      {.items = 64});
}

TEST(ControlFlowTest, LoopWithSixtyExitsThatEachBringAValue) {
  // Lane `id` leaves by exit id % 60 of turn id / 60, and skips the rest of any earlier odd turn.
  std::string exits;
  for (int i = 0; i < 60; ++i) {
    exits += fmt::format(
        "int v{0} = kept * {0} + turn; if (kept == turn * 60 + {0}) {{ x += v{0}; break; }}\n"
        "if (kept / 60 > turn && turn % 2 && kept % 60 == {0}) continue;\nx += 2;\n",
        i);
  }
  ExpectResults(KernelAround("for (int turn = 0;; turn += one) {\n" + exits + "}"),
                Tabulate(192,
                         [](int64_t id) {
                           int64_t x = 0;
                           for (int64_t turn = 0; turn < id / 60; ++turn)
                             x += 2 * (turn % 2 != 0 ? id % 60 : 60);
                           return x + 2 * (id % 60) + id * (id % 60) + id / 60;
                         }),
                {.items = 192, .group = 96});
}

TEST(ControlFlowTest, ValuesOutliveALoopThatLanesLeaveAtDifferentTimes) {
  ExpectResults(KernelAround(R"(
      int i = 0, square;
      bool is_even;
      for (;; i += one) {
        square = i * i * one;
        is_even = square % 2 == 0;
        if (square >= id) break;
      }
      x = is_even ? square : -i;)"),
                {0, -1, 4, 4, 4, -3, -3, -3, -3, -3, 16, 16}, {.items = 12});
}

// Lavapipe 22.3 gave zero to all but the last lane, or ran its spare lanes into the loop limit.
TEST(ControlFlowTest, SearchKeepsWhatEachLaneFoundInGroupsOfAnySize) {
  std::vector<int32_t> cells(16);
  for (int i = 0; i < 16; ++i) cells[i] = 10 * i + 1;
  const Module module = Compile(R"(
    kernel void test(global long* out, int one, global int* cells) {
      int found;
      do found = *cells++; while (found <= 10 * get_global_id(0));
      out[get_global_id(0)] = found;
    })");
  for (const uint64_t group : {1, 3, 8, 12}) {
    EXPECT_EQ(ResultsOf(module, 16, {.items = 16, .group = group, .arguments = {ByPointer(cells)}}),
              Longs(cells.begin(), cells.end()))
        << "in groups of " << group;
  }
}

TEST(ControlFlowTest, SearchInsideAnotherDivergentLoop) {
  std::vector<int32_t> cells{1, 11, 21, 31, 41, 51, 61, 71};
  ExpectResults(R"(
    kernel void test(global long* out, int one, global int* cells) {
      for (int wanted = 0; wanted <= get_global_id(0); ++wanted) {
        int i = 0, found;
        do found = cells[i++]; while (found <= 10 * (get_global_id(0) - wanted));
        out[get_global_id(0)] += found;
      }
    })",
                {1, 12, 33, 64, 105, 156, 217, 288}, {.items = 8, .arguments = {ByPointer(cells)}});
}

TEST(SpecConstantTest, ValuesOperationsAndArraySizes) {
  const Module module = KernelModule({.annotations = R"(
         OpDecorate %flag SpecId 0
         OpDecorate %small SpecId 1
         OpDecorate %large SpecId 2
         OpDecorate %real SpecId 7
         OpDecorate %length SpecId 100)",
                                      .declarations = R"(
         %char = OpTypeInt 8 0
         %flag = OpSpecConstantTrue %bool
         %small = OpSpecConstant %char 255
         %large = OpSpecConstant %long 5000000000
         %real = OpSpecConstant %float 2.5
         %length = OpSpecConstant %long 3
         %widened = OpSpecConstantOp %long SConvert %small
         %chosen = OpSpecConstantOp %long Select %flag %large %widened
         %row = OpTypeArray %uint %length
         %p_row = OpTypePointer CrossWorkgroup %row)",
                                      .body = R"(
         %whole = OpConvertFToS %long %real
         %rows = OpBitcast %p_row %out
         %second = OpPtrAccessChain %p_row %rows %one
         %from = OpConvertPtrToU %long %rows
         %to = OpConvertPtrToU %long %second
         %size = OpISub %long %to %from)",
                                      .results = {"%widened", "%chosen", "%whole", "%size"}});
  ExpectResults(module, {-1, 5'000'000'000, 2, 12}, {.needs_kernel_abi = true});
  ExpectResults(module, {-128, -128, -7, 40},
                {.spec_values = {{0, 0}, {1, 128}, {7, std::bit_cast<uint32_t>(-7.5F)}, {100, 10}},
                 .needs_kernel_abi = true});
  ExpectResults(module, {-1, 1L << 50, 2, 12},
                {.spec_values = {{2, 1L << 50}}, .needs_kernel_abi = true});
}

// LLVM's back end writes the address of an element in an initializer in this way.
TEST(InitializerTest, IllTypedAccessChainCountsBytes) {
  ExpectResults(KernelModule({.declarations = R"(
      %char = OpTypeInt 8 0
      %p_char = OpTypePointer CrossWorkgroup %char
      %pp_long = OpTypePointer CrossWorkgroup %p_long
      %pair = OpTypeArray %long %u2
      %p_pair = OpTypePointer CrossWorkgroup %pair
      %eight = OpConstant %long 8
      %values = OpConstantComposite %pair %results %eight
      %table = OpVariable %p_pair CrossWorkgroup %values
      %bytes = OpSpecConstantOp %p_char InBoundsPtrAccessChain %table %u0 %eight
      %second = OpSpecConstantOp %p_long Bitcast %bytes
      %pointer = OpVariable %pp_long CrossWorkgroup %second)",
                              .body = R"(
      %address = OpLoad %p_long %pointer
      %value = OpLoad %long %address)",
                              .results = {"%value"}}),
                {8});
}

TEST(BuiltinTest, DimensionsBeyondTheThirdHaveSizeOneAndIdZero) {
  ExpectResults(R"(
    kernel void test(global long* out, int one) {
      out[get_global_id(0)] = get_global_size(3 * one) * 1000 + get_local_id(7 * one) * 100 +
                              get_num_groups(4) * 10 + get_global_id(3);
    })",
                {1010, 1010, 1010, 1010}, {.items = 4, .group = 2, .needs_kernel_abi = true});
}

// LLVM's back end writes OpenCL C's any and all in this way.
TEST(BuiltinTest, AnyAndAllOfIntegersTestSigns) {
  ExpectResults(KernelModule({.declarations = "%uint2 = OpTypeVector %uint 2",
                              .body = R"(
      %lane = OpUConvert %uint %id
      %x = OpISub %uint %u1 %lane
      %y = OpISub %uint %u2 %lane
      %pair = OpCompositeConstruct %uint2 %x %y
      %any = OpAny %bool %pair
      %all = OpAll %bool %pair
      %first_result = OpSelect %long %any %id %results
      %second_result = OpSelect %long %all %id %results
      %sum = OpIAdd %long %first_result %second_result)",
                              .results = {"%sum"}}),
                {2, 2, 3, 6}, {.items = 4});
}

/// Builds a kernel out of calls to imported functions.
class ImportTest : public ::testing::Test {
 protected:
  /// Each argument is a type and an id. Returns the result's id.
  std::string Call(const char* name, const std::string& type,
                   const std::vector<std::pair<std::string, std::string>>& arguments) {
    const int n = calls_++;
    std::string types;
    std::string parameters;
    std::string ids;
    for (const auto& [argument_type, id] : arguments) {
      parameters +=
          fmt::format("%p{}_{} = OpFunctionParameter {}\n", n, types.size(), argument_type);
      types += " " + argument_type;
      ids += " " + id;
    }
    parts_.annotations += fmt::format("OpDecorate %f{} LinkageAttributes \"{}\" Import\n", n, name);
    parts_.declarations += fmt::format("%type{} = OpTypeFunction {}{}\n", n, type, types);
    parts_.functions += fmt::format("%f{0} = OpFunction {1} None %type{0}\n{2}OpFunctionEnd\n", n,
                                    type, parameters);
    parts_.body += fmt::format("%c{0} = OpFunctionCall {1} %f{0}{2}\n", n, type, ids);
    return fmt::format("%c{}", n);
  }

  void Keep(const std::string& id, const char* conversion = "OpSConvert") {
    parts_.body += fmt::format("{0}_kept = {1} %long {0}\n", id, conversion);
    parts_.results.push_back(id + "_kept");
  }

  int calls_ = 0;
  Assembly parts_{.declarations = R"(
      %minus = OpConstant %uint 0xFFFFFFFB
      %real = OpConstant %float 6.25
      %p_cell = OpTypePointer Workgroup %uint
      %cell = OpVariable %p_cell Workgroup
    )",
                  .body = "%lane = OpUConvert %uint %id\n"};
};

TEST_F(ImportTest, OpenClNames) {
  Keep(Call("_Z14get_local_sizej", "%long", {{"%uint", "%lane"}}), "OpCopyObject");
  Keep(Call("_Z3maxii", "%uint", {{"%uint", "%minus"}, {"%uint", "%lane"}}));
  Keep(Call("_Z3maxjj", "%uint", {{"%uint", "%minus"}, {"%uint", "%lane"}}));
  Keep(Call("_Z19convert_int_sat_rtpf", "%uint",
            {{"%float", Call("_Z4sqrtf", "%float", {{"%float", "%real"}})}}));
  Call("_Z11atomic_xchgPU3AS3Vjj", "%uint", {{"%p_cell", "%cell"}, {"%uint", "%u3"}});
  Call("_Z7barrierj", "%void", {{"%uint", "%u1"}});
  Call("_Z10atomic_incPU3AS3Vj", "%uint", {{"%p_cell", "%cell"}});
  Call("_Z7barrierj", "%void", {{"%uint", "%u1"}});
  Keep(Call("_Z9atomic_orPU3AS3Vjj", "%uint", {{"%p_cell", "%cell"}, {"%uint", "%u0"}}));
  Keep(Call("_Z29work_group_scan_inclusive_addi", "%uint", {{"%uint", "%minus"}}));
  ExpectResults(KernelModule(parts_), {2, 0, -5, 3, 5, -5, 1, 1, -5, 3, 5, -10},
                {.items = 2, .needs_kernel_abi = true});
}

TEST_F(ImportTest, SpirvNames) {
  Keep(Call("_Z32__spirv_BuiltInLocalInvocationIdi", "%long", {{"%uint", "%u0"}}), "OpCopyObject");
  Keep(Call("_Z23__spirv_WorkgroupSize_xv", "%long", {}), "OpCopyObject");
  Keep(Call("_Z17__spirv_ocl_s_absi", "%uint", {{"%uint", "%minus"}}));
  Keep(Call("_Z32__spirv_ConvertFToS_Rint_sat_rtpf", "%uint", {{"%float", "%real"}}));
  Keep(Call("_Z17__spirv_GroupIAddjjj", "%uint",
            {{"%uint", "%u2"}, {"%uint", "%u0"}, {"%uint", "%minus"}}));
  Call("_Z19__spirv_AtomicStorePU3AS3jiij", "%void",
       {{"%p_cell", "%cell"}, {"%uint", "%u2"}, {"%uint", "%u0"}, {"%uint", "%u3"}});
  Call("_Z22__spirv_ControlBarrierjjj", "%void",
       {{"%uint", "%u2"}, {"%uint", "%u2"}, {"%uint", "%u0"}});
  Keep(Call("_Z18__spirv_AtomicLoadPU3AS3jii", "%uint",
            {{"%p_cell", "%cell"}, {"%uint", "%u2"}, {"%uint", "%u0"}}));
  ExpectResults(KernelModule(parts_), {0, 2, 5, 7, -10, 3, 1, 2, 5, 7, -10, 3},
                {.items = 2, .needs_kernel_abi = true});
}

TEST_F(ImportTest, NamesFromCAndCuda) {
  Keep(Call("floorf", "%float", {{"%float", "%real"}}), "OpConvertFToS");
  Keep(Call("abs", "%uint", {{"%uint", "%minus"}}));
  Call("__syncthreads", "%void", {});
  ExpectResults(KernelModule(parts_), {6, 5});
}

}  // namespace
}  // namespace clprintf2vk::test
