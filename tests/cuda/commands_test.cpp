#include <csignal>
#include <string>
#include <utility>

#include "tests/cli/command_fixture.h"

namespace clprintf2vk {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

using CudaCommands = CommandFixture;

constexpr const char* kReverse = R"(
template <typename T>
__global__ void reverse(const T* in, unsigned count) {
  extern __shared__ T cells[];
  cells[threadIdx.x] = in[threadIdx.x];
  __syncthreads();
  printf("%d ", cells[count - 1 - threadIdx.x]);
}
template __global__ void reverse(const int*, unsigned);
)";

TEST_F(CudaCommands, RunsOneKernelOfAFileWithoutMain) {
  sandbox.Write("k.cu", kReverse);
  const std::string run = "vk-run k.cu --block 3 --arg 'i32[]=1,2,3' --arg 3 --sort";
  EXPECT_EQ(Output(run + " --shared 12"), "3 2 1 ");
  EXPECT_THAT(Errors(2, run), HasSubstr("--shared"));
  EXPECT_THAT(Errors(1, run + " --shared 8"),
              AllOf(HasSubstr("'reverse<int>'"), HasSubstr("k.cu:5"), HasSubstr("cells"),
                    HasSubstr("has 8 bytes")));
  EXPECT_THAT(Output("vk-run k.cu --list"),
              AllOf(HasSubstr("const int* in\n"), HasSubstr("unsigned int count\n"),
                    HasSubstr("--shared")));
  EXPECT_EQ(Output("clprintf2vk -q k.cu -o k.spv\n"
                   "vk-run k.spv --block 2 --arg 'i32[]=1,2' --arg 2 --shared 8 --sort"),
            "2 1 ");
}

TEST_F(CudaCommands, GivesMainItsWordsAndTakesItsStatus) {
  sandbox.Write("k.cu", R"(
    __global__ void show(int x) { printf("%d\n", x + threadIdx.x); }
    int main(int, char** words) {
      show<<<1, 3>>>(atoi(words[1]) * SCALE);
      cudaDeviceSynchronize();
      return atoi(words[2]);
    })");
  EXPECT_EQ(Output("vk-run k.cu -DSCALE=2 --only 1 -- 20 0"), "41\n");
  EXPECT_EQ(Errors(7, "vk-run -x cu - < k.cu -DSCALE=2 -- -1 7"), "");
  EXPECT_EQ(Output("vk-run k.cu -DSCALE=2 --entry show --arg 5"), "5\n");
}

TEST_F(CudaCommands, BuildsAProgramOfSeveralFiles) {
  sandbox.Write("first.cu", R"(
    static __global__ void say() { printf("first\n"); }
    void First() { say<<<1, 1>>>(); })");
  sandbox.Write("second.hip", R"(
    #include <hip/hip_runtime.h>
    static __global__ void say(int x) {
      const int sum = x + __shfl_down(hipThreadIdx_x, 20);
      if (threadIdx.x == 1) printf("second %d\n", sum);
    }
    int Second() {
      hipLaunchKernelGGL(say, dim3(1), dim3(32), 0, 0, 100);
      return hipGetLastError() != hipSuccess;
    })");
  sandbox.Write("main.cpp", R"(
    #include <cuda_runtime.h>
    void First();
    int Second();
    int main() { First(); return Second() + cudaDeviceSynchronize(); })");
  EXPECT_EQ(Output("vk-run main.cpp first.cu second.hip"), "first\nsecond 121\n");
}

TEST_F(CudaCommands, AFailedKernelFailsEveryCallUntilAReset) {
  sandbox.Write("k.cu", R"(
    __global__ void insist(int x) { assert(x == 1); }
    __global__ void store(int* cells) { cells[threadIdx.x] = 1; }
    int main() {
      int* cells;
      insist<<<1, 1>>>(2);
      printf("%d ", cudaDeviceSynchronize());
      printf("%d ", cudaMalloc(&cells, 8));
      cudaDeviceReset();
      printf("%d ", cudaMalloc(&cells, 8));
      store<<<1, 3>>>(cells);
      printf("%d", cudaDeviceSynchronize());
    })");
  const Subprocess::Result result = sandbox.Run("vk-run k.cu");
  EXPECT_EQ(result.output, "710 710 0 700");
  EXPECT_EQ(result.status, 1);
  EXPECT_THAT(result.errors, AllOf(HasSubstr("'insist'"), HasSubstr("k.cu:2"), HasSubstr("x == 1"),
                                   HasSubstr("k.cu:3"), HasSubstr("'cells'")));
}

