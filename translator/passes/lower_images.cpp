#include "translator/passes/lower_images.h"

#include <array>
#include <map>
#include <unordered_map>

#include "translator/ir/ssa.h"
#include "translator/passes/image_position.h"
#include "translator/passes/simplify.h"
#include "translator/passes/texel_layout.h"
#include "translator/reader/float_ops.h"

namespace clprintf2vk {
namespace {

using images::Position;
using images::TexelLayout;
using ir::Builder;
using ir::Inst;
using ir::Op;
using ir::Value;

/// A texel's channels, or the words that store it.
using Four = std::array<Value, 4>;

constexpr uint32_t kWidestTexel = 16;
constexpr ir::Access kBytes{ir::Space::kGlobal, 1};
constexpr ir::Access kWord{ir::Space::kGlobal, 4};
constexpr ir::Access kWholeTexel{ir::Space::kGlobal, kWidestTexel};

/// Builder::IfElse for four values. It emits only the arm that a constant condition takes.
Four Choose(Builder& b, Value condition, const std::function<Four()>& then,
            const std::function<Four()>& otherwise) {
  if (condition->is_constant()) return condition->is(0) ? otherwise() : then();
  const auto keep = [&](const Four& values) -> Value {
    for (uint32_t i = 0; i < values.size(); ++i) b.WriteSlot(i, values[i]);
    return nullptr;
  };
  b.IfElse(condition, [&] { return keep(then()); }, [&] { return keep(otherwise()); });
  return {b.ReadSlot(0, 32), b.ReadSlot(1, 32), b.ReadSlot(2, 32), b.ReadSlot(3, 32)};
}

/// Emits one kImageRead or kImageWrite.
class TexelAccess {
 public:
  TexelAccess(Builder& builder, const Inst* access, const images::Argument& image,
              const TexelLayout& layout, reader::DeviceLibrary& library)
      : b_(builder),
        access_(access),
        image_(image),
        position_(builder, image_, access),
        layout_(layout),
        library_(library) {}

  Four Read() {
    if (block_bytes() != 0) {
      Value bits = b_.Load(LocateBlock().address, 8 * block_bytes(), kBytes);
      return {b_.Resize(bits, 32), b_.U32(0), b_.U32(0), b_.U32(0)};
    }
    return Choose(
        b_, position_.IsLinear(), [&] { return Blend(); }, [&] { return Fetch(Nearest()); });
  }

  void Write() {
    if (block_bytes() != 0) {
      const BlockPlace place = LocateBlock();
      Value bits = b_.Resize(access_->operands[ir::ImageAccess::kTexel], 8 * block_bytes());
      return b_.If(place.is_inside, [&] { b_.Store(place.address, bits, kBytes); });
    }
    Four words;
    words.fill(b_.U32(0));
    for (size_t i = 0; i < layout_.channels.size(); ++i) {
      const TexelLayout::Channel& channel = layout_.channels[i];
      Value stored = library_.Call(
          b_, "write_channel", 32,
          {access_->operands[ir::ImageAccess::kTexel + i], channel.write_width, channel.encoding});
      Value placed = b_.Shl(stored, b_.And(channel.offset, 31));
      for (uint32_t word = 0; word < words.size(); ++word) {
        Value is_here = b_.Eq(b_.LShr(channel.offset, 5), word);
        words[word] = b_.Or(words[word], b_.Select(is_here, placed, b_.U32(0)));
      }
    }
    b_.If(position_.IsAddressed(), [&] {
      ir::Values indexes;
      for (uint32_t i = 0; i < image_.type().coordinates(); ++i)
        indexes.push_back(position_.Index(i));
      Store(AddressAt(OffsetOf(indexes)), words);
    });
  }

 private:
  /// One for each coordinate.
  using Taps = std::vector<Position::Tap>;

  struct BlockPlace {
    Value address;  ///< The nearest in the image.
    Value is_inside;
  };

  uint32_t block_bytes() const { return ir::ImageAccess::Of(access_).block_bytes; }

