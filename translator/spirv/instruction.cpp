#include "translator/spirv/instruction.h"

#include <cstring>

#include "clprintf2vk/fail.h"
#include "clprintf2vk/translate.h"
#include "translator/spirv/newer_opcodes.h"

namespace clprintf2vk::spirv {
namespace {

struct NamedOpcode {
  uint32_t opcode;
  const char* name;
};

constexpr NamedOpcode kOpcodeNames[] = {
#include "opcode_names.inc"
};

bool IsNewerValue(spv::Op op) {
  return (op >= kOpUntypedVariable && op <= kOpUntypedInBoundsAccessChain) ||
         op == kOpUntypedPtrAccessChain || op == kOpUntypedInBoundsPtrAccessChain || op == kOpFma;
}

}  // namespace

std::string_view Instruction::String(size_t index) const {
  const std::span<const uint32_t> rest = From(index);
  const std::string_view bytes(reinterpret_cast<const char*>(rest.data()), rest.size_bytes());
  const size_t end = bytes.find('\0');
  if (end == std::string_view::npos)
    Fail(ErrorCode::kInvalidModule, "malformed module: a string in {} has no end", OpName(op()));
  return bytes.substr(0, end);
}

Id Instruction::result() const {
  bool has_result = false;
  bool has_type = false;
  spv::HasResultAndType(op(), &has_result, &has_type);
  if (has_result) return (*this)[has_type ? 2 : 1];
  if (op() == kOpTypeUntypedPointer) return (*this)[1];
  return IsNewerValue(op()) ? (*this)[2] : 0;
}

Id Instruction::type() const {
  bool has_result = false;
  bool has_type = false;
  spv::HasResultAndType(op(), &has_result, &has_type);
  return has_type ? (*this)[1] : 0;
}

void Instruction::FailTooShort() const {
  Fail(ErrorCode::kInvalidModule, "malformed module: {} has too few operands", OpName(op()));
}

std::vector<Instruction> SplitInstructions(std::span<const uint32_t> words) {
  std::vector<Instruction> instructions;
  instructions.reserve(words.size() / 4);
  while (!words.empty()) {
    const size_t size = words[0] >> 16;
    if (size == 0)
      Fail(ErrorCode::kInvalidModule, "malformed module: instruction {} has a length of zero",
           instructions.size());
    if (size > words.size()) {
      Fail(ErrorCode::kInvalidModule, "the module is truncated: it ends inside {}",
           OpName(Instruction(words).op()));
    }
    instructions.emplace_back(words.first(size));
    words = words.subspan(size);
  }
  return instructions;
}

void CheckHeader(std::span<const uint32_t> module) {
  if (module.empty() || module[0] != spv::MagicNumber) {
    Fail(ErrorCode::kInvalidModule, "not a SPIR-V module: the magic number is missing");
  }
  if (module.size() <= kHeaderWords)
    Fail(ErrorCode::kInvalidModule, "the module is truncated: it has no instructions");
  if (module[3] > kMaxIdBound) {
    Fail(ErrorCode::kLimitExceeded, "the module's id bound is {}, and the limit is {}", module[3],
         kMaxIdBound);
  }
}

std::vector<Instruction> SplitModule(std::span<const uint32_t> module) {
  CheckHeader(module);
  if (module.size_bytes() > kMaxModuleBytes) {
    Fail(ErrorCode::kLimitExceeded, "the module has {} bytes, and the limit is {}",
         module.size_bytes(), kMaxModuleBytes);
  }
  return SplitInstructions(module.subspan(kHeaderWords));
}

void AppendString(Words& words, std::string_view text) {
  const size_t start = words.size();
  words.resize(start + StringWords(text));
  text.copy(reinterpret_cast<char*>(&words[start]), text.size());
}

void Append(Words& words, spv::Op op, std::span<const uint32_t> operands) {
  const size_t size = operands.size() + 1;
  if (size > 0xFFFF)
    Fail(ErrorCode::kLimitExceeded, "{} would need {} words, and SPIR-V allows 65535", OpName(op),
         size);
  words.push_back(static_cast<uint32_t>(size << 16) | Word(op));
  words.insert(words.end(), operands.begin(), operands.end());
}

std::optional<spv::Op> OpNamed(std::string_view name) {
  for (const NamedOpcode& entry : kOpcodeNames) {
    if (entry.name == name) return static_cast<spv::Op>(entry.opcode);
  }
  return std::nullopt;
}

std::string OpName(spv::Op op) {
  for (const NamedOpcode& entry : kOpcodeNames) {
    if (entry.opcode == Word(op)) return entry.name;
  }
  return fmt::format("opcode {}", Word(op));
}

}  // namespace clprintf2vk::spirv