TEST_F(CudaCommands, AHostThatDiesBeforeItWaitsLosesNoText) {
  sandbox.Write("k.cu", R"(
    __global__ void say(int n) { printf("launch %d\n", n); }
    struct Late { ~Late() { say<<<1, 1>>>(3); } } late;
    int descend(volatile char* above) { volatile char here[999]; return descend(here) + *above; }
    int main(int, char** words) {
      say<<<1, 1>>>(1);
      say<<<1, 1>>>(2);
      if (*words[1] == 't') throw 1;
      if (*words[1] == 'n') *(volatile int*)words[2] = 0;
      if (*words[1] == 'q') quick_exit(4);
      if (*words[1] == 's') descend(words[1]);
    })");
  for (const auto& [way, status] : {std::pair("throw", 128 + SIGABRT),
                                    {"null", 128 + SIGSEGV},
                                    {"stack", 128 + SIGSEGV},
                                    {"quick", 4}}) {
    const Subprocess::Result result =
        sandbox.Run(std::string("CLPRINTF2VK_CACHE=cache vk-run k.cu -- ") + way);
    EXPECT_EQ(result.output, "launch 1\nlaunch 2\n") << way;
    EXPECT_EQ(result.status, status) << way;
  }
  EXPECT_EQ(Output("CLPRINTF2VK_CACHE=cache vk-run k.cu -- return"),
            "launch 1\nlaunch 2\nlaunch 3\n");
}

TEST_F(CudaCommands, ADestructorsNewKernelNeitherCrashesNorHangs) {
  sandbox.Write("k.cu", R"(
    __global__ void early() { printf("early\n"); }
    __global__ void late() { printf("late\n"); }
    struct Late { ~Late() { late<<<1, 1>>>(); late<<<1, 1>>>(); } } last;
    int main() { early<<<1, 1>>>(); })");
  const Subprocess::Result result = sandbox.Run("vk-run k.cu");
  // Only a CPU device refuses it.
  EXPECT_EQ(result.output, result.status == 0 ? "early\nlate\nlate\n" : "early\n");
  EXPECT_EQ(result.status, result.errors.find("while the program exits") != std::string::npos);
}

TEST_F(CudaCommands, TheChildOfAForkGetsAnError) {
  sandbox.Write("k.cu", R"(
    #include <sys/wait.h>
    #include <unistd.h>
    __global__ void say() { printf("parent"); }
    int main() {
      say<<<1, 1>>>();
      if (fork() == 0) exit(cudaDeviceSynchronize());
      int status;
      wait(&status);
      return WEXITSTATUS(status) != cudaErrorInitializationError;
    })");
  const Subprocess::Result result = sandbox.Run("vk-run k.cu");
  EXPECT_EQ(result.output, "parent");
  EXPECT_EQ(result.status, 0) << result.errors;
}

TEST_F(CudaCommands, ConstructorsOfGlobalsMayUseTheKernelsOfAnyFile) {
  sandbox.Write("main.cpp", R"(
    #include <cstdio>
    int Twice(int value);
    const int early = Twice(21);
    int main() { std::printf("%d", early); })");
  sandbox.Write("k.cu", R"(
    __managed__ int shared = 5;
    __device__ int factor;
    __global__ void scale() { shared *= factor; }
    int Twice(int value) {
      const int two = 2;
      cudaMemcpyToSymbol(factor, &two, sizeof two);
      shared = value;
      scale<<<1, 1>>>();
      cudaDeviceSynchronize();
      return shared;
    }
    const int shown = printf("%d ", Twice(4));)");
  for (const std::string options : {"-O0", "-O2"}) {
    const Subprocess::Result result = sandbox.Run("vk-run main.cpp k.cu " + options);
    EXPECT_EQ(result.output, "8 42");
    EXPECT_EQ(result.status, 0) << result.errors;
  }
}

