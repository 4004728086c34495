#include "runner/compile/other_kernels.h"

#include <algorithm>
#include <map>
#include <utility>
#include <vector>

namespace clprintf2vk {
namespace {

constexpr size_t kNowhere = std::string_view::npos;

struct Definition {
  std::string_view name;
  size_t body_begin;
  size_t body_end;
};

/// The name after the @ at `at`. One that LLVM quotes comes out empty.
std::string_view NameAt(std::string_view code, size_t at) {
  return code.substr(at + 1, code.find_first_of("(), \"\n", at) - at - 1);
}

/// `define dso_local spir_kernel void @name(i32 %n) #0 {`, as far as a line that is `}`.
std::vector<Definition> FindKernels(std::string_view code) {
  constexpr std::string_view kDefine = "\ndefine ";
  std::vector<Definition> kernels;
  for (size_t at = code.find(kDefine); at != kNowhere; at = code.find(kDefine, at + 1)) {
    const size_t name = code.find('@', at);
    if (!code.substr(at, name - at).ends_with(" spir_kernel void ")) continue;
    const size_t begin = code.find('\n', name);
    const size_t end = code.find("\n}\n", begin);
    if (end != kNowhere && !NameAt(code, name).empty())
      kernels.push_back({NameAt(code, name), begin, end});
  }
  return kernels;
}

}  // namespace

bool EmptyOtherKernels(std::string& code, std::string_view kernel) {
  std::vector<Definition> kernels = FindKernels(code);
  if (std::ranges::count(kernels, kernel, &Definition::name) == 0) return false;
  std::map<std::string_view, size_t> mentions;
  for (size_t at = code.find('@'); at != kNowhere; at = code.find('@', at + 1))
    ++mentions[NameAt(code, at)];
  std::erase_if(kernels, [&](const Definition& other) {
    return other.name == kernel || mentions[other.name] > 1;
  });
  if (kernels.empty()) return false;

  std::string rest;
  size_t done = 0;
  for (const Definition& other : kernels) {
    rest.append(code, done, other.body_begin - done).append("\n  ret void");
    done = other.body_end;
  }
  code = std::move(rest.append(code, done));
  return true;
}

}  // namespace clprintf2vk
