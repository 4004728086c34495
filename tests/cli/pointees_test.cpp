// What a source's parameters point to does not depend on whether LLVM's pointers have types. CI
// runs these under CLPRINTF2VK_CLANG=clang-22 too.

#include "tests/cli/command_fixture.h"

namespace clprintf2vk {
namespace {

using testing::AllOf;
using testing::HasSubstr;

class PointeesTest : public CommandFixture {
 protected:
  PointeesTest() {
    Output(R"sh(/usr/bin/python3 -c "import numpy as np
np.save('yx.npy', np.array([(1, 2)], [('y', 'f4'), ('x', 'f4')]))
np.save('rows.npy', np.arange(12, dtype='f4').reshape(4, 3))
np.save('doubles.npy', np.zeros(4))")sh");
  }
};

TEST_F(PointeesTest, AreListedAsDeclaredHoweverTheyAreUsed) {
  sandbox.Write("k.cl", R"(
typedef struct __attribute__((packed)) { char tag; uint id; } Tight;
typedef struct { Tight tight; float3 place; half shade; } Item;
typedef union { int i; float f[2]; } Either;
struct Hidden;
enum Colour { kRed };
kernel void k(global Item* item, constant Either* either, global float3* place, local Tight* tight,
              global enum Colour* colour, global float (*rows)[3], global uint* count,
              global atomic_int* turn, global struct Hidden* hidden) {
  *(global float*)count = *(global long*)item + *(global int*)place;
}
#define Item Either
)");
  EXPECT_THAT(Output("echo '#pragma OPENCL EXTENSION cl_khr_fp16 : enable' > half.h\n"
                     "vk-run k.cl -include half.h --list"),
              HasSubstr(R"(
  argument 0: global struct Item* item
    char tight.tag (offset 0)
    uint tight.id (offset 1)
    float3 place (offset 16)
    half shade (offset 32)
  argument 1: constant struct Either* either
    float[2] (offset 0)
  argument 2: global float3* place
  argument 3: local struct Tight* tight
  argument 4: global int* colour
  argument 5: global float[3]* rows
  argument 6: global uint* count
  argument 7: global int* turn
  argument 8: global void* hidden
)"));
}

TEST_F(PointeesTest, DecideHowArgumentsAreRead) {
  sandbox.Write("k.cl", R"(
typedef struct { float x, y; } Point;
kernel void point(global Point* p) { printf("%g", *(global float*)p); }
kernel void vector(global float3* v) { printf("%g", v[1].x); }
kernel void punned(global uint* u) { *(global float*)u = 1; })");
  sandbox.Write("other.cl", "int unused(void) { return 1; }");
  EXPECT_EQ(Output("vk-run k.cl --entry point --arg @yx.npy"), "2");
  EXPECT_EQ(Output("vk-run other.cl k.cl --entry point --arg @yx.npy"), "2");
  EXPECT_THAT(Errors(2, "vk-run k.cl --entry vector --arg @rows.npy"), HasSubstr("padding"));
  EXPECT_EQ(Output("vk-run k.cl --entry vector --arg 'struct[]=@rows.npy'"), "3");
  EXPECT_EQ(Output("vk-run k.cl --entry punned --arg 'u32[1]' --print u"), "1065353216\n");
}

TEST_F(PointeesTest, MayBeClassesOfCpp) {
  sandbox.Write("k.clcpp", R"(
namespace geo { template <typename T, int N> struct Row { T cells[N], last; }; }
struct Base { Base() {} uint id; char mark; };
struct Item : Base { geo::Row<short, 1> row; };
kernel void k(global geo::Row<uint, 2>* a, global Item* b) { a->last = b->id = b->row.last = -1; })");
  EXPECT_EQ(Output("vk-run k.clcpp --arg 'struct[1]' --arg 'struct[1]' --print a"),
            "cells[0] cells[1] last\n0 0 4294967295\n");
  EXPECT_THAT(Output("vk-run k.clcpp --list"), HasSubstr("short row.last (offset 8)"));
}

TEST_F(PointeesTest, AreKnownInCudaWithOrWithoutAMangledName) {
  sandbox.Write("k.cu", R"(
struct Point { float x, y; };
extern "C" __global__ void plain(Point first, int n, const Point* p, float3* v, short* s) {
  printf("%g %g", p->x, v[1].x);
}
template <typename T> __global__ void mangled(const T* __restrict__ p, float (*rows)[3]) {
  printf("%g", p->x);
}
template __global__ void mangled(const Point*, float (*)[3]);)");
  EXPECT_EQ(Output("vk-run k.cu --entry plain --arg '{0,0}' --arg 0 --arg @yx.npy --arg @rows.npy "
                   "--arg null"),
            "2 3");
  EXPECT_THAT(Output("vk-run k.cu --list"),
              AllOf(HasSubstr("short* s"), HasSubstr("Point* p"), HasSubstr("f32[1024]")));
}

TEST_F(PointeesTest, OneThatCannotBeNamedIsNotMisreadInSilence) {
  sandbox.Write("k.cu", R"(
namespace { struct Point { float x, y; }; }
__global__ void hidden(Point* p) { printf("%g", p->x); }
__global__ void anything(const void* p) {})");
  EXPECT_THAT(Output("vk-run k.cu --entry hidden --arg @yx.npy 2>&1"),
              testing::AnyOf("2", HasSubstr("go in as they are")));
  Output("vk-run k.cu --entry anything --arg @yx.npy");
}

TEST_F(PointeesTest, OneThatAModuleHasLostGetsWarnings) {
  sandbox.Write("k.spvasm", R"(
    OpCapability Kernel
    OpCapability Addresses
    OpCapability Int8
    OpMemoryModel Physical64 OpenCL
    OpEntryPoint Kernel %k "k"
    OpDecorate %p Alignment 16
    %void = OpTypeVoid
    %byte = OpTypeInt 8 0
    %pointer = OpTypePointer CrossWorkgroup %byte
    %type = OpTypeFunction %void %pointer
    %k = OpFunction %void None %type
    %p = OpFunctionParameter %pointer
    %start = OpLabel
    OpReturn
    OpFunctionEnd)");
  EXPECT_THAT(Output("vk-run k.spvasm --list"), HasSubstr("global void*"));
  for (const auto& [file, words] : {std::pair("yx.npy", "go in as they are"),
                                    {"rows.npy", "no padding"},
                                    {"doubles.npy", "as f64 values"}}) {
    EXPECT_THAT(Errors(0, std::string("vk-run k.spvasm --arg @") + file),
                AllOf(HasSubstr("does not say"), HasSubstr(words)));
  }
  Output("vk-run k.spvasm --arg 'f64[]=@doubles.npy'");
}

}  // namespace
}  // namespace clprintf2vk
