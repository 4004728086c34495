#include "clprintf2vk/fail.h"
#include "translator/reader/opencl_std.h"

namespace clprintf2vk::reader {
namespace {

using Kind = Type::Kind;

void CheckCharacterWidth(ValueReader& reader, const Type& format) {
  if (format.pointee == 0) return;
  const Type* character = &reader.types().PointeeOf(format);
  while (character->kind == Kind::kArray) character = character->element;
  if (character->kind == Kind::kInt && character->bits != 8) {
    Fail(
        ErrorCode::kUnsupported,
        "printf's format is made of {}-bit characters\n  note: Zig needs +int8 in its -mcpu option",
        character->bits);
  }
}

}  // namespace

Value ReadPrintf(ValueReader& reader, const StdCall& call) {
  ir::Builder& b = reader.builder();
  Values scalars{reader.Pointer(call[0])};
  CheckCharacterWidth(reader, reader.TypeOf(call[0]));
  ir::PrintCall print{.format_space = reader.TypeOf(call[0]).space()};
  for (size_t i = 1; i < call.operands.size(); ++i) {
    const Operand& operand = reader.Get(call[i]);
    const Type& component = operand.type->component();
    if (component.is_composite() || component.is_wide() || operand.scalars.empty()) {
      Fail(ErrorCode::kUnsupported, "printf cannot print operand {}, which is a {}", i,
           reader.types().Describe(*operand.type));
    }
    const uint32_t bits = component.kind == Kind::kBool ? 32 : component.bits;
    print.operands.push_back({.kind = component.kind == Kind::kFloat ? PrintOperand::Kind::kFloat
                                      : component.kind == Kind::kPointer
                                          ? PrintOperand::Kind::kPointer
                                          : PrintOperand::Kind::kInteger,
                              .bits = bits,
                              .components = operand.type->component_count()});
    print.operand_spaces.push_back(component.space());
    for (Value scalar : operand.scalars) scalars.push_back(b.Resize(scalar, bits));
  }
  b.module().print_calls.push_back(std::move(print));
  const ir::Inst model{
      .op = ir::Op::kPrintf, .bits = 32, .immediate = b.module().print_calls.size() - 1};
  Value status = b.Emit(model, scalars);
  return call.result.kind == Kind::kInt && !call.result.is_wide()
             ? b.Resize(status, call.result.bits, true)
             : status;
}

}  // namespace clprintf2vk::reader
