#include "translator/shader/damaged_strings.h"

#include <algorithm>
#include <bit>
#include <map>
#include <string_view>

#include "clprintf2vk/fail.h"
#include "clprintf2vk/quote.h"
#include "translator/spirv/code.h"

namespace clprintf2vk {
namespace {

using spv::Op;

constexpr size_t kGeneratorWord = 2;
constexpr uint32_t kGlslang = 8;

/// The words of the text that ends an instruction, if it has any.
std::span<const uint32_t> TextOf(const spirv::Instruction& inst) {
  const Op op = inst.op();
  const size_t start = op == Op::OpString                                           ? 2
                       : op == Op::OpSource                                         ? 4
                       : op == Op::OpSourceContinued || op == Op::OpModuleProcessed ? 1
                                                                                    : inst.size();
  return inst.From(std::min(start, inst.size()));
}

/// Whether every byte outside ASCII has only 0xFF after it in its word, which UTF-8 never has.
bool IsDamaged(std::span<const uint32_t> text) {
  bool has_lost_bytes = false;
  for (const uint32_t word : text) {
    const int first_high_bit = std::countr_zero(word & 0x80808080);
    if (first_high_bit >= 31) continue;
    if (static_cast<int32_t>(word) >> first_high_bit != -1) return false;
    has_lost_bytes |= (word >> (first_high_bit - 7) & 0xFF) != 0xFF;
  }
  return has_lost_bytes;
}

std::string_view Mend(std::span<uint32_t> text) {
  const std::span bytes(reinterpret_cast<char*>(text.data()), text.size_bytes());
  std::ranges::replace_if(bytes, [](char c) { return (c & 0x80) != 0; }, '?');
  bytes.back() = '\0';
  return bytes.data();
}

}  // namespace

std::optional<spirv::Words> MendDamagedStrings(std::span<const uint32_t> module) {
  if (module.size() <= kGeneratorWord || module[kGeneratorWord] >> 16 != kGlslang)
    return std::nullopt;
  std::optional<spirv::Words> mended;
  std::map<spirv::Id, std::string_view> damaged;
  spirv::Id debug_printf = 0;
  for (const spirv::Instruction& inst : spirv::SplitModule(module)) {
    if (const std::span<const uint32_t> text = TextOf(inst); IsDamaged(text)) {
      if (!mended) mended.emplace(module.begin(), module.end());
      const std::string_view shown =
          Mend(std::span(*mended).subspan(text.data() - module.data(), text.size()));
      if (inst.op() == Op::OpString) damaged[inst[1]] = shown;
    }
    if (inst.op() == Op::OpExtInstImport && inst.String(2) == spirv::kDebugPrintfSet)
      debug_printf = inst[1];
    if (inst.op() != Op::OpExtInst || inst[3] != debug_printf) continue;
    for (const spirv::Id operand : inst.From(5)) {
      if (!damaged.contains(operand)) continue;
      Fail(ErrorCode::kInvalidModule,
           "the glslang that made this module destroyed the text outside ASCII in {}\n"
           "  note: give the .comp file in its place, or compile it with a newer glslang",
           QuotedAsLiteral(damaged.at(operand)));
    }
  }
  return mended;
}

}  // namespace clprintf2vk