  BlockPlace LocateBlock() {
    Value row_bytes = b_.Mul(image_.Extent(0), layout_.bytes);
    Value is_inside = b_.Bool(true);
    const auto clamp = [&](size_t axis, Value last) {
      Value wanted = access_->operands[ir::ImageAccess::kCoordinates + axis];
      is_inside = b_.And(is_inside, b_.Not(b_.Or(b_.SLt(wanted, 0), b_.SLt(last, wanted))));
      return b_.Max(true, b_.Min(true, wanted, last), b_.U32(0));
    };
    Value x = clamp(0, b_.Sub(row_bytes, block_bytes()));
    Value y = clamp(1, b_.Sub(image_.Extent(1), 1));
    return {AddressAt(b_.Add(b_.Mul(y, row_bytes), x)), is_inside};
  }

  Taps Nearest() const {
    Taps taps;
    for (uint32_t i = 0; i < image_.type().coordinates(); ++i) taps.push_back(position_.Nearest(i));
    return taps;
  }

  Four Blend() {
    std::vector<std::array<Position::Tap, 2>> neighbours;
    const uint32_t axes = image_.type().axes();
    neighbours.reserve(axes);
    for (uint32_t axis = 0; axis < axes; ++axis) neighbours.push_back(position_.Neighbours(axis));
    Taps taps = Nearest();
    Four sum{};
    for (uint32_t corner = 0; corner < 1U << axes; ++corner) {
      Value weight = nullptr;
      for (uint32_t axis = 0; axis < axes; ++axis) {
        taps[axis] = neighbours[axis][corner >> axis & 1];
        weight = axis == 0 ? taps[axis].weight : b_.Binary(Op::kFMul, weight, taps[axis].weight);
      }
      const Four texel = Fetch(taps);
      for (size_t i = 0; i < sum.size(); ++i) {
        Value part = b_.Binary(Op::kFMul, weight, texel[i]);
        sum[i] = corner == 0 ? part : b_.Binary(Op::kFAdd, sum[i], part);
      }
    }
    return sum;
  }

  Four Fetch(const Taps& taps) {
    ir::Values indexes;
    Value is_border = b_.Bool(false);
    for (const Position::Tap& tap : taps) {
      indexes.push_back(tap.index);
      is_border = b_.Or(is_border, tap.is_border);
    }
    // In every format, zero bits are the border's colour.
    Four words = Load(OffsetOf(indexes));
    for (Value& word : words) word = b_.Select(is_border, b_.U32(0), word);

    const bool is_float = ir::ImageAccess::Of(access_).texels == TexelKind::kFloat;
    Value alpha = b_.Select(b_.And(is_border, layout_.has_clear_border), b_.U32(0),
                            is_float ? reader::FloatConstant(b_, 32, 1) : b_.U32(1));
    Four texel;
    for (size_t i = 0; i < texel.size(); ++i) {
      const TexelLayout::Channel& channel = layout_.channels[i];
      texel[i] = library_.Call(b_, "read_channel", 32,
                               {words[0], words[1], words[2], words[3], channel.offset,
                                channel.read_width, channel.encoding, i == 3 ? alpha : b_.U32(0)});
    }
    return texel;
  }

  /// In bytes.
  Value OffsetOf(const ir::Values& indexes) {
    Value texel = b_.U32(0);
    for (size_t i = indexes.size(); i-- > 0;)
      texel = b_.Add(b_.Mul(texel, image_.Extent(i)), indexes[i]);
    return b_.Mul(texel, layout_.bytes);
  }

  Value AddressAt(Value offset) { return b_.PtrAdd(image_.Address(), b_.Resize(offset, 64)); }

  Four Load(Value offset) {
    const auto load_whole = [&] {
      Value address = AddressAt(offset);
      Four words;
      for (uint32_t i = 0; i < words.size(); ++i)
        words[i] = b_.Load(b_.PtrAdd(address, 4 * i), 32, kWholeTexel.At(uint64_t{4} * i));
      return words;
    };
    return Choose(b_, b_.Eq(layout_.bytes, kWidestTexel), load_whole,
                  [&] { return LoadNarrow(offset); });
  }