TEST_F(CudaCommands, WarnsOfALaunchOfWhatIsNoKernel) {
  sandbox.Write("k.cu", R"(
    int main() {
      return cudaLaunchKernel((void*)puts, 1, 1, nullptr, 0, 0) != cudaErrorInvalidDeviceFunction;
    })");
  const Subprocess::Result result = sandbox.Run("vk-run k.cu");
  EXPECT_THAT(result.errors, HasSubstr("the function is no kernel"));
  EXPECT_EQ(result.status, 0);
}

TEST_F(CudaCommands, LinkErrorsNameTheSources) {
  sandbox.Write("a.cu", "int two() { return 2; } int main() { return two(); }");
  sandbox.Write("b.cu", "int two() { return 3; }");
  const Subprocess::Result result = sandbox.Run("vk-run a.cu b.cu");
  EXPECT_THAT(result.errors, testing::AllOf(HasSubstr("b.cu:"), HasSubstr("multiple definition"),
                                            testing::Not(HasSubstr("/proc/")),
                                            testing::Not(HasSubstr("name all"))));
  EXPECT_EQ(result.status, 1);
}

TEST_F(CudaCommands, KernelsSeeChangedConstantsWithEitherClang) {
  sandbox.Write("k.cu", R"(
    __constant__ int table[3] = {1, 2, 3};
    __constant__ float scale;
    __global__ void show(int i) { printf("%d %d %g,", table[i], table[1], scale); }
    int main() {
      show<<<1, 1>>>(0);
      const int numbers[2] = {200, 300};
      const float half = 0.5f;
      cudaMemcpyToSymbol(table, numbers, sizeof numbers);
      cudaMemcpyToSymbol(scale, &half, sizeof half);
      show<<<1, 1>>>(0);
    })");
  constexpr const char* kExpected = "1 2 0,200 300 0.5,";
  EXPECT_EQ(Output("vk-run k.cu"), kExpected);
  if (sandbox.Run("command -v clang-22").status != 0) GTEST_SKIP() << "there is no clang-22";
  EXPECT_EQ(Output("CLPRINTF2VK_CLANG=clang-22 vk-run k.cu"), kExpected);
}

TEST_F(CudaCommands, ThreadsMeetAtDifferentBarriers) {
  sandbox.Write("k.cu", R"(
    __managed__ int seen[64];
    __shared__ int cells[64];
    __global__ void in_branches() {
      const int t = threadIdx.x;
      if (t < 32) {
        cells[t] = 1;
        __syncthreads();
        seen[t] = cells[t + 32];
      } else {
        cells[t] = 2;
        __syncthreads();
        seen[t] = cells[t - 32];
      }
    }
    __global__ void after_a_count() {
      const int t = threadIdx.x;
      int warp = 0;
      while (32 * warp + 32 <= t) ++warp;
      if (warp == 0) __syncthreads();
      if (warp == 1) cells[t] = 3;
      if (warp == 0) seen[t] = cells[t + 32];
      if (warp == 1) __syncthreads();
    }
    int main() {
      for (auto kernel : {in_branches, after_a_count}) {
        kernel<<<1, 64>>>();
        cudaDeviceSynchronize();
        printf("%d %d,", seen[0], seen[63]);
      }
    })");
  EXPECT_EQ(Output("vk-run k.cu"), "2 1,3 1,");
}

TEST_F(CudaCommands, AManagedVariableIsStillDeviceMemoryAfterAReset) {
  sandbox.Write("k.cu", R"(
    __managed__ int cell;
    __global__ void store(int* place) { *place = 5; }
    int main() {
      cudaDeviceReset();
      store<<<1, 1>>>(&cell);
      cudaDeviceSynchronize();
      printf("%d", cell);
    })");
  EXPECT_EQ(Output("vk-run k.cu"), "5");
}

