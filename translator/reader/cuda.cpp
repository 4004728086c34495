#include "translator/reader/cuda.h"

#include <algorithm>
#include <vector>

#include "clprintf2vk/cuda.h"
#include "clprintf2vk/demangle.h"
#include "clprintf2vk/fail.h"
#include "translator/ir/warp.h"
#include "translator/reader/instructions.h"
#include "translator/reader/opencl_std.h"

namespace clprintf2vk::reader {
namespace {

using ir::WarpOperation;

constexpr std::string_view kPrefix = "__clprintf2vk_";

struct WarpFunction {
  std::string_view name;
  WarpOperation operation;
};
constexpr WarpFunction kWarpFunctions[] = {{"warp_shuffle", WarpOperation::kShuffle},
                                           {"warp_ballot", WarpOperation::kBallot},
                                           {"warp_converge", WarpOperation::kConverge}};

/// What the headers declare so that host code compiles, but that no kernel can call.
struct Refusal {
  std::string_view name;
  std::string_view message;
};
constexpr Refusal kRefusals[] = {
    {"heap",
     "malloc, free, new and delete are not supported in a kernel\n"
     "  note: allocate the memory on the host with cudaMalloc, and pass it in"},
    {"clock",
     "clock and clock64 are not supported in a kernel\n"
     "  note: time the launch from the host with cudaEventRecord"},
    {"assembly",
     "inline PTX is not supported\n  note: write the operation in C++, or with an intrinsic"},
};

/// The types of a demangled function's parameters.
std::vector<std::string> ParameterTypes(std::string_view function) {
  std::vector<std::string> types;
  int depth = 0;
  size_t end = function.size() - 1;
  for (size_t i = function.size(); function.ends_with(')') && i-- > 0;) {
    const char c = function[i];
    if (c == ')' || c == '>') ++depth;
    if (depth == 1 && (c == ',' || c == '(')) {
      const size_t start = c == ',' ? i + 2 : i + 1;
      if (start < end) types.emplace(types.begin(), function.substr(start, end - start));
      end = i;
    }
    if ((c == '(' || c == '<') && --depth == 0) break;
  }
  return types;
}

/// "float const*" as people write it.
std::string WithConstFirst(std::string type) {
  constexpr std::string_view kConst = " const*";
  const size_t at = type.rfind(kConst);
  if (at == std::string::npos || type.find('*') != at + kConst.size() - 1) return type;
  return "const " + type.erase(at, kConst.size() - 1);
}

/// Only a small initializer is searched, so that no module takes long.
bool NamesSharedVariable(const SourceModule& source, Id initializer) {
  constexpr size_t kMaxParts = 1024;
  std::vector<Id> parts{initializer};
  for (size_t i = 0; i < std::min(parts.size(), kMaxParts); ++i) {
    const Instruction& part = source.Definition(parts[i]);
    switch (part.op()) {
      case spv::Op::OpVariable:
        if (part[3] == spirv::Word(spv::StorageClass::Workgroup)) return true;
        break;
      // A cast or an offset has its pointer first.
      case spv::Op::OpSpecConstantOp: parts.push_back(part[4]); break;
      case spv::Op::OpConstantComposite:
      case spv::Op::OpSpecConstantComposite:
        if (part.size() < kMaxParts)
          parts.insert(parts.end(), part.From(3).begin(), part.From(3).end());
        break;
      default: break;
    }
  }
  return false;
}

}  // namespace

bool IsCuda(const SourceModule& source) {
  for (const Instruction& inst : source.instructions()) {
    if (inst.op() == spv::Op::OpFunction) break;
    const bool is_whole_string =
        inst.op() == spv::Op::OpString && inst.size() > 2 && inst.words().back() >> 24 == 0;
    if (is_whole_string && inst.String(2) == kCudaModuleMark) return true;
  }
  return false;
}

std::optional<Values> ReadCudaCall(ValueReader& reader, const Instruction& call,
                                   std::string_view name) {
  if (!name.starts_with(kPrefix)) return std::nullopt;
  name.remove_prefix(kPrefix.size());
  ir::Builder& b = reader.builder();
  const Type& result = reader.types().Get(call[1]);
  if (name == "printf") {
    const unsigned bits = reader.ShapeOf(result, Type::Kind::kInt).bits;
    ReadAsOpenclStd(reader, call[1], name, call.From(4));
    return Values{b.Const(bits, call.From(5).size())};
  }
  for (const WarpFunction& function : kWarpFunctions) {
    if (name != function.name) continue;
    const unsigned bits = reader.ShapeOf(result, Type::Kind::kInt).bits;
    const auto argument = [&](size_t i) { return b.Resize(reader.Integer(call[4 + i]), 32); };
    Value met = b.Emit(ir::Op::kWarp, 64, {argument(0), argument(1), argument(2)},
                       static_cast<uint64_t>(function.operation));
    return Values{b.Resize(met, bits)};
  }
  for (const Refusal& refusal : kRefusals) {
    if (name.starts_with(refusal.name)) Fail(ErrorCode::kUnsupported, "{}", refusal.message);
  }
  return std::nullopt;
}

Value ReadTableOfSharedArrays(ValueReader& reader, const Instruction& variable) {
  ir::Builder& b = reader.builder();
  const Id initializer = InitializerOf(variable);
  if (!b.module().is_cuda || initializer == 0 ||
      reader.source().Decoration(variable[2], spv::Decoration::Constant) == nullptr ||
      !NamesSharedVariable(reader.source(), initializer)) {
    return nullptr;
  }
  const Operand& value = reader.Get(initializer);
  Value address = b.Address(
      b.module().NewVariable(reader.module().DescribeVariable(variable, ir::Space::kPrivate)));
  StoreValue(b, address, *value.type, value.scalars, {ir::Space::kPrivate, value.type->align});
  return address;
}

void DescribeCudaParameters(Kernel& kernel) {
  const std::vector<std::string> types = ParameterTypes(Demangle(kernel.name));
  for (size_t i = 0; i < kernel.parameters.size(); ++i) {
    Parameter& parameter = kernel.parameters[i];
    // Clang adds this where it changes a pointer's address space.
    parameter.name.resize(std::min(parameter.name.size(), parameter.name.find(".coerce")));
    constexpr std::string_view kSpace = "global ";
    if (parameter.type.starts_with(kSpace)) parameter.type.erase(0, kSpace.size());
    // "void*" tells that the pointee's layout is not known.
    if (types.size() == kernel.parameters.size() && parameter.type != "void*")
      parameter.type = WithConstFirst(types[i]);
  }
}

std::string PlainVariableName(const std::string& name) {
  const std::string text = Demangle(name);
  const size_t scope = text.rfind("::");
  return scope == std::string::npos ? text : text.substr(scope + 2);
}

}  // namespace clprintf2vk::reader
