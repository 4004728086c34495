#include <array>

#include "tests/opencl/driver.h"
#include "tests/support/kernels.h"

namespace clprintf2vk::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class ProgramTest : public DriverTest {
 protected:
  cl_int Build(cl_program program, const char* options = "") {
    return clBuildProgram(program, 1, &device, options, nullptr, nullptr);
  }

  cl_program Compiled(const std::string& source, std::vector<cl_program> headers = {},
                      std::vector<const char*> names = {}) {
    cl_program program = FromSource(source);
    EXPECT_OK(clCompileProgram(program, 0, nullptr, "", headers.size(),
                               headers.empty() ? nullptr : headers.data(),
                               names.empty() ? nullptr : names.data(), nullptr, nullptr))
        << LogOf(program);
    return program;
  }

  cl_program Linked(std::vector<cl_program> inputs, const char* options = "",
                    cl_int wanted = CL_SUCCESS) {
    return Kept(Expecting(wanted, clLinkProgram, context, 0, nullptr, options, inputs.size(),
                          inputs.data(), nullptr, nullptr),
                clReleaseProgram);
  }

  static std::vector<unsigned char> BinaryOf(cl_program program) {
    std::vector<unsigned char> binary(
        Ask<size_t>(clGetProgramInfo, program, CL_PROGRAM_BINARY_SIZES));
    std::array places{binary.data()};
    EXPECT_OK(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof(places), &places, nullptr));
    return binary;
  }

  cl_program FromBinary(const std::vector<unsigned char>& binary, cl_int wanted = CL_SUCCESS) {
    const size_t size = binary.size();
    const unsigned char* bytes = binary.data();
    cl_int status = 1;
    cl_program program =
        Expecting(wanted, clCreateProgramWithBinary, context, 1, &device, &size, &bytes, &status);
    EXPECT_EQ(status, wanted);
    return Kept(program, clReleaseProgram);
  }
};

TEST_F(ProgramTest, LogNamesTheLineAndTheOption) {
  cl_program program = FromSource("kernel void k() {\n  nothing = 1;\n}");
  EXPECT_EQ(Build(program), CL_BUILD_PROGRAM_FAILURE);
  EXPECT_EQ(Ask<cl_build_status>(clGetProgramBuildInfo, program, device, CL_PROGRAM_BUILD_STATUS),
            CL_BUILD_ERROR);
  EXPECT_THAT(LogOf(program), HasSubstr("<source>:2:3"));
  Expecting(CL_INVALID_PROGRAM_EXECUTABLE, clCreateKernel, program, "k");
  EXPECT_EQ(Build(program, "-cl-no-such"), CL_INVALID_BUILD_OPTIONS);
  EXPECT_THAT(LogOf(program), HasSubstr("-cl-no-such"));
  EXPECT_OK(Build(program, "-D nothing=\"int unused\""));
  KernelOf(program);
  EXPECT_EQ(Build(program), CL_INVALID_OPERATION);
}

TEST_F(ProgramTest, TakesOptionsAsProgramsWriteThem) {
  const TempFolder folder;
  folder.Write("a b/one.h", "#define ONE 1\n");
  const std::string options =
      "\t-I \"" + folder.Path("a b") +
      "\"  -DSUM=\"20 + 300\" -D TEXT=\\\"abcd\\\" -DWORD=\"ab\"\n-w -cl-mad-enable ";
  cl_program program = Built(
      "\xEF\xBB\xBF#include \"one.h\"\r\n"
      "kernel void k(global int* a) { *a = ONE + SUM + 1000 * (sizeof(TEXT) + sizeof(WORD)); }",
      options.c_str());
  EXPECT_EQ(ResultOf(KernelOf(program)), 8321);
}