  /// A texel of 1, 2, 3 or 6 bytes starts anywhere in a word, and the last two may end in the next.
  Four LoadNarrow(Value offset) {
    Value bytes = layout_.bytes;
    Value is_aligned = b_.Eq(b_.And(bytes, 3), 0);
    Value skew = b_.Select(is_aligned, b_.U32(0), b_.And(offset, 3));
    Value address = AddressAt(b_.Sub(offset, skew));
    const auto load_if = [&](Value is_needed, uint32_t word) {
      return b_.IfElse(
          is_needed, [&] { return b_.Load(b_.PtrAdd(address, 4 * word), 32, kWord); },
          [&] { return b_.U32(0); });
    };
    Value first = b_.Load(address, 32, kWord);
    Value second =
        load_if(b_.And(b_.ULt(b_.U32(2), bytes), b_.ULt(b_.U32(4), b_.Add(skew, bytes))), 1);
    Value third = load_if(b_.ULt(b_.U32(8), bytes), 2);
    Value shift = b_.Shl(skew, 3);
    Value carried =
        b_.Select(b_.Eq(skew, 0), b_.U32(0), b_.Shl(second, b_.And(b_.Negate(shift), 31)));
    return {b_.Or(b_.LShr(first, shift), carried), b_.LShr(second, shift), third, b_.U32(0)};
  }

  /// In the widest units that divide the texel, of which any but the widest has at most three.
  void Store(Value address, const Four& words) {
    Value bytes = layout_.bytes;
    Value is_widest = b_.Eq(bytes, kWidestTexel);
    b_.If(is_widest, [&] {
      for (uint32_t i = 0; i < words.size(); ++i)
        b_.Store(b_.PtrAdd(address, 4 * i), words[i], kWholeTexel.At(uint64_t{4} * i));
    });
    Value best_unit = b_.Min(false, b_.And(bytes, b_.Negate(bytes)), b_.U32(4));
    for (const uint32_t unit : {4U, 2U, 1U}) {
      Value is_best = b_.And(b_.Not(is_widest), b_.Eq(best_unit, unit));
      for (uint32_t at = 0; at < 3 * unit; at += unit) {
        b_.If(b_.And(is_best, b_.ULt(b_.U32(at), bytes)), [&] {
          b_.Store(b_.PtrAdd(address, at), b_.Extract(words[at / 4], at % 4 * 8, unit * 8),
                   {ir::Space::kGlobal, unit});
        });
      }
    }
  }

  Builder& b_;
  const Inst* access_;
  const images::Argument& image_;
  Position position_;
  const TexelLayout& layout_;
  reader::DeviceLibrary& library_;
};

/// Whether `parameter` is the first of those that `image` may be to have the image's format. Its
/// code then serves all of them, and the driver drops the others' once it knows the formats.
Value IsFirstWithItsFormat(Builder& b, const Kernel& kernel, const images::Argument& image,
                           size_t parameter) {
  Value format = images::FormatOf(b, kernel.parameters[parameter]);
  Value is_first = b.Bool(true);
  for (const size_t other : image.parameters()) {
    if (other == parameter) break;
    is_first = b.And(is_first, b.Ne(images::FormatOf(b, kernel.parameters[other]), format));
  }
  return b.And(is_first, b.Eq(image.Format(), format));
}

}  // namespace

void LowerImages(ir::Function& function, const Kernel& kernel, reader::DeviceLibrary& library) {
  if (!images::HasImageAccess(function)) return;
  std::map<size_t, TexelLayout> layouts;
  ir::EmitAtEntry(function, [&](Builder& b) {
    for (size_t i = 0; i < kernel.parameters.size(); ++i) {
      if (kernel.parameters[i].kind == Parameter::Kind::kImage)
        layouts[i] = images::LayOutTexel(b, images::FormatOf(b, kernel.parameters[i]));
    }
  });
  std::unordered_map<Value, Four> texels;  // By what stands for their read.
  ir::Rewrite(function, [&](Builder& b, Inst* inst) -> Value {
    if (inst->op == Op::kImageChannel) return texels.at(inst->operands[0])[inst->immediate];
    if (!ir::IsImageAccess(inst->op)) return inst;
    const images::Argument image(b, kernel, inst);
    Four texel;
    texel.fill(b.U32(0));
    for (const size_t parameter : image.parameters()) {
      TexelAccess access(b, inst, image, layouts.at(parameter), library);
      const auto read_or_write = [&] {
        if (inst->op == Op::kImageRead) return access.Read();
        access.Write();
        return texel;
      };
      texel = Choose(b, IsFirstWithItsFormat(b, kernel, image, parameter), read_or_write,
                     [&] { return texel; });
    }
    if (inst->op == Op::kImageWrite) return nullptr;
    texels[texel[0]] = texel;
    return texel[0];
  });
  ir::BuildSsa(function);
  Simplify(function);
}

}  // namespace clprintf2vk
