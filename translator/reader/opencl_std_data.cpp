// The OpenCL.std instructions that move data: vload, vstore, select and shuffle.

#include <bit>

#include "clprintf2vk/fail.h"
#include "translator/reader/float_ops.h"
#include "translator/reader/instructions.h"
#include "translator/reader/opencl_std.h"

namespace clprintf2vk::reader {
namespace {

using ir::Builder;
using Kind = Type::Kind;

/// The components that one vload or vstore reaches.
class Span {
 public:
  /// `first` is the position of the offset operand, which the pointer follows.
  Span(ValueReader& reader, const StdCall& call, size_t first, const Type& type)
      : b_(reader.builder()), bits_(type.component().bits) {
    if (call.name.find("half") != std::string_view::npos) {
      reader.ShapeOf(type, Kind::kFloat);
      bits_ = 16;
    }
    if (bits_ < 8 || bits_ > 64 || !std::has_single_bit(bits_)) {
      Fail(ErrorCode::kInvalidModule, "ill-typed module: {} cannot move {}", call.name,
           reader.types().Describe(type));
    }
    const bool is_aligned = call.name.find("a_half") != std::string_view::npos;
    const uint32_t count = type.component_count();
    const uint32_t stride = (is_aligned ? std::bit_ceil(count) : count) * bits_ / 8;
    access_ = {reader.TypeOf(call[first + 1]).space(), is_aligned ? stride : bits_ / 8};
    Value offset = ScaleIndex(reader, reader.Integer(call[first]), false, stride);
    start_ = b_.PtrAdd(reader.Pointer(call[first + 1]), offset);
  }

  uint32_t bits() const { return bits_; }
  Value Load(uint32_t i) { return b_.Load(Address(i), bits_, access_.At(i * bits_ / 8)); }
  void Store(uint32_t i, Value x) {
    access_.content = i == 0 ? ir::Content::kFirstLane : ir::Content::kNextLane;
    b_.Store(Address(i), x, access_.At(i * bits_ / 8));
  }

 private:
  Value Address(uint32_t i) { return b_.PtrAdd(start_, i * bits_ / 8); }

  Builder& b_;
  uint32_t bits_;
  ir::Access access_;
  Value start_;
};

Values ReadVload(ValueReader& reader, const StdCall& call) {
  Span span(reader, call, 0, call.result);
  return PerComponent(call.result.component_count(), [&](uint32_t i) {
    return ConvertFloat(reader.builder(), span.Load(i), call.result.component().bits);
  });
}

void ReadVstore(ValueReader& reader, const StdCall& call) {
  const Operand& data = reader.Get(call[0]);
  Span span(reader, call, 1, *data.type);
  const auto rounding = static_cast<ir::Rounding>(call.name.ends_with("_r") ? call[3] & 3 : 0);
  for (uint32_t i = 0; i < data.scalars.size(); ++i) {
    span.Store(i, ConvertFloat(reader.builder(), data.scalars[i], span.bits(), rounding));
  }
}

Values ReadSelect(ValueReader& reader, const StdCall& call) {
  Builder& b = reader.builder();
  const Shape shape = Shape::Of(call.result);
  const bool is_bitwise = call.name == "bitselect";
  const Values& x = reader.Get(call[0], shape);
  const Values& y = reader.Get(call[1], shape);
  const Values& z = reader.Get(call[2], is_bitwise ? shape : shape.With(Kind::kInt));
  if (x.size() != shape.count)
    Fail(ErrorCode::kInvalidModule, "ill-typed module: {} needs scalars or vectors", call.name);
  return PerComponent(shape.count, [&](uint32_t i) {
    if (is_bitwise) {
      // In this form no bit passes through both sides, so an unset one that is masked stays so.
      Value of_x = b.And(x[i], b.Not(z[i]));
      return b.Or(of_x, b.And(y[i], z[i]));
    }
    return b.Select(shape.count == 1 ? b.Ne(z[i], 0) : b.SLt(z[i], 0), y[i], x[i]);
  });
}

Values ReadShuffle(ValueReader& reader, const StdCall& call) {
  Builder& b = reader.builder();
  const size_t sources = call.name == "shuffle2" ? 2 : 1;
  const Type& type = reader.TypeOf(call[0]);
  if (type.kind != Kind::kVector)
    Fail(ErrorCode::kInvalidModule, "ill-typed module: {} needs vectors", call.name);
  Values pool;
  for (size_t k = 0; k < sources; ++k) {
    for (Value scalar : reader.Get(call[k], type)) pool.push_back(scalar);
  }
  const Values& mask = reader.Get(call[sources], Shape::Of(call.result).With(Kind::kInt));
  return PerComponent(mask.size(), [&](uint32_t i) {
    return b.Pick(b.And(b.Resize(mask[i], 32), std::bit_ceil(pool.size()) - 1), pool);
  });
}

}  // namespace

std::optional<Values> ReadStdData(ValueReader& reader, const StdCall& call) {
  if (call.name.starts_with("vload")) return ReadVload(reader, call);
  if (call.name.ends_with("select")) return ReadSelect(reader, call);
  if (call.name.starts_with("shuffle")) return ReadShuffle(reader, call);
  if (call.name.starts_with("vstore")) {
    ReadVstore(reader, call);
    return Values{};
  }
  if (call.name == "prefetch") return Values{};
  return std::nullopt;
}

}  // namespace clprintf2vk::reader