TEST_F(ProgramTest, LinksHeadersLibrariesAndBinaries) {
  const std::vector headers{FromSource("#include \"more.h\"\nint Twice(int);"),
                            FromSource("#define N 21")};
  cl_program main =
      Compiled("#include <../lib/twice.h>\nkernel void k(global int* a) { *a = Twice(N); }",
               headers, {"../lib/twice.h", "../lib/more.h"});
  cl_program twice = Compiled("int Twice(int x) { return 2 * x; }");
  cl_program library = FromBinary(BinaryOf(Linked({twice}, "-create-library")));
  EXPECT_EQ(Ask<cl_uint>(clGetProgramBuildInfo, library, device, CL_PROGRAM_BINARY_TYPE),
            CL_PROGRAM_BINARY_TYPE_LIBRARY);
  EXPECT_EQ(ResultOf(KernelOf(Linked({main, library}))), 42);
  EXPECT_THAT(LogOf(Linked({main}, "", CL_LINK_PROGRAM_FAILURE)), HasSubstr("'Twice'"));
  EXPECT_THAT(LogOf(Linked({main, twice, library}, "", CL_LINK_PROGRAM_FAILURE)),
              HasSubstr("defined twice"));
}

TEST_F(ProgramTest, BinaryComesBackUnlessDamagedOrNewer) {
  const std::vector binary = BinaryOf(Built("kernel void k(global int* a) { *a = 7; }"));
  cl_program program = FromBinary(binary);
  EXPECT_OK(Build(program));
  EXPECT_EQ(ResultOf(KernelOf(program)), 7);

  constexpr size_t kVersionOffset = 12;
  testing::internal::CaptureStderr();
  for (const size_t offset : {size_t{0}, kVersionOffset, binary.size() / 2}) {
    std::vector changed = binary;
    ++changed[offset];
    FromBinary(changed, CL_INVALID_BINARY);
  }
  FromBinary({binary.begin(), binary.end() - 4}, CL_INVALID_BINARY);
  EXPECT_THAT(testing::internal::GetCapturedStderr(), HasSubstr("it has version 2"));
}

TEST_F(ProgramTest, SpecializesSpirvAtEachBuild) {
  const Module il = AssemblyModule(R"(
      OpCapability Addresses
      OpCapability Kernel
      OpMemoryModel Physical64 OpenCL
      OpEntryPoint Kernel %k "k"
      OpDecorate %number SpecId 7
      OpDecorate %is_on SpecId 8
      %void = OpTypeVoid
      %bool = OpTypeBool
      %int = OpTypeInt 32 0
      %pointer = OpTypePointer CrossWorkgroup %int
      %type = OpTypeFunction %void %pointer
      %one = OpConstant %int 1
      %number = OpSpecConstant %int 5
      %is_on = OpSpecConstantFalse %bool
      %k = OpFunction %void None %type
      %out = OpFunctionParameter %pointer
      %entry = OpLabel
      %value = OpSelect %int %is_on %number %one
      OpStore %out %value
      OpReturn
      OpFunctionEnd)");
  cl_program program =
      Kept(Expecting(CL_SUCCESS, clCreateProgramWithIL, context, il.data(), il.size() * 4),
           clReleaseProgram);
  const auto result = [&] {
    EXPECT_OK(Build(program));
    return ResultOf(KernelOf(FromBinary(BinaryOf(program))));
  };
  const cl_uchar on = 1;
  const int number = 99;
  EXPECT_EQ(result(), 1);
  EXPECT_OK(clSetProgramSpecializationConstant(program, 8, 1, &on));
  EXPECT_EQ(result(), 5);
  EXPECT_OK(clSetProgramSpecializationConstant(program, 7, 4, &number));
  EXPECT_EQ(result(), 99);
  EXPECT_EQ(clSetProgramSpecializationConstant(program, 9, 4, &number), CL_INVALID_SPEC_ID);
  EXPECT_EQ(clSetProgramSpecializationConstant(program, 7, 1, &on), CL_INVALID_VALUE);
  Expecting(CL_INVALID_VALUE, clCreateProgramWithIL, context, il.data(), 24);
}

TEST_F(ProgramTest, KernelsShareVariables) {
  cl_program program = Built(R"(
      global int counter = 10;
      global int* constant place = &counter;
      __attribute__((noinline)) void Add(int n) { *place += n; }
      kernel void add(global int* a) { Add(5); }
      kernel void get(global int* a) { *a = counter; })",
                             "-cl-std=CL3.0 -cl-opt-disable");
  ResultOf(KernelOf(program, "add"));
  ResultOf(KernelOf(program, "add"));
  EXPECT_EQ(ResultOf(KernelOf(program, "get")), 20);
}

