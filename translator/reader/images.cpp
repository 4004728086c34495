// Images and samplers. ResolveImages and LowerImages take over from here.

#include "translator/reader/images.h"

#include <algorithm>

#include "clprintf2vk/fail.h"
#include "translator/ir/image_access.h"
#include "translator/ir/launch.h"
#include "translator/reader/float_ops.h"
#include "translator/reader/generators.h"
#include "translator/reader/instructions.h"

namespace clprintf2vk::reader {
namespace {

using ir::ImageAccess;
using spv::Op;
using Kind = Type::Kind;
using Mask = spv::ImageOperandsMask;

// What OpenCL C adds to SPIR-V's numbers for a channel order and a channel type.
constexpr uint32_t kFirstOpenclOrder = 0x10B0;
constexpr uint32_t kFirstOpenclType = 0x10D0;

[[noreturn]] void FailMipmaps() {
  Fail(ErrorCode::kUnsupported,
       "mipmapped images are not supported\n  note: pass each level as an image of its own");
}

class ImageReader {
 public:
  ImageReader(ValueReader& reader, const Instruction& inst)
      : reader_(reader), b_(reader.builder()), inst_(inst) {}

  Values ConstantSampler() {
    if (inst_[3] > spirv::Word(spv::SamplerAddressingMode::RepeatMirrored))
      Fail(ErrorCode::kInvalidModule, "malformed module: {} is no addressing mode", inst_[3]);
    // A literal that names no filter may come with a mode that does not exist.
    const bool is_linear = inst_[5] == spirv::Word(spv::SamplerFilterMode::Linear);
    const Sampler sampler{inst_[4] != 0, static_cast<Sampler::Addressing>(inst_[3]), is_linear};
    return {b_.Const(ir::kHandleBits, sampler.bits())};
  }

  // One of these three names what the other methods work on.
  ImageReader& Image(Id id) {
    image_ = reader_.Get(id, Shape{Kind::kImage})[0];
    type_ = reader_.TypeOf(id).component().image;
    return *this;
  }

  ImageReader& ImageAndSampler(Id image, Id sampler) {
    sampler_ = reader_.Get(sampler, Shape{Kind::kSampler})[0];
    return Image(image);
  }

  ImageReader& SampledImage(Id id) {
    const Operand& operand = reader_.Get(id);
    if (reader_.source().Definition(operand.type->id).op() != Op::OpTypeSampledImage)
      Fail(ErrorCode::kInvalidModule, "ill-typed module: id {} is not a sampled image", id);
    image_ = operand.scalars[0];
    sampler_ = operand.scalars[1];
    type_ = operand.type->members[0].type->image;
    return *this;
  }

  Value image() const { return image_; }
  Values Pair() const { return {image_, sampler_}; }

  /// The coordinate is the instruction's word at `place`. Any image operands follow it.
  Values Read(size_t place) {
    const Shape result = TexelShape(reader_.types().Get(inst_[1]));
    Value read = Emit(ir::Op::kImageRead, inst_[place], result, place + 1, {});
    const bool is_signed = ImageAccess::Of(read).texels == TexelKind::kSigned;
    return PerComponent(result.count, [&](uint32_t i) {
      Value channel = b_.Emit(ir::Op::kImageChannel, 32, {read}, i);
      return result.kind == Kind::kFloat ? ConvertFloat(b_, channel, result.bits)
                                         : b_.Resize(channel, result.bits, is_signed);
    });
  }

  /// Likewise, with the texel between them.
  Values Write(size_t place) {
    const Shape shape = TexelShape(reader_.TypeOf(inst_[place + 1]));
    const bool is_signed = TexelsOf(shape, place + 2) == TexelKind::kSigned;
    Values texel = reader_.Get(inst_[place + 1], shape);
    for (Value& channel : texel) {
      channel = shape.kind == Kind::kFloat ? ConvertFloat(b_, channel, 32)
                                           : b_.Resize(channel, 32, is_signed);
    }
    texel.resize(4, b_.U32(0));
    Emit(ir::Op::kImageWrite, inst_[place], shape, place + 2, texel);
    return {};
  }

  /// Lanes lie side by side in a row, and a vector's components in the rows below. The coordinate
  /// is the word at `place`, and a write's data follows it.
  Values Block(ir::Op op, size_t place) {
    const bool writes = op == ir::Op::kImageWrite;
    const Shape shape = reader_.ShapeOf(
        writes ? reader_.TypeOf(inst_[place + 1]) : reader_.types().Get(inst_[1]), Kind::kInt);
    if (shape.bits % 8 != 0 || shape.bits > 32 || type_.axes() != 2 || type_.is_arrayed)
      Fail(ErrorCode::kUnsupported, "a block must have 8 to 32 bits for each lane, in a 2-D image");
    const Values& corner = reader_.Get(inst_[place], Shape{Kind::kInt, 32, 2});
    const ImageAccess access{.texels = TexelKind::kAny, .block_bytes = shape.bits / 8};
    Value x = b_.Add(corner[0], b_.Mul(ir::SubgroupLane(b_), access.block_bytes));
    Values loaded;
    for (uint32_t i = 0; i < shape.count; ++i) {
      Values operands{image_, b_.U32(Sampler().bits()), x, b_.Add(corner[1], i), b_.U32(0)};
      if (writes)
        operands.resize(ImageAccess::kTexel + 4,
                        b_.Resize(reader_.Get(inst_[place + 1], shape)[i], 32));
      const uint8_t bits = writes ? 0 : 32;
      Value done = b_.Emit({.op = op, .bits = bits, .immediate = access.Pack()}, operands);
      if (!writes)
        loaded.push_back(b_.Resize(b_.Emit(ir::Op::kImageChannel, 32, {done}, 0), shape.bits));
    }
    return loaded;
  }

