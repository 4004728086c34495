#include "runner/compile/private_arrays.h"

#include <set>
#include <string_view>
#include <utility>

#include "runner/compile/convert_bitcode.h"

namespace clprintf2vk {
namespace {

constexpr std::string_view kTypeIs = " = type ";
constexpr std::string_view kAlloca = " = alloca ";

std::string_view LineAt(std::string_view text, size_t position) {
  const size_t start = text.rfind('\n', position) + 1;
  return text.substr(start, text.find('\n', position) - start);
}

/// `%struct.Outer = type { %struct.Inner, [3 x i32] }` and `%a = alloca [4 x i32], align 4`
bool HasPrivateArray(std::string_view code) {
  std::set<std::string_view> types_with_arrays;
  for (size_t at = code.find(kTypeIs); at != std::string_view::npos;
       at = code.find(kTypeIs, at + 1)) {
    const std::string_view line = LineAt(code, at);
    // A struct in a struct is taken to have one.
    if (line.find_first_of("[%", 1) != std::string_view::npos)
      types_with_arrays.insert(line.substr(0, line.find(kTypeIs)));
  }
  for (size_t at = code.find(kAlloca); at != std::string_view::npos;
       at = code.find(kAlloca, at + 1)) {
    const size_t start = at + kAlloca.size();
    const std::string_view type = code.substr(start, code.find(", align", start) - start);
    if ((type.starts_with('[') && type.ends_with(']')) || types_with_arrays.contains(type))
      return true;
  }
  return false;
}

}  // namespace

std::optional<Subprocess::Result> OptimizeUnlessPrivateArray(
    const std::vector<std::string>& clang_command,
    const std::vector<std::string>& front_end_options) {
  std::vector<std::string> first = clang_command;
  std::erase(first, "-c");
  first.insert(first.end(), {"-S", "-emit-llvm", "-Xclang", "-disable-llvm-passes"});
  first.insert(first.end(), front_end_options.begin(), front_end_options.end());
  std::vector<std::string> second(clang_command.begin(), clang_command.end() - 1);
  second.insert(second.end(), {"-Qunused-arguments", "-x", "ir", "-"});

  Subprocess front_end(std::move(first));
  Filter optimizer(std::move(second));
  Subprocess::Result code = front_end.Wait();
  if (!code.succeeded()) return code;
  if (HasPrivateArray(code.output)) return std::nullopt;
  Subprocess::Result optimized = optimizer.Run(code.output);
  optimized.errors.insert(0, code.errors);
  return optimized;
}

}  // namespace clprintf2vk
