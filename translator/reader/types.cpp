#include "translator/reader/types.h"

#include <algorithm>
#include <bit>

#include "clprintf2vk/fail.h"
#include "translator/ir/image_access.h"
#include "translator/reader/images.h"
#include "translator/reader/unsupported.h"

namespace clprintf2vk::reader {
namespace {

using spv::Op;
using Kind = Type::Kind;

constexpr uint64_t kMaxTypeBytes = uint64_t{1} << 36;
constexpr uint64_t kMaxValueScalars = 1 << 16;
constexpr uint32_t kMaxIntegerBits = 1024;
constexpr uint32_t kMaxVectorLength = 1024;

Type ScalarType(Kind kind, uint32_t bits) {
  const uint32_t size = std::bit_ceil((bits + 7) / 8);
  return {
      .kind = kind, .bits = bits, .size = size, .align = size, .scalar_count = (bits + 63) / 64};
}

[[noreturn]] void FailTooLarge() {
  Fail(ErrorCode::kLimitExceeded, "an array or struct is larger than the limit of {} bytes",
       kMaxTypeBytes);
}

void AppendScalars(const Type& type, uint64_t offset, std::vector<Scalar>& scalars) {
  if (type.scalar_count == 0) return;
  if (type.kind == Kind::kPointer && type.is_mapped_pointer()) {
    scalars.push_back(
        {type.kind, type.bits, offset, type.space(), static_cast<uint32_t>(8 * type.size)});
    return;
  }
  if (!type.is_composite()) {
    for (uint32_t done = 0; done < type.bits; done += 64) {
      scalars.push_back({type.kind, std::min(64U, type.bits - done), offset + done / 8});
    }
    return;
  }
  for (uint64_t i = 0; i < type.length; ++i) {
    const Type::Member member = type.MemberAt(i);
    AppendScalars(*member.type, offset + member.offset, scalars);
  }
}

const char* SpaceName(spv::StorageClass storage) {
  switch (storage) {
    case spv::StorageClass::CrossWorkgroup: return "global ";
    case spv::StorageClass::UniformConstant: return "constant ";
    case spv::StorageClass::Workgroup: return "local ";
    default: return "";
  }
}

}  // namespace

Type::Member Type::MemberAt(uint64_t index) const {
  if (index >= length) {
    Fail(ErrorCode::kInvalidModule, "malformed module: index {} is past the end of a {} of {}",
         index,
         kind == Kind::kStruct ? "struct"
         : is_composite()      ? "vector or array"
                               : "scalar",
         length == 1 ? "one member" : fmt::format("{} members", length));
  }
  if (kind == Kind::kStruct) return members[index];
  return {element, index * stride, index * element->scalar_count};
}

ir::Space Type::space() const {
  switch (storage) {
    case spv::StorageClass::Workgroup: return ir::Space::kLocal;
    case spv::StorageClass::Function:
    case spv::StorageClass::Private:
    case spv::StorageClass::Input: return ir::Space::kPrivate;
    case spv::StorageClass::Generic: return ir::Space::kGeneric;
    default: return ir::Space::kGlobal;
  }
}

std::vector<Scalar> ScalarsOf(const Type& type) {
  if (type.scalar_count > kMaxValueScalars) {
    Fail(ErrorCode::kLimitExceeded,
         "a value holds {} scalars, and the limit is {}\n  note: pass it by pointer",
         type.scalar_count, kMaxValueScalars);
  }
  std::vector<Scalar> scalars;
  scalars.reserve(type.scalar_count);
  AppendScalars(type, 0, scalars);
  return scalars;
}

const Type& TypeTable::Get(Id id) {
  if (const auto known = types_.find(id); known != types_.end()) return known->second;
  const NestingGuard guard(depth_, "types");
  Type type = Build(source_.Definition(id));
  type.id = id;
  // Types that were built earlier add to the depth that later walks recurse to.
  int height = type.element != nullptr ? heights_[type.element] : 0;
  for (const Type::Member& member : type.members) height = std::max(height, heights_[member.type]);
  const NestingGuard height_guard(height, "types");
  const Type& stored = types_.emplace(id, std::move(type)).first->second;
  heights_[&stored] = height;
  return stored;
}

const Type& TypeTable::PointeeOf(const Type& pointer) {
  if (pointer.kind != Kind::kPointer || pointer.pointee == 0) {
    Fail(ErrorCode::kInvalidModule, "malformed module: expected a typed pointer, not {}",
         Describe(pointer));
  }
  return Get(pointer.pointee);
}

Type TypeTable::Build(const Instruction& inst) {
  if (inst.op() == Op::OpTypePointer || inst.op() == kOpTypeUntypedPointer) {
    Type type = ScalarType(Kind::kPointer, 64);
    if (source_.has_32_bit_addresses()) type.size = type.align = 4;
    type.is_mapped =
        source_.has_32_bit_addresses() || (module_.maps_host_addresses && !source_.is_shader());
    type.storage = static_cast<spv::StorageClass>(inst[2]);
    if (inst.op() == Op::OpTypePointer) type.pointee = inst[3];
    if (type.storage == spv::StorageClass::CodeSectionINTEL) {
      FailUnsupported(Op::OpFunctionPointerCallINTEL);
    }
    return type;
  }
  switch (inst.op()) {
    case Op::OpTypeVoid:
    case Op::OpTypeOpaque: return {};
    case Op::OpTypeBool: return ScalarType(Kind::kBool, 1);
    case Op::OpTypeEvent: return ScalarType(Kind::kEvent, 64);
    case Op::OpTypeImage:
    case Op::OpTypeSampler:
    case Op::OpTypeSampledImage: return BuildImage(inst);
    case Op::OpTypeInt:
      if (inst[2] < 2 || inst[2] > kMaxIntegerBits) {
        Fail(ErrorCode::kUnsupported, "{}-bit integers are not supported: the range is 2 to {}",
             inst[2], kMaxIntegerBits);
      }
      return ScalarType(Kind::kInt, inst[2]);
    case Op::OpTypeFloat:
      if (inst.size() > 3 || (inst[2] != 16 && inst[2] != 32 && inst[2] != 64)) {
        Fail(ErrorCode::kUnsupported,
             "a {}-bit float that is not half, float or double is not supported", inst[2]);
      }
      return ScalarType(Kind::kFloat, inst[2]);
    case Op::OpTypeVector:
    case Op::OpTypeArray:
    case Op::OpTypeRuntimeArray: return BuildSequence(inst);
    case Op::OpTypeStruct: return BuildStruct(inst);
    case Op::OpTypeFunction: FailUnsupported(Op::OpFunctionPointerCallINTEL);
    default:
      if (inst.type() != 0)
        Fail(ErrorCode::kInvalidModule, "malformed module: id {} is not a type", inst.result());
      FailUnsupported(inst.op());
  }
}

Type TypeTable::BuildImage(const Instruction& inst) {
  static const Type kSampler = ScalarType(Kind::kSampler, ir::kHandleBits);
  if (source_.is_shader()) FailImageInShader();
  if (inst.op() == Op::OpTypeSampler) return kSampler;
  if (inst.op() == Op::OpTypeImage) {
    Type type = ScalarType(Kind::kImage, ir::kHandleBits);
    type.image = ReadImageType(inst);
    return type;
  }
  const Type& image = Get(inst[2]);
  if (image.kind != Kind::kImage)
    Fail(ErrorCode::kInvalidModule, "malformed module: a sampled image holds no image");
  return {.kind = Kind::kStruct,
          .size = image.size + kSampler.size,
          .align = image.align,
          .scalar_count = 2,
          .length = 2,
          .members = {{&image, 0, 0}, {&kSampler, image.size, 1}}};
}

Type TypeTable::BuildSequence(const Instruction& inst) {
  const Type& element = Get(inst[2]);
  if (element.kind == Kind::kVoid)
    Fail(ErrorCode::kInvalidModule, "malformed module: a vector or array of void");
  Type type{
      .kind = Kind::kArray, .align = element.align, .element = &element, .stride = element.size};
  if (const Instruction* stated = source_.Decoration(inst[1], spv::Decoration::ArrayStride);
      stated != nullptr && source_.is_shader()) {
    // A vector of three fills only three quarters of its size.
    if ((*stated)[3] < element.size / 4 * 3 || (*stated)[3] < element.scalar_count) {
      Fail(ErrorCode::kInvalidModule,
           "malformed module: an array's stride is less than its element's size");
    }
    type.stride = (*stated)[3];
    type.align = ir::AlignAt(type.align, type.stride);
  }
  if (inst.op() == Op::OpTypeVector) {
    if (element.is_composite() || element.is_wide() || inst[3] == 0 || inst[3] > kMaxVectorLength) {
      Fail(ErrorCode::kUnsupported, "a vector of {} {} is not supported", inst[3],
           Describe(element));
    }
    type.kind = Kind::kVector;
    type.length = inst[3];
    type.size = std::bit_ceil(type.length) * element.size;
    // A shader's vector may be laid out at any multiple of its component's size.
    if (!source_.is_shader()) type.align = static_cast<uint32_t>(type.size);
  } else if (inst.op() == Op::OpTypeArray) {
    type.length = evaluate_length_(inst[3]);
    if (type.length > kMaxTypeBytes / std::max<uint64_t>(type.stride, 1)) FailTooLarge();
    type.size = type.length * type.stride;
  }
  type.scalar_count = type.length * element.scalar_count;
  return type;
}

Type TypeTable::BuildStruct(const Instruction& inst) {
  const bool is_packed = source_.Decoration(inst[1], spv::Decoration::CPacked) != nullptr;
  const std::map<uint32_t, uint32_t> offsets = source_.MemberOffsets(inst[1]);
  Type type{.kind = Kind::kStruct};
  for (const Id id : inst.From(2)) {
    const Type& member = Get(id);
    const uint32_t align = is_packed ? 1 : member.align;
    const auto stated = offsets.find(type.members.size());
    const uint64_t offset =
        stated != offsets.end() ? stated->second : ir::AlignUp(type.size, align);
    type.members.push_back({&member, offset, type.scalar_count});
    type.size = std::max(type.size, offset + member.size);
    type.scalar_count += member.scalar_count;
    type.align = std::max(type.align, align);
    if (std::max(type.size, type.scalar_count) > kMaxTypeBytes) FailTooLarge();
  }
  type.length = type.members.size();
  type.size = ir::AlignUp(type.size, type.align);
  return type;
}

std::string TypeTable::Describe(const Type& type, bool is_unsigned, int depth) {
  if (depth > 8) return "...";
  const auto inner = [&](const Type& part) { return Describe(part, is_unsigned, depth + 1); };
  switch (type.kind) {
    case Kind::kVoid: return "void";
    case Kind::kBool: return "bool";
    case Kind::kEvent: return "event_t";
    case Kind::kImage: return DescribeImageType(type.image);
    case Kind::kSampler: return "sampler_t";
    case Kind::kFloat: return type.bits == 16 ? "half" : type.bits == 32 ? "float" : "double";
    case Kind::kInt:
      switch (type.bits) {
        case 8: return is_unsigned ? "uchar" : "char";
        case 16: return is_unsigned ? "ushort" : "short";
        case 32: return is_unsigned ? "uint" : "int";
        case 64: return is_unsigned ? "ulong" : "long";
        default: return fmt::format("{}{}", is_unsigned ? 'u' : 'i', type.bits);
      }
    case Kind::kVector: return fmt::format("{}{}", inner(*type.element), type.length);
    case Kind::kArray: return fmt::format("{}[{}]", inner(*type.element), type.length);
    case Kind::kStruct: {
      const std::string_view name = source_.Name(type.id);
      return name.empty() ? "struct" : fmt::format("struct {}", name.substr(name.find('.') + 1));
    }
    case Kind::kPointer: break;
  }
  return fmt::format("{}{}*", SpaceName(type.storage),
                     type.pointee != 0 ? inner(Get(type.pointee)) : "void");
}

NestingGuard::NestingGuard(int& depth, const char* what) : depth_(depth) {
  if (depth_ >= kLimit)
    Fail(ErrorCode::kLimitExceeded, "{} form a cycle, or nest deeper than the limit of {}", what,
         kLimit);
  ++depth_;
}

}  // namespace clprintf2vk::reader