  Values Size(bool has_level) {
    if (has_level) RequireFirstLevel(inst_[4]);
    const Shape result = reader_.ResultShape(inst_, Kind::kInt);
    return PerComponent(result.count, [&](uint32_t i) {
      return b_.Resize(i < type_.coordinates() ? Query(i) : b_.U32(0), result.bits);
    });
  }

  Values Order(uint32_t first) {
    Value order = b_.And(Query(ir::kQueryFormat), ir::Mask(ImageFormat::kTypeShift));
    return {AsResult(b_.Add(order, first))};
  }

  Values ChannelType() {
    Value type = b_.LShr(Query(ir::kQueryFormat), ImageFormat::kTypeShift);
    return {AsResult(LacksOpenclOffset() ? b_.Add(type, kFirstOpenclType) : type)};
  }

 private:
  Shape TexelShape(const Type& type) {
    const Shape shape =
        reader_.ShapeOf(type, type.component().kind == Kind::kFloat ? Kind::kFloat : Kind::kInt);
    if (shape.count > 4 || shape.bits > 32)
      Fail(ErrorCode::kUnsupported, "a texel of {} is not supported",
           reader_.types().Describe(type));
    return shape;
  }

  bool HasOperand(size_t mask_place, Mask operand) const {
    return inst_.size() > mask_place && (inst_[mask_place] & spirv::Word(operand)) != 0;
  }

  TexelKind TexelsOf(Shape shape, size_t mask_place) const {
    if (shape.kind == Kind::kFloat) return TexelKind::kFloat;
    if (HasOperand(mask_place, Mask::SignExtend)) return TexelKind::kSigned;
    return HasOperand(mask_place, Mask::ZeroExtend) ? TexelKind::kUnsigned : TexelKind::kInteger;
  }

  void RequireFirstLevel(Id level) {
    const Values& scalars = reader_.Get(level).scalars;
    if (scalars.size() != 1 || !scalars[0]->is(0)) FailMipmaps();
  }

  void CheckOperands(size_t mask_place) {
    constexpr auto kKnown =
        static_cast<uint32_t>(Mask::Lod) | static_cast<uint32_t>(Mask::SignExtend) |
        static_cast<uint32_t>(Mask::ZeroExtend) | static_cast<uint32_t>(Mask::Nontemporal);
    if (HasOperand(mask_place, Mask::Grad)) FailMipmaps();
    if (inst_.size() > mask_place && (inst_[mask_place] & ~kKnown) != 0) {
      Fail(ErrorCode::kUnsupported, "the image operands {:#x} are not supported in a kernel",
           inst_[mask_place] & ~kKnown);
    }
    if (HasOperand(mask_place, Mask::Lod)) RequireFirstLevel(inst_[mask_place + 1]);
  }

  Value Emit(ir::Op op, Id coordinate, Shape texel_shape, size_t mask_place, const Values& texel) {
    CheckOperands(mask_place);
    const Type& given = reader_.TypeOf(coordinate);
    const bool is_float = sampler_ != nullptr && given.component().kind == Kind::kFloat;
    const Shape shape = reader_.ShapeOf(given, is_float ? Kind::kFloat : Kind::kInt);
    if (shape.count < type_.coordinates()) {
      Fail(ErrorCode::kInvalidModule, "ill-typed module: a {} takes {} coordinates",
           DescribeImageType(type_), type_.coordinates());
    }
    Values operands = {image_,
                       sampler_ != nullptr ? b_.Resize(sampler_, 32) : b_.U32(Sampler().bits())};
    for (uint32_t i = 0; i < type_.coordinates(); ++i) {
      Value x = reader_.Get(coordinate, shape)[i];
      operands.push_back(is_float ? ConvertFloat(b_, x, 32) : Saturate(b_, x, true, 32, true));
    }
    operands.resize(ImageAccess::kTexel, b_.U32(0));
    operands.insert(operands.end(), texel.begin(), texel.end());
    const ImageAccess access{TexelsOf(texel_shape, mask_place), sampler_ != nullptr, is_float};
    const uint8_t bits = op == ir::Op::kImageRead ? 32 : 0;
    return b_.Emit({.op = op, .bits = bits, .immediate = access.Pack()}, operands);
  }

  Value Query(uint64_t what) { return b_.Emit(ir::Op::kImageQuery, 32, {image_}, what); }

