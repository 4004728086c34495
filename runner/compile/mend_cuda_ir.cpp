#include "runner/compile/mend_cuda_ir.h"

#include <fmt/format.h>

#include <algorithm>

#include "runner/compile/replace_all.h"
#include "runner/compile/take_line.h"

namespace clprintf2vk {
namespace {

constexpr size_t kNowhere = std::string_view::npos;

struct Renaming {
  std::string_view from;
  std::string_view to;
};
constexpr Renaming kRenamings[] = {
    // Its result is CUDA's, and not OpenCL's.
    {"@printf(", "@__clprintf2vk_printf("},
    // nvcc always fuses these, and llvm-spirv leaves it to the device.
    {"@llvm.fmuladd.f32(", "@_Z22__spirv_ocl_fma_Rfloatfff("},
    {"@llvm.fmuladd.f64(", "@_Z23__spirv_ocl_fma_Rdoubleddd("},
    // llvm-spirv would drop it.
    {"@llvm.trap(", "@__clprintf2vk_trap("},
    // SPIR-V has no empty arrays. `extern __shared__` stays an import, which the launch sizes.
    {"[0 x ", "[1 x "},
};

void Rename(std::string& line) {
  for (const auto& [from, to] : kRenamings) ReplaceAll(line, from, to);
}

/// `%x = call i32 asm "mov.u32 $0, %laneid;", "=r"() #4, !dbg !7, !srcloc !8` becomes a call that
/// the translator refuses, so that the other kernels still run.
std::string WithoutAssembly(std::string_view line, size_t assembly) {
  if (line.substr(line.find('"', assembly)).starts_with("\"\"") && !line.starts_with("  %"))
    return "";
  const size_t place = line.rfind(", !dbg ");
  std::string mended =
      fmt::format("  call spir_func void @__clprintf2vk_assembly(){}",
                  place == kNowhere ? "" : line.substr(place, line.find(',', place + 1) - place));
  if (!line.starts_with("  %")) return mended;
  constexpr std::string_view kCall = " = call ";
  const size_t call = line.find(kCall);
  const size_t type = call + kCall.size();
  return fmt::format("{0}\n{1} = select i1 true, {2} undef, {2} undef", mended,
                     line.substr(0, call), line.substr(type, assembly - type));
}

/// The type that starts `text`, such as `[4 x float]` or `i8 addrspace(4)*`.
std::string_view LeadingType(std::string_view text) {
  int depth = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    const std::string_view rest = text.substr(i);
    if (depth == 0 && rest[0] == ' ' && !rest.starts_with(" addrspace(") && !rest.starts_with(" ("))
      return text.substr(0, i);
    if (rest[0] == '"') i = std::min(text.find('"', i + 1), text.size());
    if (std::string_view("[{<(").find(rest[0]) != kNowhere) ++depth;
    if (std::string_view("]}>)").find(rest[0]) != kNowhere) --depth;
  }
  return text;
}

/// The type in a line that defines a variable which the host can name, or nothing.
std::string_view SymbolType(std::string_view line) {
  constexpr std::string_view kDefinition = "addrspace(1) externally_initialized ";
  const size_t definition = line.starts_with('@') ? line.find(kDefinition) : kNowhere;
  if (definition == kNowhere) return {};
  return LeadingType(line.substr(line.find(' ', definition + kDefinition.size()) + 1));
}

/// Clang 22 calls a `__constant__` variable constant, although the host may change it.
void MakeWritable(std::string& line) {
  constexpr std::string_view kConstant = " externally_initialized constant ";
  if (const size_t at = line.find(kConstant); at < line.find('"'))
    line.replace(at, kConstant.size(), " externally_initialized global ");
}

}  // namespace

std::string MendCudaIr(std::string_view text, bool keeps_variables) {
  std::string mended;
  std::string uses;
  while (!text.empty()) {
    std::string line(TakeLine(text));
    if (line.starts_with("@llvm.compiler.used = ")) continue;
    if (line.starts_with('@')) MakeWritable(line);
    if (const std::string_view type = SymbolType(line); !type.empty()) {
      // Where pointers have no types, LLVM reads a pointer to anything else as one of those.
      uses += fmt::format(
          "  store volatile i64 ptrtoint ({} addrspace(1)* {} to i64), i64 addrspace(1)* %place\n",
          type.starts_with("ptr") ? "i8" : type, line.substr(0, line.find(" = ")));
      // llvm-spirv 15 spoils the module if this holds a function, which no kernel may call anyway.
      if (type.find(" (") != kNowhere)
        line = line.substr(0, type.data() + type.size() - line.data()) + " zeroinitializer";
    }
    // Types, metadata and the other variables are left alone, as they may hold any text.
    const bool is_code = line.starts_with(' ') || line.starts_with("declare ");
    if (is_code || (line.starts_with('@') && line.find("addrspace(3) global [0 x") != kNowhere))
      Rename(line);
    const size_t assembly = is_code ? line.find(" asm ") : kNowhere;
    mended += assembly == kNowhere ? line : WithoutAssembly(line, assembly);
    mended += '\n';
  }
  mended += "declare spir_func void @__clprintf2vk_assembly()\n";
  if (keeps_variables) {
    mended += fmt::format(
        "define spir_kernel void @__clprintf2vk_variables(i64 addrspace(1)* %place) {{\n{}"
        "  ret void\n}}\n",
        uses);
  }
  return mended;
}

}  // namespace clprintf2vk