TEST_F(CudaCommands, ReportsAMaskWhoseLanesNeverCome) {
  sandbox.Write("k.cu", R"(__global__ void k() {
      if (threadIdx.x < 16) __shfl_sync(~0u, 1, 0);
      __syncthreads();
    })");
  EXPECT_THAT(Errors(1, "vk-run k.cu --block 32"), AllOf(HasSubstr("k.cu:2"), HasSubstr("mask")));
}

// The values are those of nvcc's build.
TEST_F(CudaCommands, CastsSaturateAndShiftsEmpty) {
  sandbox.Write("k.cu", R"(__global__ void k(float large, float negative, int count) {
      printf("%d %u %d %d", (int)large, (unsigned)negative, 1 << count, -8 >> count);
    })");
  EXPECT_EQ(Output("vk-run k.cu --arg 1e20 --arg -5 --arg 33"), "2147483647 0 0 -1");
}

TEST_F(CudaCommands, SaysWhyAnotherCompilersArrayHasOneElement) {
  sandbox.Write("k.cl", "kernel void k(int i) { local volatile float part[1]; part[i] = 1; }");
  EXPECT_THAT(Errors(1, "vk-run k.cl --arg 2"), HasSubstr("shrank it to one element"));
}

TEST_F(CudaCommands, NamesWhatIsLeftOut) {
  const std::pair<const char*, const char*> cases[] = {
      {"#include <cublas_v2.h>", "cuBLAS is not supported"},
      {"#include <thrust/sort.h>", "Thrust is not supported"},
      {"#include <cooperative_groups.h>", "cooperative groups are not supported"},
      {"__global__ void k(cudaTextureObject_t t) { tex2D<float>(t, 0, 0); }", "textures"},
      {"__global__ void j() {}\n__global__ void k() { j<<<1, 1>>>(); }", "dynamic parallelism"},
      {R"(__global__ void k() { int x; asm("mov.u32 %0, %%laneid;" : "=r"(x)); })", "inline PTX"},
      {"__global__ void k() { delete new int; }", "new and delete"},
  };
  for (const auto& [source, message] : cases) {
    sandbox.Write("k.cu", source);
    EXPECT_THAT(Errors(1, "clprintf2vk k.cu -o out"),
                AllOf(HasSubstr(message), Not(HasSubstr("errors generated"))));
  }
}

TEST_F(CudaCommands, SeesAChangeToAHeaderThatOnlyTheDeviceReads) {
  sandbox.Write("k.cu", R"(
    #ifdef __CUDA_ARCH__
    #include "value.h"
    #else
    #define VALUE 0
    #endif
    __global__ void k() { printf("%d ", VALUE); }
    int main() { k<<<1, 1>>>(); })");
  EXPECT_EQ(
      Output("export CLPRINTF2VK_CACHE=$PWD/cache\n"
             "for value in 1 2; do\n"
             "  echo \"#define VALUE $value\" > value.h; sleep 0.05; vk-run k.cu; vk-run k.cu\n"
             "done; ls cache | grep -q ."),
      "1 1 2 2 ");
}

TEST_F(CudaCommands, KeepsPointersToSharedArraysInAnArray) {
  sandbox.Write("k.cu", R"(__global__ void k(int which) {
      __shared__ int a[2], b[2];
      int* halves[] = {a, b + 1};
      *halves[which] = 5;
      *halves[1 - which] = 6;
      printf("%d %d", a[0], b[1]);
    })");
  EXPECT_EQ(Output("vk-run k.cu --arg 1"), "6 5");
}

TEST_F(CudaCommands, AWarpKeepsStepInVolatileGlobalMemory) {
  sandbox.Write("k.cu", R"(__global__ void k(volatile int* cells) {
      const int t = threadIdx.x;
      for (int step = 32; step > 0; step /= 2) cells[t] += cells[t + step];
      if (t == 0) printf("%d", cells[0]);
    })");
  EXPECT_EQ(Output("vk-run k.cu --block 32 --arg 'i32[64]=iota'"), std::to_string(63 * 64 / 2));
}