TEST_F(ProgramTest, KernelThatCannotRunCostsOnlyItsOwnLaunch) {
  cl_program program = Built(R"(
      int Walk(int n) { return n < 2 ? n : Walk(n - 1) + Walk(n - 2); }
      kernel void deep(global int* a) { *a = Walk(*a); }
      kernel void k(global int* a) { *a = 3; })");
  EXPECT_EQ(AskText(clGetProgramInfo, program, CL_PROGRAM_KERNEL_NAMES), "deep;k");
  EXPECT_EQ(ResultOf(KernelOf(program)), 3);
  cl_kernel deep = KernelOf(program, "deep");
  SetArguments(deep, NewBuffer({5}));
  testing::internal::CaptureStderr();
  EXPECT_EQ(Launch(deep, 1), CL_OUT_OF_RESOURCES);
  EXPECT_THAT(testing::internal::GetCapturedStderr(), HasSubstr("recurs"));
}

using KernelTest = DriverTest;

TEST_F(KernelTest, DescribesItsParameters) {
  cl_kernel kernel = KernelOf(Built(R"(
      typedef uint Count;
      __attribute__((reqd_work_group_size(2, 1, 1)))
      kernel void k(global const float* restrict in, constant int* table, local volatile uchar* scratch,
                    Count n, write_only image2d_t out) {
        local int tile[64];
        tile[n] = *table;
        barrier(CLK_LOCAL_MEM_FENCE);
        write_imagef(out, (int2)(tile[*scratch]), *in);
      })",
                                    "-cl-kernel-arg-info"));
  std::vector<std::string> declarations;
  std::vector<cl_uint> spaces;
  std::vector<cl_ulong> qualifiers;
  for (cl_uint i = 0; i < Ask<cl_uint>(clGetKernelInfo, kernel, CL_KERNEL_NUM_ARGS); ++i) {
    declarations.push_back(AskText(clGetKernelArgInfo, kernel, i, CL_KERNEL_ARG_TYPE_NAME) + " " +
                           AskText(clGetKernelArgInfo, kernel, i, CL_KERNEL_ARG_NAME));
    spaces.push_back(Ask<cl_uint>(clGetKernelArgInfo, kernel, i, CL_KERNEL_ARG_ADDRESS_QUALIFIER));
    qualifiers.push_back(
        Ask<cl_ulong>(clGetKernelArgInfo, kernel, i, CL_KERNEL_ARG_TYPE_QUALIFIER));
  }
  EXPECT_THAT(declarations,
              ElementsAre("float* in", "int* table", "uchar* scratch", "Count n", "image2d_t out"));
  EXPECT_THAT(spaces, ElementsAre(CL_KERNEL_ARG_ADDRESS_GLOBAL, CL_KERNEL_ARG_ADDRESS_CONSTANT,
                                  CL_KERNEL_ARG_ADDRESS_LOCAL, CL_KERNEL_ARG_ADDRESS_PRIVATE,
                                  CL_KERNEL_ARG_ADDRESS_GLOBAL));
  EXPECT_THAT(qualifiers, ElementsAre(CL_KERNEL_ARG_TYPE_CONST | CL_KERNEL_ARG_TYPE_RESTRICT,
                                      CL_KERNEL_ARG_TYPE_CONST, CL_KERNEL_ARG_TYPE_VOLATILE, 0, 0));
  EXPECT_EQ(AskText(clGetKernelInfo, kernel, CL_KERNEL_ATTRIBUTES), "reqd_work_group_size(2,1,1)");
  EXPECT_OK(clSetKernelArg(kernel, 2, 1000, nullptr));
  EXPECT_GE(Ask<cl_ulong>(clGetKernelWorkGroupInfo, kernel, device, CL_KERNEL_LOCAL_MEM_SIZE),
            1256);
}

