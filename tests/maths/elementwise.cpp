#include "tests/maths/elementwise.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <spirv/unified1/spirv.hpp11>

#include "clprintf2vk/fail.h"
#include "clprintf2vk/run.h"
#include "tests/maths/distrust.h"
#include "tests/support/kernels.h"

namespace clprintf2vk::maths {
namespace {

constexpr std::string_view kHeader = R"(
  OpCapability Addresses
  OpCapability Kernel
  OpCapability Vector16
  OpCapability Int8
  OpCapability Int16
  OpCapability Int64
  OpCapability Float16
  OpCapability Float64
  %cl = OpExtInstImport "OpenCL.std"
  OpMemoryModel Physical64 OpenCL
  OpEntryPoint Kernel %main "rows" %global_id
  OpDecorate %global_id BuiltIn GlobalInvocationId
)";

std::string Declarations() {
  std::string text = "%void = OpTypeVoid\n";
  const auto declare = [&](const std::string& id, const std::string& definition) {
    text +=
        fmt::format("{0} = {1}\n{0}_global = OpTypePointer CrossWorkgroup {0}\n", id, definition);
    for (const int count : {2, 3, 4, 8, 16}) {
      text += fmt::format("{0}x{1} = OpTypeVector {0} {1}\n", id, count);
    }
  };
  declare("%bool", "OpTypeBool");
  for (const int width : kIntegerWidths) {
    declare(Type{'i', width}.Id(), fmt::format("OpTypeInt {} 0", width));
    if (width > 8) declare(Type{'f', width}.Id(), fmt::format("OpTypeFloat {}", width));
  }
  for (int n = 0; n <= 16; ++n) text += fmt::format("%n{0} = OpConstant %i64 {0}\n", n);
  return text + "%id_input = OpTypePointer Input %i64x3\n%global_id = OpVariable %id_input Input\n";
}

// Defines {buffer}_{component} as the address of that component of this work-item's row.
std::string Address(const std::string& buffer, const Type& type, int component) {
  return fmt::format(R"(
    {0}_{1}_row = OpIMul %i64 %id %n{2}
    {0}_{1}_index = OpIAdd %i64 {0}_{1}_row %n{1}
    {0}_{1} = OpInBoundsPtrAccessChain {3}_global {0} {0}_{1}_index
  )",
                     buffer, component, type.components, type.Scalar().Id());
}

std::string LoadOperand(size_t index, const Type& type) {
  std::string text;
  std::string parts;
  for (int c = 0; c < type.components; ++c) {
    text += Address(fmt::format("%in{}", index), type, c);
    text += fmt::format("%x{0}_{1} = OpLoad {2} %in{0}_{1}\n", index, c, type.Scalar().Id());
    parts += fmt::format(" %x{}_{}", index, c);
  }
  const char* opcode = type.components == 1 ? "OpCopyObject" : "OpCompositeConstruct";
  return text + fmt::format("%x{} = {} {}{}\n", index, opcode, type.Id(), parts);
}

std::string StoreResult(size_t index, const Type& type) {
  std::string text;
  for (int c = 0; c < type.components; ++c) {
    std::string value = fmt::format("%r{}", index);
    if (type.components > 1) {
      text += fmt::format("{0}_{1} = OpCompositeExtract {2} {0} {1}", value, c, type.Scalar().Id());
      value += fmt::format("_{}", c);
    }
    text += Address(fmt::format("%out{}", index), type, c);
    text += fmt::format("OpStore %out{}_{} {}\n", index, c, value);
  }
  return text;
}

std::string Assembly(const Elementwise& kernel) {
  const auto mentions = [&](const std::string& id) {
    return kernel.body.find(id) != std::string::npos;
  };
  std::string globals = kernel.constants;
  std::string signature = "\n%signature = OpTypeFunction %void";
  std::string parameters;
  const auto add_parameter = [&](const std::string& id, const Type& type) {
    signature += fmt::format(" {}_global", type.Scalar().Id());
    parameters += fmt::format("{} = OpFunctionParameter {}_global\n", id, type.Scalar().Id());
  };

  std::string code = "%entry = OpLabel\n";
  if (mentions("%scratch")) {
    globals += "\n%scratch_type = OpTypePointer Function " + kernel.results.back().Id();
    code += "%scratch = OpVariable %scratch_type Function\n";
  }
  code += "%ids = OpLoad %i64x3 %global_id\n%id = OpCompositeExtract %i64 %ids 0\n";
  for (size_t k = 0; k < kernel.operands.size(); ++k) {
    add_parameter(fmt::format("%in{}", k), kernel.operands[k]);
    if (mentions(fmt::format("%x{}", k))) code += LoadOperand(k, kernel.operands[k]);
  }
  code += kernel.body + "\n";
  for (size_t k = 0; k < kernel.results.size(); ++k) {
    add_parameter(fmt::format("%out{}", k), kernel.results[k]);
    if (mentions(fmt::format("%r{}", k))) code += StoreResult(k, kernel.results[k]);
  }
  return fmt::format(
      "{}{}\n{}{}{}\n%main = OpFunction %void None %signature\n{}{}"
      "OpReturn\nOpFunctionEnd\n",
      kHeader, kernel.decorations, Declarations(), globals, signature, parameters, code);
}

