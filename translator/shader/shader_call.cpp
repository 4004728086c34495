#include "translator/shader/shader_call.h"

#include <spirv/unified1/OpenCL.std.h>

#include "clprintf2vk/fail.h"
#include "translator/abi/site_layout.h"
#include "translator/format/binding.h"
#include "translator/format/call_plan.h"

namespace clprintf2vk {
namespace {

using spirv::Id;
using spirv::Instruction;
using spirv::Words;
using spv::Op;
using Dialect = PrintSite::Dialect;
using Kind = PrintOperand::Kind;

constexpr size_t kFormatWord = 5;

struct ValueType {
  Instruction scalar;
  uint32_t components = 1;
};

ValueType TypeOfValue(const ShaderModule& module, Id value) {
  const Instruction type = module.TypeOf(value);
  if (type.op() != Op::OpTypeVector) return {type};
  return {module.Definition(type[2]), type[3]};
}

/// No value for a type that printf has no conversion for.
std::optional<PrintOperand> DescribeValue(const ShaderModule& module, Id value) {
  const auto [scalar, components] = TypeOfValue(module, value);
  switch (scalar.op()) {
    case Op::OpTypeBool: return PrintOperand{Kind::kInteger, 32, components};
    case Op::OpTypeInt: return PrintOperand{Kind::kInteger, scalar[2], components};
    case Op::OpTypeFloat: return PrintOperand{Kind::kFloat, scalar[2], components};
    case Op::OpTypePointer:
      if (scalar[2] != spirv::Word(spv::StorageClass::PhysicalStorageBuffer)) return std::nullopt;
      return PrintOperand{Kind::kPointer, 64};
    default: return std::nullopt;
  }
}

/// A shader may declare narrow types for storage alone, and then can only convert them, and only
/// as whole vectors. So they are widened first. GLSL's integers keep the sign of their type.
void EmitValueWords(const ShaderModule& module, Id value, Dialect dialect, spirv::Code& code,
                    Words& words) {
  spirv::Editor& editor = code.module();
  const auto [scalar, components] = TypeOfValue(module, value);
  const Op op = scalar.op();
  const uint32_t bits = op == Op::OpTypeBool ? 32 : op == Op::OpTypePointer ? 64 : scalar[2];
  const bool extends_sign = op == Op::OpTypeInt && dialect == Dialect::kGlsl && scalar[3] != 0;
  if (op == Op::OpTypeInt && module.Definition(value).op() == Op::OpConstant && bits > 0) {
    const uint64_t constant = ExtendInteger(*module.ValueOf(value), bits, extends_sign);
    words.push_back(code.Number(constant).id);
    if (bits > 32) words.push_back(code.Number(constant >> 32).id);
    return;
  }

  Id type = scalar[1];
  if (bits < 32) {
    type = op == Op::OpTypeFloat ? editor.FloatType() : code.Type(32);
    const Op widen = op == Op::OpTypeFloat ? Op::OpFConvert
                     : extends_sign        ? Op::OpSConvert
                                           : Op::OpUConvert;
    value = code.Value(
        widen, components > 1 ? editor.Type(Op::OpTypeVector, {type, components}) : type, {value});
  }
  for (uint32_t i = 0; i < components; ++i) {
    const Id part = components > 1 ? code.Value(Op::OpCompositeExtract, type, {value, i}) : value;
    if (op == Op::OpTypeBool) {
      words.push_back(spirv::CodeValue{&code, part, spirv::CodeValue::kBool}.Resize(32).id);
    } else if (bits > 32) {
      const Id pair = code.Value(Op::OpBitcast, code.VectorType(2), {part});
      for (const uint32_t half : {0, 1}) words.push_back(code.Extract(pair, half).id);
    } else {
      words.push_back(type == code.Type(32) ? part
                                            : code.Value(Op::OpBitcast, code.Type(32), {part}));
    }
  }
}

}  // namespace

std::optional<Dialect> PrintDialect(const ShaderModule& module, const Instruction& instruction) {
  const std::string_view set = module.SetOf(instruction);
  if (set == spirv::kDebugPrintfSet && instruction[4] == spirv::kDebugPrintfOpcode)
    return Dialect::kGlsl;
  if (set == "OpenCL.std" && instruction[4] == OpenCLLIB::Printf) return Dialect::kC;
  return std::nullopt;
}

ShaderCall ReadShaderCall(const ShaderModule& module, const ShaderStrings& strings,
                          const Instruction& call) {
  ShaderCall result{
      .site = {.dialect = *PrintDialect(module, call), .format = strings.Find(call[kFormatWord])}};
  PrintSite& site = result.site;
  if (!site.format)
    Fail(ErrorCode::kUnsupported, "a shader's printf format must be a constant string");

  const std::span<const Id> operands = call.From(kFormatWord + 1);
  for (const Id operand : operands) {
    const std::optional<PrintOperand> described =
        strings.Find(operand) ? PrintOperand{Kind::kPointer, 64} : DescribeValue(module, operand);
    if (!described) {
      Fail(ErrorCode::kUnsupported, "operand {} of a printf call cannot be printed: its type is {}",
           site.operands.size() + 1, spirv::OpName(module.TypeOf(operand).op()));
    }
    site.operands.push_back(*described);
  }
  Binding binding = BindCall(*site.format, site.operands, site.dialect);
  result.warnings = std::move(binding.warnings);

  site.operands.resize(binding.uses.size());
  for (size_t i = 0; i < binding.uses.size(); ++i) {
    PrintOperand& operand = site.operands[i];
    std::optional<std::string> text = strings.Find(operands[i]);
    if (binding.uses[i].is_string != text.has_value()) {
      Fail(ErrorCode::kUnsupported,
           "operand {} of a printf call: in a shader, %s takes constant strings and nothing else "
           "does",
           i + 1);
    }
    if (text) {
      operand = {.kind = Kind::kKnownString, .strings = {std::move(text)}};
      continue;
    }
    if (operand.kind == Kind::kFloat || site.dialect == Dialect::kGlsl) {
      operand.bits = std::max(operand.bits, 32U);
    }
    result.values.push_back(operands[i]);
  }
  LayOutSite(site);  // For its checks.
  return result;
}

Words EmitRecordWords(const ShaderModule& module, const ShaderCall& call, spirv::Code& code) {
  Words words;
  for (const Id value : call.values) EmitValueWords(module, value, call.site.dialect, code, words);
  return words;
}

}  // namespace clprintf2vk
