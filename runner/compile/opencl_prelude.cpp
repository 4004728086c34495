#include "runner/compile/opencl_prelude.h"

#include <fmt/format.h>

#include <span>
#include <string_view>

namespace clprintf2vk {
namespace {

constexpr std::string_view kRefusedFeatures[] = {"__opencl_c_pipes", "__opencl_c_device_enqueue",
                                                 "cl_khr_gl_msaa_sharing", "cl_khr_mipmap_image",
                                                 "cl_khr_mipmap_image_writes"};

constexpr std::string_view kAbsentExtensions[] = {
    "__cl_clang_function_pointers",
    "__cl_clang_variadic_functions",
    "__opencl_c_ext_image_raw10_raw12",
    "__opencl_c_ext_image_unorm_int_2_101010",
    "__opencl_c_ext_image_unsigned_10x6_12x4_14x2",
    "__opencl_c_kernel_clock_scope_device",
    "__opencl_c_kernel_clock_scope_sub_group",
    "__opencl_c_kernel_clock_scope_work_group",
    "cl_amd_media_ops",
    "cl_amd_media_ops2",
    "cl_arm_integer_dot_product_accumulate_int16",
    "cl_arm_integer_dot_product_accumulate_int8",
    "cl_arm_integer_dot_product_accumulate_saturate_int8",
    "cl_arm_integer_dot_product_int8",
    "cl_intel_bfloat16_conversions",
    "cl_intel_device_side_avc_motion_estimation",
    "cl_intel_subgroup_buffer_prefetch",
    "cl_intel_subgroup_local_block_io",
    "cl_intel_subgroups_char",
    "cl_intel_subgroups_long",
    "cl_khr_kernel_clock",
};

/// Clang's header defines these even where subgroups are turned off.
constexpr std::string_view kSubgroupExtensions[] = {
    "cl_khr_subgroup_ballot",           "cl_khr_subgroup_clustered_reduce",
    "cl_khr_subgroup_extended_types",   "cl_khr_subgroup_non_uniform_arithmetic",
    "cl_khr_subgroup_non_uniform_vote", "cl_khr_subgroup_rotate",
    "cl_khr_subgroup_shuffle",          "cl_khr_subgroup_shuffle_relative",
};

std::string Undefine(std::span<const std::string_view> macros) {
  std::string text;
  for (const std::string_view macro : macros) text += fmt::format("#undef {}\n", macro);
  return text;
}

/// llvm-spirv 15 leaves the packed forms as calls, so they are spelled with vectors.
std::string PackedDotProducts() {
  std::string text = "#ifdef cl_khr_integer_dot_product\n";
  for (const std::string_view signs : {"uu", "us", "su", "ss"}) {
    const auto vector = [](char sign) { return sign == 'u' ? "uchar4" : "char4"; };
    text += fmt::format(
        "#define dot_4x8packed_{0}_{1}(a, b) dot(as_{2}((uint)(a)), as_{3}((uint)(b)))\n"
        "#define dot_acc_sat_4x8packed_{0}_{1}(a, b, c) "
        "dot_acc_sat(as_{2}((uint)(a)), as_{3}((uint)(b)), ({1})(c))\n",
        signs, signs == "uu" ? "uint" : "int", vector(signs[0]), vector(signs[1]));
  }
  return text + "#endif\n";
}

std::string Declare(std::string_view result, std::string_view name, std::string_view parameters) {
  return fmt::format(
      "{} __attribute__((__overloadable__, __convergent__)) intel_sub_group_{}({});\n", result,
      name, parameters);
}

std::string Shuffles(std::string_view element, std::span<const std::string_view> lengths) {
  std::string text;
  for (const std::string_view length : lengths) {
    const std::string type = fmt::format("{}{}", element, length);
    for (const char* name : {"shuffle", "shuffle_xor"})
      text += Declare(type, name, type + ", uint");
    for (const char* name : {"shuffle_down", "shuffle_up"})
      text += Declare(type, name, fmt::format("{0}, {0}, uint", type));
  }
  return text;
}

std::string BlockAccesses(std::string_view element, std::string_view suffix) {
  std::string text;
  for (const char* length : {"", "2", "4", "8"}) {
    const std::string type = fmt::format("{}{}", element, length);
    const std::string read = fmt::format("block_read{}{}", suffix, length);
    const std::string write = fmt::format("block_write{}{}", suffix, length);
    text += Declare(type, read, fmt::format("const __global {}*", element));
    text += Declare("void", write, fmt::format("__global {}*, {}", element, type));
    text += Declare(type, read, "__read_only image2d_t, int2");
    text += Declare("void", write, "__write_only image2d_t, int2, " + type);
  }
  return text;
}

/// Only Clang's whole header has these, and it takes longer to read than most sources.
std::string IntelSubgroups() {
  constexpr std::string_view kLengths[] = {"", "2", "3", "4", "8", "16"};
  const std::span scalar = std::span(kLengths).first(1);
  std::string text = "#ifdef cl_intel_subgroups\n";
  for (const char* element : {"float", "int", "uint", "short", "ushort"})
    text += Shuffles(element, kLengths);
  text += Shuffles("long", scalar) + Shuffles("ulong", scalar);
  text += "#ifdef cl_khr_fp64\n" + Shuffles("double", scalar) + "#endif\n";
  text += "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n" + Shuffles("half", scalar) +
          "#pragma OPENCL EXTENSION cl_khr_fp16 : disable\n";
  text += BlockAccesses("uint", "") + BlockAccesses("uint", "_ui") + BlockAccesses("ushort", "_us");
  text += "#ifdef cl_khr_subgroup_extended_types\n";
  for (const char* name : {"broadcast", "reduce_add", "reduce_min", "reduce_max",
                           "scan_inclusive_add", "scan_inclusive_min", "scan_inclusive_max",
                           "scan_exclusive_add", "scan_exclusive_min", "scan_exclusive_max"}) {
    text += fmt::format("#define intel_sub_group_{0} sub_group_{0}\n", name);
  }
  return text + "#else\n#undef cl_intel_subgroups_short\n#endif\n#endif\n";
}

}  // namespace

std::string OpenClPrelude(bool keeps_refused_features) {
  return "#pragma clang system_header\n" + Undefine(kAbsentExtensions) +
         (keeps_refused_features ? "" : Undefine(kRefusedFeatures)) +
         "#ifndef cl_intel_subgroups\n" + Undefine(kSubgroupExtensions) + "#endif\n" +
         PackedDotProducts() + IntelSubgroups();
}

}  // namespace clprintf2vk