void RecordInstructions(const test::Module& words) {
  for (size_t at = 5; at < words.size(); at += words[at] >> spv::WordCountShift) {
    if (static_cast<spv::Op>(words[at] & spv::OpCodeMask) == spv::Op::OpExtInst) {
      ExecutedInstructions().insert(words[at + 4]);
    }
  }
}

void CheckFloat64IsNeeded(const Elementwise& kernel, const Program& program) {
  const auto is_double = [](const Type& type) { return type.kind == 'f' && type.width == 64; };
  if (std::ranges::count(program.kernel().features, "shaderFloat64") != 0 &&
      std::ranges::none_of(kernel.operands, is_double) &&
      std::ranges::none_of(kernel.results, is_double)) {
    Fail(ErrorCode::kSystem, "a kernel without doubles needs shaderFloat64: {}", kernel.body);
  }
}

std::vector<std::byte> Pack(const Column& column, size_t size) {
  std::vector<std::byte> bytes(column.size() * size);
  for (size_t i = 0; i < column.size(); ++i) std::memcpy(&bytes[i * size], &column[i], size);
  return bytes;
}

Column Unpack(const std::vector<std::byte>& bytes, size_t size) {
  Column column(bytes.size() / size);
  for (size_t i = 0; i < column.size(); ++i) std::memcpy(&column[i], &bytes[i * size], size);
  return column;
}

}  // namespace

std::string Type::Id() const {
  return fmt::format("%{}{}{}", kind, width, components == 1 ? "" : fmt::format("x{}", components));
}

std::string Apply(std::string_view name, const Type& result, size_t count, std::string_view id) {
  std::string text = name.starts_with("Op")
                         ? fmt::format("\n{} = {} {}", id, name, result.Id())
                         : fmt::format("\n{} = OpExtInst {} %cl {}", id, result.Id(), name);
  for (size_t k = 0; k < count; ++k) text += fmt::format(" %x{}", k);
  return text;
}

std::vector<Column> Evaluate(const Elementwise& kernel, const std::vector<Column>& operands,
                             std::string* text) {
  const test::Module module = test::AssemblyModule(Assembly(kernel));
  const Program program(kernel.distrusts_device ? DistrustingModule(module) : module);
  CheckFloat64IsNeeded(kernel, program);

  // Whole groups of one size keep it to a single pipeline.
  constexpr size_t kGroupSize = 64;
  const size_t rows = operands[0].size() / kernel.operands[0].components;
  const size_t items = (rows + kGroupSize - 1) / kGroupSize * kGroupSize;
  std::vector<std::vector<std::byte>> buffers;
  for (size_t k = 0; k < operands.size(); ++k) {
    const Type& type = kernel.operands[k];
    buffers.push_back(Pack(operands[k], type.width / 8));
    buffers.back().resize(items * type.components * type.width / 8);
  }
  for (const Type& type : kernel.results) {
    buffers.emplace_back(items * type.components * type.width / 8, std::byte{0xff});
  }
  std::vector<Argument> arguments;
  arguments.reserve(buffers.size());
  for (std::vector<std::byte>& buffer : buffers) arguments.push_back(ByPointer(buffer));

  Output output{.sort = true};
  if (text) output.on_text = [&](std::string_view block) { *text += block; };
  test::SharedDevice().Run(program, arguments, {.global = {items}, .local = {kGroupSize}}, output,
                           {.transport = text ? Transport::kAuto : Transport::kDirect});
  RecordInstructions(module);

  std::vector<Column> results;
  for (size_t k = 0; k < kernel.results.size(); ++k) {
    results.push_back(Unpack(buffers[operands.size() + k], kernel.results[k].width / 8));
    results.back().resize(rows * kernel.results[k].components);
  }
  return results;
}

std::set<uint32_t>& ExecutedInstructions() {
  static std::set<uint32_t> executed;
  return executed;
}

}  // namespace clprintf2vk::maths