TEST_F(KernelTest, RefusesWrongArgumentsAndRanges) {
  cl_kernel kernel =
      KernelOf(Built("kernel void k(global int* a, local int* l, short s) { *l = s; *a = *l; }"));
  const cl_long not_a_handle = 8;
  EXPECT_EQ(clSetKernelArg(kernel, 3, 8, &not_a_handle), CL_INVALID_ARG_INDEX);
  EXPECT_EQ(clSetKernelArg(kernel, 0, 8, &not_a_handle), CL_INVALID_MEM_OBJECT);
  EXPECT_EQ(clSetKernelArg(kernel, 1, 8, &not_a_handle), CL_INVALID_ARG_VALUE);
  EXPECT_EQ(clSetKernelArg(kernel, 2, 8, &not_a_handle), CL_INVALID_ARG_SIZE);
  EXPECT_EQ(Launch(kernel, 1), CL_INVALID_KERNEL_ARGS);
  cl_mem buffer = Expecting(CL_SUCCESS, clCreateBuffer, context, 0, 4, nullptr);
  SetArguments(kernel, buffer);
  EXPECT_OK(clSetKernelArg(kernel, 1, 1 << 30, nullptr));
  EXPECT_OK(clSetKernelArg(kernel, 2, 2, &not_a_handle));
  EXPECT_EQ(Launch(kernel, 1), CL_OUT_OF_RESOURCES);
  EXPECT_OK(clSetKernelArg(kernel, 1, 4, nullptr));
  EXPECT_EQ(Launch(kernel, 3, 2), CL_INVALID_WORK_GROUP_SIZE);
  EXPECT_EQ(Launch(kernel, 1 << 20, 1 << 20), CL_INVALID_WORK_ITEM_SIZE);
  EXPECT_OK(Launch(kernel, 0));
  EXPECT_OK(Launch(Kept(Expecting(CL_SUCCESS, clCloneKernel, kernel), clReleaseKernel), 1));
  EXPECT_THAT(Contents(buffer), ElementsAre(8));
  EXPECT_OK(clReleaseMemObject(buffer));
  EXPECT_EQ(Launch(kernel, 1), CL_INVALID_KERNEL_ARGS);
}

TEST_F(KernelTest, RunsPartialGroupsFromAnOffset) {
  cl_kernel kernel = KernelOf(Built(R"(kernel void k(global int* a) {
      a[get_global_linear_id()] = 100 * get_global_id(0) + 10 * get_local_size(0) + get_work_dim(); })",
                                    "-cl-std=CL3.0"));
  cl_mem buffer = NewBuffer({0, 0, 0});
  SetArguments(kernel, buffer);
  const std::array<size_t, 2> offset{5, 0};
  const std::array<size_t, 2> global{3, 1};
  const std::array<size_t, 2> local{2, 1};
  EXPECT_OK(clEnqueueNDRangeKernel(queue, kernel, 2, offset.data(), global.data(), local.data(), 0,
                                   nullptr, nullptr));
  EXPECT_THAT(Contents(buffer), ElementsAre(522, 622, 712));
}

TEST_F(KernelTest, CompilerHasWhatTheDeviceAdvertises) {
  size_t bytes = 0;
  std::string source;
  for (const cl_uint list : {CL_DEVICE_OPENCL_C_FEATURES, CL_DEVICE_EXTENSIONS_WITH_VERSION}) {
    EXPECT_OK(clGetDeviceInfo(device, list, 0, nullptr, &bytes));
    std::vector<cl_name_version> items(bytes / sizeof(cl_name_version));
    EXPECT_OK(clGetDeviceInfo(device, list, bytes, items.data(), nullptr));
    const std::string of_the_api = AskText(clGetPlatformInfo, platform, CL_PLATFORM_EXTENSIONS);
    for (const cl_name_version& item : items) {
      const std::string name = item.name;
      if (of_the_api.find(name) == std::string::npos && !name.starts_with("cl_khr_spirv") &&
          name != "cl_intel_required_subgroup_size")
        source.append("#ifndef ")
            .append(name)
            .append("\n#error ")
            .append(name)
            .append("\n#endif\n");
    }
  }
  EXPECT_THAT(source, HasSubstr("cl_khr_fp16"));
  Built(source, "-cl-std=CL3.0");
}

}  // namespace
}  // namespace clprintf2vk::test
