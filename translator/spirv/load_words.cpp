#include <cstring>
#include <string_view>

#include "clprintf2vk/fail.h"
#include "clprintf2vk/translate.h"
#include "translator/spirv/instruction.h"

namespace clprintf2vk {
namespace {

struct Lookalike {
  std::string_view magic;
  const char* description;
};

constexpr Lookalike kLookalikes[] = {
    {"BC\xC0\xDE", "LLVM bitcode\n  note: turn it into SPIR-V with llvm-spirv"},
    {"\xDE\xC0\x17\x0B", "LLVM bitcode\n  note: turn it into SPIR-V with llvm-spirv"},
    {"; ModuleID", "LLVM assembly\n  note: turn it into SPIR-V with llvm-as and llvm-spirv"},
    {"; SPIR-V", "SPIR-V assembly\n  note: name the file .spvasm, or assemble it with spirv-as"},
    {"\177ELF", "an ELF file\n  note: compile the device code alone, for the spirv64 target"},
    {"__CLANG_OFFLOAD", "a Clang offload bundle\n  note: compile with --no-gpu-bundle-output"},
};

}  // namespace

std::vector<uint32_t> LoadWords(std::span<const std::byte> file) {
  const std::string_view text(reinterpret_cast<const char*>(file.data()), file.size());
  if (text.empty()) Fail(ErrorCode::kInvalidModule, "the file is empty");
  for (const Lookalike& lookalike : kLookalikes) {
    if (text.starts_with(lookalike.magic))
      Fail(ErrorCode::kInvalidModule, "not a SPIR-V module but {}", lookalike.description);
  }
  const bool swapped = text.starts_with("\x07\x23\x02\x03");
  if (!swapped && !text.starts_with("\x03\x02\x23\x07")) {
    Fail(ErrorCode::kInvalidModule, "not a SPIR-V module: the magic number is missing");
  }
  if (file.size() % 4 != 0) {
    Fail(ErrorCode::kInvalidModule,
         "the module is truncated: {} bytes is not a whole number of words", file.size());
  }
  std::vector<uint32_t> words(file.size() / 4);
  std::memcpy(words.data(), file.data(), file.size());
  if (swapped) {
    for (uint32_t& word : words) word = __builtin_bswap32(word);
  }
  return words;
}

std::vector<std::string> KernelNames(std::span<const uint32_t> module) {
  std::vector<std::string> names;
  for (const spirv::Instruction& instruction : spirv::SplitModule(module)) {
    if (instruction.op() != spv::Op::OpEntryPoint) continue;
    const auto model = static_cast<spv::ExecutionModel>(instruction[1]);
    if (model == spv::ExecutionModel::Kernel || model == spv::ExecutionModel::GLCompute) {
      names.emplace_back(instruction.String(3));
    }
  }
  return names;
}

}  // namespace clprintf2vk
