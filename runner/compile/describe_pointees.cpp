#include "runner/compile/describe_pointees.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <map>
#include <set>
#include <string_view>
#include <utility>

#include "runner/compile/cuda_kernel_types.h"
#include "runner/compile/llvm_types.h"
#include "runner/compile/text_in_memory.h"
#include "runner/platform/subprocess.h"

namespace clprintf2vk {
namespace {

/// Clang numbers structs of one name as it meets them, so those of this run are kept apart.
constexpr std::string_view kStructPrefix = "pointed_";

constexpr std::string_view kProbesStart = R"(
#ifdef __OPENCL_VERSION__
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#define __CLPRINTF2VK_USE
#else
#define __CLPRINTF2VK_USE __device__
{}
#endif
)";

/// The LLVM type of a number or vector, as Clang spells it. Empty for any other type.
std::string PlainType(std::string_view type) {
  constexpr std::pair<std::string_view, std::string_view> kNumbers[] = {
      {"void", "i8"},          {"char", "i8"},
      {"uchar", "i8"},         {"short", "i16"},
      {"ushort", "i16"},       {"int", "i32"},
      {"uint", "i32"},         {"long", "i64"},
      {"ulong", "i64"},        {"half", "half"},
      {"float", "float"},      {"double", "double"},
      {"unsigned char", "i8"}, {"unsigned short", "i16"},
      {"unsigned int", "i32"}, {"unsigned long", "i64"}};
  constexpr std::string_view kVector = " __attribute__((ext_vector_type(";
  const size_t vector = type.find(kVector);
  for (const auto& [name, llvm_name] : kNumbers) {
    if (type == name) return std::string(llvm_name);
    if (type.substr(0, vector) != name || !type.ends_with(")))")) continue;
    type.remove_prefix(vector + kVector.size());
    return fmt::format("<{} x {}>", type.substr(0, type.find(')')), llvm_name);
  }
  return "";
}

/// Clang calls atomic_int "_Atomic(int)", which OpenCL C cannot say.
std::string WithoutAtomic(std::string type) {
  constexpr std::string_view kAtomic = "_Atomic(";
  if (type.starts_with(kAtomic)) type.erase(type.find(')'), 1).erase(0, kAtomic.size());
  return type;
}

std::string ProbeName(size_t number) { return fmt::format("__clprintf2vk_probe_{}_", number); }

/// Source that makes Clang lay out `type` in a struct called `name`. Errors in it bear that name.
std::string Probe(std::string_view type, const std::string& name) {
  std::string text = fmt::format("#line 1 \"{}\"\n", name);
  // The source may have made a macro of one of the words since.
  const auto is_in_word = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
  for (std::string_view rest = type; !rest.empty();) {
    const size_t length = std::ranges::find_if_not(rest, is_in_word) - rest.begin();
    if (std::isalpha(static_cast<unsigned char>(rest[0])) != 0)
      text += fmt::format("#undef {}\n", rest.substr(0, length));
    rest.remove_prefix(std::max<size_t>(length, 1));
  }
  return text + fmt::format(
                    "struct {0} {{ __typeof__({1}) {0}member[1]; }};\n"
                    "__CLPRINTF2VK_USE void {0}use(struct {0}* {0}p) {{ {0}p->{0}member + 1; }}\n",
                    name, type);
}

/// What kDumpLayouts prints for the source and `probes`, less those that do not compile.
std::string DumpLayouts(std::map<std::string, std::string> probes,
                        const std::vector<std::string>& clang_command) {
  while (!probes.empty()) {
    std::string text = fmt::format(kProbesStart, kParameterTrait);
    for (const auto& [type, name] : probes) text += Probe(type, name);
    const TextInMemory file(text);
    std::vector<std::string> command = clang_command;
    command.insert(command.end() - 1, "-include");
    command.insert(command.end(), kDumpLayouts.begin(), kDumpLayouts.end());
    command.insert(command.end(), {"-w", "-O0", "-g0", "-S", "-emit-llvm", "-ferror-limit=0", "-o",
                                   "/dev/null", file.path()});
    Subprocess::Result result = Subprocess(std::move(command)).Wait();
    if (result.succeeded()) return std::move(result.output);
    const auto is_blamed = [&](const auto& probe) {
      return result.errors.find(probe.second + ":") != std::string::npos;
    };
    if (std::erase_if(probes, is_blamed) == 0) break;
  }
  return "";
}

}  // namespace

void DescribePointees(std::vector<uint32_t>& module, const std::vector<KernelTypes>& kernels,
                      const std::vector<std::string>& clang_command) {
  std::map<std::string, std::string> pointees;  // By the name that ParameterHints looks for.
  std::map<std::string, std::string> probes;    // Their names, by type.
  for (const auto& [kernel, types] : kernels) {
    for (size_t i = 0; i < types.size(); ++i) {
      if (!types[i].ends_with('*')) continue;
      const std::string type = WithoutAtomic(types[i].substr(0, types[i].size() - 1));
      pointees[fmt::format("pointee.{}.{}", kernel, i)] = type;
      if (PlainType(type).empty()) probes.emplace(type, ProbeName(probes.size()));
    }
  }
  const std::string layouts = DumpLayouts(probes, clang_command);
  LlvmTypes llvm_types(module, layouts, kStructPrefix);
  for (const auto& [name, type] : pointees) {
    const auto probe = probes.find(type);
    llvm_types.AddHolder(name, probe == probes.end()
                                   ? PlainType(type)
                                   : llvm_types.FirstElementOf("struct." + probe->second));
  }
  llvm_types.Finish();
  DescribeLayouts(module, layouts, /*wants_names=*/true, kStructPrefix);
}

}  // namespace clprintf2vk