TEST_F(CudaCommands, CopiesAndFillsBoxes) {
  sandbox.Write("k.cu", R"(int main() {
      char in[] = "abcdefgh", out[] = "............";
      cudaPitchedPtr box;
      cudaMalloc3D(&box, make_cudaExtent(2, 2, 3));
      cudaMemset3D(box, '-', make_cudaExtent(2, 2, 3));
      cudaMemcpy3DParms copy = {0};
      copy.srcPtr = make_cudaPitchedPtr(in, 2, 2, 2);
      copy.dstPtr = box;
      copy.dstPos = make_cudaPos(0, 1, 1);
      copy.extent = make_cudaExtent(2, 1, 2);
      copy.kind = cudaMemcpyHostToDevice;
      cudaMemcpy3D(&copy);
      cudaMemcpy2D(out, 2, box.ptr, box.pitch, 2, 6, cudaMemcpyDeviceToHost);
      puts(out);
    })");
  EXPECT_EQ(Output("vk-run k.cu"), "------ab--ef\n");
}

TEST_F(CudaCommands, TakesSpacedChevronsOneBasedPointersAndLateLaunches) {
  sandbox.Write("k.cu", R"(
    __global__ void show(int* p) { printf("%d << < ", p ? ++p[1] : 0); }
    struct Late {
      ~Late() { show<<<1, 1>>>(nullptr); cudaDeviceSynchronize(); }
    } late;
    int main() {
      int* cell;  // It's "<< <
      cudaMalloc(&cell, 4);
      cudaMemset(cell, 0, 4);
      show << <1, 1 >> > (cell - 1);
    })");
  EXPECT_EQ(Output("vk-run k.cu"), "1 << < 0 << < ");
}

TEST_F(CudaCommands, TheHostCannotFollowADevicePointer) {
  sandbox.Write("k.cu", "int main() { int* cell; cudaMalloc(&cell, 4); return *cell; }");
  EXPECT_THAT(Errors(139, "vk-run k.cu"), HasSubstr("Segmentation fault"));
}

TEST_F(CudaCommands, RefusesLambdasThatTheTwoSidesNumberDifferently) {
  sandbox.Write("k.cu", R"(
    template <typename F> __global__ void run(F f) { f(); }
    int main(int count, char**) {
    #ifndef __CUDA_ARCH__
      [] {}();
    #endif
      run<<<1, 1>>>([] __device__ { printf("first"); });
      if (count > 5) run<<<1, 1>>>([] __device__ { printf("second"); });
    })");
  EXPECT_THAT(Errors(1, "vk-run k.cu"), HasSubstr("number their lambdas differently"));
}

TEST_F(CudaCommands, HipsVectorsHaveArithmetic) {
  sandbox.Write("k.hip", R"(__global__ void k(float x) {
      float3 a = 2 * make_float3(x, 2, 3) - make_float3(1, 1, 1);
      a /= 2;
      printf("%g %g %g", a.x, a.y, a.z);
    })");
  EXPECT_EQ(Output("vk-run k.hip --arg 5"), "4.5 1.5 2.5");
}

TEST_F(CudaCommands, TakesAVersionOfCpp) {
  sandbox.Write("k.cu", R"(__global__ void k() { printf("%ld ", __cplusplus); })");
  EXPECT_EQ(Output("vk-run k.cu --entry k -std=c++11; vk-run k.cu --entry k -std=c++20"),
            "201103 202002 ");
}

TEST_F(CudaCommands, PrefersItsOwnHeaders) {
  sandbox.Write("k.cu", "#include <cuda_runtime.h>\n#include <cuda.h>\n__global__ void k() {}");
  EXPECT_EQ(Output("mkdir toolkit; echo '#error' | tee toolkit/cuda.h > toolkit/cuda_runtime.h\n"
                   "CPATH=toolkit clprintf2vk -I toolkit k.cu -o k.spv"),
            "");
}

}  // namespace
}  // namespace clprintf2vk
