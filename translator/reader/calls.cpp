#include <spirv/unified1/NonSemanticShaderDebugInfo100.h>

#include <algorithm>

#include "clprintf2vk/fail.h"
#include "translator/reader/cuda.h"
#include "translator/reader/float_modes.h"
#include "translator/reader/instructions.h"
#include "translator/reader/opencl_std.h"

namespace clprintf2vk::reader {
namespace {

Values ReadExtInst(ValueReader& reader, const Instruction& inst) {
  const std::string_view set = reader.source().Definition(inst[3]).String(2);
  if (set == "OpenCL.std") {
    const std::string_view name = OpenclStdName(inst[4]);
    if (name.empty()) Fail(ErrorCode::kInvalidModule, "OpenCL.std has no instruction {}", inst[4]);
    if (name == "fma" || name == "sqrt") RequireRoundingToNearest(reader.source(), inst[2]);
    return ReadAsOpenclStd(reader, inst[1], name, inst.From(5));
  }
  if (set == "GLSL.std.450") return ReadGlslStd(reader, inst);
  if (set == "NonSemantic.DebugPrintf") {
    Fail(ErrorCode::kUnsupported,
         "NonSemantic.DebugPrintf is not supported in a kernel\n  note: call printf instead");
  }
  if (set.starts_with("NonSemantic.Shader.DebugInfo") &&
      inst[4] == NonSemanticShaderDebugInfo100DebugLine) {
    const Id file = reader.source().Definition(inst[5])[5];
    reader.builder().set_location(reader.module().Location(file, reader.Constant(inst[6])));
  }
  if (set.starts_with("NonSemantic.") || set.find("Debug") != std::string_view::npos ||
      set == "SPIRV.debug") {
    return {};
  }
  Fail(ErrorCode::kUnsupported, "the instruction set '{}' is not supported", set);
}

Values ReadFunctionCall(ValueReader& reader, const Instruction& inst) {
  const std::span<const Instruction> body = reader.source().Body(inst[3]);
  const bool is_import = std::ranges::find(body, spv::Op::OpLabel, &Instruction::op) == body.end();
  if (ReadTrap(reader, inst, is_import)) return {};
  if (is_import) {
    std::optional<Values> result = ReadCudaCall(reader, inst, reader.source().LinkName(inst[3]));
    return result ? std::move(*result) : ReadImportedCall(reader, inst);
  }
  ir::Builder& b = reader.builder();
  ir::Function* callee = reader.module().FunctionOf(inst[3], b.location());
  Values arguments;
  for (const Id id : inst.From(4)) {
    for (Value scalar : reader.Get(id).scalars) arguments.push_back(scalar);
    if (arguments.size() > callee->parameters.size()) break;
  }
  if (!std::ranges::equal(arguments, callee->parameters, {}, &ir::Inst::bits, &ir::Inst::bits)) {
    Fail(ErrorCode::kInvalidModule,
         "ill-typed module: the arguments do not match the parameters of '{}'", callee->name);
  }
  Value call = b.Call(callee, arguments);
  return PerComponent(callee->result_bits.size(), [&](uint32_t i) {
    return i == 0 ? call : b.Emit(ir::Op::kResult, callee->result_bits[i], {call}, i);
  });
}

}  // namespace

std::optional<Values> ReadCall(ValueReader& reader, const Instruction& inst) {
  if (inst.op() == spv::Op::OpExtInst) return ReadExtInst(reader, inst);
  if (inst.op() == spv::Op::OpFunctionCall) return ReadFunctionCall(reader, inst);
  return std::nullopt;
}

}  // namespace clprintf2vk::reader