  Value AsResult(Value x) { return b_.Resize(x, reader_.ResultShape(inst_, Kind::kInt).bits); }

  /// LLVM's back end takes this instruction's value for get_image_channel_data_type's, where
  /// llvm-spirv adds the offset with the next instruction.
  bool LacksOpenclOffset() const {
    const SourceModule& source = reader_.source();
    if (source.generator() != kLlvmBackEnd || inst_[2] == 0) return false;
    const Instruction* next = &source.Definition(inst_[2]) + 1;
    if (next == std::to_address(source.instructions().end()) || next->op() != Op::OpIAdd ||
        (*next)[3] != inst_[2]) {
      return true;
    }
    const Instruction& addend = source.Definition((*next)[4]);
    return addend.op() != Op::OpConstant || addend[3] != kFirstOpenclType;
  }

  ValueReader& reader_;
  ir::Builder& b_;
  const Instruction& inst_;
  Value image_ = nullptr;
  Value sampler_ = nullptr;
  ImageType type_;
};

}  // namespace

ImageType ReadImageType(const Instruction& inst) {
  ImageType type{.is_arrayed = inst[5] != 0, .is_depth = inst[4] == 1};
  switch (static_cast<spv::Dim>(inst[3])) {
    case spv::Dim::Dim1D: type.dimensions = ImageType::Dimensions::k1D; break;
    case spv::Dim::Dim2D: type.dimensions = ImageType::Dimensions::k2D; break;
    case spv::Dim::Dim3D: type.dimensions = ImageType::Dimensions::k3D; break;
    case spv::Dim::Buffer: type.dimensions = ImageType::Dimensions::kBuffer; break;
    default: Fail(ErrorCode::kUnsupported, "a kernel's image must be 1-D, 2-D, 3-D or a buffer");
  }
  if (type.coordinates() > 3)
    Fail(ErrorCode::kUnsupported, "arrays of 3-D images are not supported");
  if (inst[6] != 0) {
    Fail(
        ErrorCode::kUnsupported,
        "multisample images are not supported\n  note: pass the samples as the layers of an array");
  }
  type.access = inst.size() > 9 && inst[9] < spirv::Word(spv::AccessQualifier::ReadWrite)
                    ? static_cast<ImageType::Access>(inst[9])
                    : ImageType::Access::kReadWrite;
  return type;
}

std::string DescribeImageType(const ImageType& type) {
  constexpr const char* kAccesses[] = {"read_only", "write_only", "read_write"};
  return fmt::format("{} image{}d{}{}{}_t", kAccesses[static_cast<size_t>(type.access)],
                     type.axes(),
                     type.dimensions == ImageType::Dimensions::kBuffer ? "_buffer" : "",
                     type.is_arrayed ? "_array" : "", type.is_depth ? "_depth" : "");
}

void FailImageInShader() {
  Fail(ErrorCode::kUnsupported,
       "images and samplers are not supported in a shader that builds its strings in memory, or "
       "that uses OpenCL.std for more than printf");
}

std::optional<Values> ReadImage(ValueReader& reader, const Instruction& inst) {
  ImageReader of(reader, inst);
  switch (inst.op()) {
    case Op::OpConstantSampler: return of.ConstantSampler();
    case Op::OpSampledImage: return of.ImageAndSampler(inst[3], inst[4]).Pair();
    case Op::OpImage: return Values{of.SampledImage(inst[3]).image()};
    case Op::OpImageSampleExplicitLod: return of.SampledImage(inst[3]).Read(4);
    case Op::OpImageRead: return of.Image(inst[3]).Read(4);
    case Op::OpImageWrite: return of.Image(inst[1]).Write(2);
    case Op::OpSubgroupImageBlockReadINTEL: return of.Image(inst[3]).Block(ir::Op::kImageRead, 4);
    case Op::OpSubgroupImageBlockWriteINTEL: return of.Image(inst[1]).Block(ir::Op::kImageWrite, 2);
    case Op::OpImageQuerySize: return of.Image(inst[3]).Size(/*has_level=*/false);
    case Op::OpImageQuerySizeLod: return of.Image(inst[3]).Size(/*has_level=*/true);
    case Op::OpImageQueryOrder: return of.Image(inst[3]).Order(0);
    case Op::OpImageQueryFormat: return of.Image(inst[3]).ChannelType();
    case Op::OpImageQueryLevels: FailMipmaps();
    default: return std::nullopt;
  }
}

std::optional<Values> ReadImportedImageCall(ValueReader& reader, const Instruction& call,
                                            std::string_view name) {
  ImageReader of(reader, call);
  const size_t arguments = call.size() - 4;
  if (name == "get_image_channel_order") return of.Image(call[4]).Order(kFirstOpenclOrder);
  if (name == "read_imageh" && arguments == 2) return of.Image(call[4]).Read(5);
  if (name == "read_imageh" && arguments == 3) return of.ImageAndSampler(call[4], call[5]).Read(6);
  if (name == "write_imageh" && arguments == 3) return of.Image(call[4]).Write(5);
  return std::nullopt;
}

}  // namespace clprintf2vk::reader
