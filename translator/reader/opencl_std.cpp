#include "translator/reader/opencl_std.h"

#include <algorithm>

#include "clprintf2vk/fail.h"

namespace clprintf2vk::reader {
namespace {

struct NamedInstruction {
  uint32_t number;
  std::string_view name;
};

constexpr NamedInstruction kInstructions[] = {
#include "opencl_std_names.inc"
};

}  // namespace

uint32_t StdCall::operator[](size_t index) const {
  if (index >= operands.size())
    Fail(ErrorCode::kInvalidModule, "malformed module: {} has too few operands", name);
  return operands[index];
}

std::string_view OpenclStdName(uint32_t number) {
  const NamedInstruction* found =
      std::ranges::find(kInstructions, number, &NamedInstruction::number);
  return found != std::end(kInstructions) ? found->name : "";
}

bool IsOpenclStdName(std::string_view name) {
  return std::ranges::find(kInstructions, name, &NamedInstruction::name) != std::end(kInstructions);
}

Values ReadAsOpenclStd(ValueReader& reader, Id result_type, std::string_view name,
                       std::span<const uint32_t> operands) {
  const StdCall call{name, reader.types().Get(result_type), operands};
  if (name == "printf") return {ReadPrintf(reader, call)};
  if (std::optional<Values> result = ReadStdData(reader, call)) return std::move(*result);
  if (std::optional<Values> result = ReadStdInteger(reader, call)) return std::move(*result);
  return ReadStdFloat(reader, call);
}

}  // namespace clprintf2vk::reader
