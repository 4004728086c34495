#include "translator/shader/reflect_shader.h"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "clprintf2vk/fail.h"
#include "translator/shader/shader_features.h"
#include "translator/shader/shader_images.h"

namespace clprintf2vk {
namespace {

using spirv::Id;
using spirv::Instruction;
using spirv::Section;
using spirv::Word;
using spv::Decoration;
using spv::Op;
using spv::StorageClass;

constexpr int kMaxTypeDepth = 64;
constexpr uint64_t kMaxObjectBytes = uint64_t{1} << 31;
/// No device has more.
constexpr uint64_t kMaxPushConstantBytes = 4096;
/// A uniform block's scalars are listed up to these limits. Nobody types more.
constexpr uint64_t kMaxListedBlockBytes = 64 << 10;
constexpr uint64_t kMaxListedScalars = 4096;

using Kind = Parameter::Kind;
using Place = std::pair<uint32_t, uint32_t>;  // A set and a binding.

bool IsArray(const Instruction& type) {
  return type.op() == Op::OpTypeArray || type.op() == Op::OpTypeRuntimeArray;
}

void MakeOtherResource(Parameter& parameter, std::string type) {
  parameter.kind = Kind::kOtherResource;
  parameter.type = std::move(type);
  parameter.image.reset();
}

/// Makes `first` serve a second variable that is used at the same binding.
void Share(Parameter& first, Parameter second) {
  if (first.kind == Kind::kTextureSampler) std::swap(first, second);
  const bool takes_sampler = first.kind == Kind::kTexture || first.kind == Kind::kCombinedTexture;
  if (takes_sampler && second.kind == Kind::kTextureSampler &&
      first.image->dimensions != ImageType::Dimensions::kBuffer) {
    first.kind = Kind::kCombinedTexture;
  } else if (first.kind != second.kind || (first.image && first.type != second.type)) {
    MakeOtherResource(first, fmt::format("{} and {} at one binding", first.type, second.type));
  } else if (first.image && first.image->access != second.image->access) {
    first.image->access = ImageType::Access::kReadWrite;
  }
}

std::optional<Field> ScalarField(const Instruction& type) {
  switch (type.op()) {
    case Op::OpTypeBool: return Field{ScalarKind::kBool, 32};
    case Op::OpTypePointer: return Field{ScalarKind::kPointer, 64};
    case Op::OpTypeInt:
    case Op::OpTypeFloat:
      if (type[2] != 8 && type[2] != 16 && type[2] != 32 && type[2] != 64) {
        Fail(ErrorCode::kUnsupported, "a shader cannot have numbers of {} bits", type[2]);
      }
      if (type.op() == Op::OpTypeFloat) return Field{ScalarKind::kFloat, type[2]};
      return Field{.bits = type[2], .is_unsigned = type[3] == 0};
    default: return std::nullopt;
  }
}

class EntryReflector {
 public:
  explicit EntryReflector(const ShaderModule& module)
      : module_(module), annotations_(module.annotations()) {}

  Kernel Reflect(const Instruction& entry_point, std::span<const Id> functions) {
    kernel_.name = entry_point.String(3);
    kernel_.is_shader = true;
    kernel_.features = ShaderFeatures(module_, functions);
    ReflectLocalSize(entry_point[2]);

    std::set<Id> used;
    for (const Id function : functions) {
      const std::vector<Id>& variables = module_.SummaryOf(function).variables;
      used.insert(variables.begin(), variables.end());
    }
    ReflectResources(used, FindSamplings(module_, functions));
    ReflectVariables(used);
    return std::move(kernel_);
  }

 private:
  void ReflectResources(const std::set<Id>& used, std::span<const SampledVariables> samplings) {
    // The author of a lone shader counts every resource that it declares.
    const bool is_alone = module_[Section::kEntryPoints].size() == 1;
    std::map<Place, Parameter> resources;
    std::map<Place, Parameter> unused;
    for (const Instruction& variable : module_[Section::kGlobals]) {
      if (variable.op() != Op::OpVariable) continue;
      const Id id = variable[2];
      if (!is_alone && !used.contains(id)) continue;
      const std::optional<Parameter> resource =
          ReflectResource(id, static_cast<StorageClass>(variable[3]));
      if (!resource) continue;
      if (!used.contains(id)) {
        if (resource->kind != Kind::kOtherResource) unused.emplace(PlaceOf(id), *resource);
      } else if (const auto [known, is_new] = resources.emplace(PlaceOf(id), *resource); !is_new) {
        Share(known->second, *resource);
      }
    }
    resources.merge(unused);

    std::map<Place, uint32_t> indices;
    for (auto& [place, resource] : resources) {
      std::tie(resource.set, resource.binding) = place;
      indices[place] = kernel_.parameters.size();
      kernel_.parameters.push_back(std::move(resource));
    }
    ReflectSamplings(samplings, indices);
  }

  void ReflectSamplings(std::span<const SampledVariables> samplings,
                        const std::map<Place, uint32_t>& indices) {
    std::vector<Parameter>& parameters = kernel_.parameters;
    for (const SampledVariables& variables : samplings) {
      const auto texture = indices.find(PlaceOf(variables.texture));
      const auto sampler = indices.find(PlaceOf(variables.sampler));
      if (texture == indices.end() || sampler == indices.end()) continue;
      kernel_.samplings.push_back({texture->second, sampler->second, variables.needs_normalized});
      Parameter& parameter = parameters[sampler->second];
      if (variables.compares && parameter.kind != Kind::kOtherResource)
        MakeOtherResource(parameter, parameter.type + "Shadow");
    }
    std::erase_if(kernel_.samplings, [&](const Sampling& sampling) {
      const Kind sampler = parameters[sampling.sampler].kind;
      return !parameters[sampling.texture].image ||
             (sampler != Kind::kTextureSampler && sampler != Kind::kCombinedTexture);
    });
  }

  void ReflectVariables(const std::set<Id>& used) {
    Id push_constants = 0;
    for (const Id id : used) {
      const auto storage = static_cast<StorageClass>(module_.Definition(id)[3]);
      if (storage == StorageClass::PushConstant) push_constants = id;
      if (storage == StorageClass::Workgroup)
        kernel_.local_memory_size += PackedSize(module_.PointeeOf(id), 0);
    }
    if (push_constants != 0) ReflectPushConstants(module_.PointeeOf(push_constants));
  }

  Place PlaceOf(Id variable) const {
    return {annotations_.DecorationValue(variable, Decoration::DescriptorSet).value_or(0),
            annotations_.DecorationValue(variable, Decoration::Binding).value_or(0)};
  }

  /// No value for a variable that has no descriptor.
  std::optional<Parameter> ReflectResource(Id variable, StorageClass storage) {
    const bool is_buffer =
        storage == StorageClass::StorageBuffer || storage == StorageClass::Uniform;
    if (!is_buffer && storage != StorageClass::UniformConstant) return std::nullopt;
    Instruction type = module_.PointeeOf(variable);
    std::string extents;
    for (int depth = 0; IsArray(type); type = module_.Definition(type[2])) {
      CheckDepth(++depth);
      extents += type.op() == Op::OpTypeArray ? fmt::format("[{}]", ElementCount(type)) : "[]";
    }
    if (!is_buffer && type.op() == Op::OpTypeInt) return std::nullopt;  // A printf string.
    if (is_buffer && type.op() != Op::OpTypeStruct)
      Fail(ErrorCode::kInvalidModule, "malformed module: a buffer must be a struct");

    Parameter resource =
        is_buffer ? ReflectBuffer(variable, type, storage) : ReflectOpaque(module_, variable, type);
    if (!is_buffer) resource.name = annotations_.Name(variable);
    if (!extents.empty())
      MakeOtherResource(resource, fmt::format("array{} of {}", extents, resource.type));
    return resource;
  }

  Parameter ReflectBuffer(Id variable, const Instruction& block, StorageClass storage) {
    Parameter buffer{.name = std::string(annotations_.Name(variable))};
    const bool is_storage = storage == StorageClass::StorageBuffer ||
                            annotations_.DecorationValue(block[1], Decoration::BufferBlock);
    buffer.kind = is_storage ? Parameter::Kind::kStorageBuffer : Parameter::Kind::kUniformBuffer;
    buffer.type = is_storage ? "buffer" : "uniform";
    if (!is_storage) ReflectMembers(block, buffer);
    if (block.size() == 3) {
      if (buffer.name.empty()) buffer.name = annotations_.MemberName(block[1], 0);
      Instruction element = module_.Definition(block[2]);
      buffer.type += ' ' + TypeName(element, 0);
      if (is_storage && IsArray(element)) buffer.pointee = ReflectElement(block, buffer.name);
      for (const Op wrapper : {Op::OpTypeRuntimeArray, Op::OpTypeArray, Op::OpTypeVector}) {
        if (element.op() == wrapper) element = module_.Definition(element[2]);
      }
      if (element.op() == Op::OpTypeInt || element.op() == Op::OpTypeFloat) {
        buffer.fields = {*ScalarField(element)};
      }
    } else {
      buffer.type += ' ' + TypeName(block, 0);
    }
    if (buffer.name.empty()) buffer.name = annotations_.Name(block[1]);
    return buffer;
  }

  /// No value unless the array's elements can be described, and are structs or have padding.
  std::optional<StructLayout> ReflectElement(const Instruction& block, const std::string& name) {
    const Instruction array = module_.Definition(block[2]);
    const Instruction element = module_.Definition(array[2]);
    const uint32_t stride =
        annotations_.DecorationValue(array[1], Decoration::ArrayStride).value_or(0);
    if (stride > StructLayout::kMaxBytes) return std::nullopt;
    FieldList list{.max_bytes = stride, .max_scalars = StructLayout::kMaxScalars};
    StructLayout layout{stride};
    if (element.op() == Op::OpTypeStruct) {
      layout.members = ListMembers(element, list);
    } else {
      AddFields(element, 0, MatrixLayoutOf(block, 0), 0, list, 1);
      uint64_t bits = 0;
      for (const Field& field : list.fields) bits += field.bits;
      if (bits / 8 == stride) return std::nullopt;
      layout.members = {{name, TypeName(element, 0), 0, list.fields}};
    }
    std::erase_if(layout.members, [](const BlockMember& member) { return member.fields.empty(); });
    const auto overhangs = [&](const Field& field) {
      return field.offset + field.bits / 8 > stride;
    };
    if (list.is_too_large || list.has_open_length || layout.members.empty() ||
        std::ranges::any_of(list.fields, overhangs)) {
      return std::nullopt;
    }
    return layout;
  }

  void ReflectMembers(const Instruction& block, Parameter& buffer) {
    FieldList list{.max_bytes = kMaxListedBlockBytes, .max_scalars = kMaxListedScalars};
    buffer.members = ListMembers(block, list);
    if (list.is_too_large || list.has_open_length) {
      for (BlockMember& member : buffer.members) member.fields.clear();
      return;
    }
    for (const Field& field : list.fields)
      buffer.size = std::max(buffer.size, field.offset + field.bits / 8);
  }

  void ReflectPushConstants(const Instruction& block) {
    if (block.op() != Op::OpTypeStruct)
      Fail(ErrorCode::kInvalidModule, "malformed module: push constants must be a struct");
    FieldList list{.max_bytes = kMaxPushConstantBytes, .max_scalars = kMaxPushConstantBytes};
    for (uint32_t member = 0; member + 2 < block.size(); ++member) {
      const Instruction type = module_.Definition(block[member + 2]);
      Parameter parameter{.name = std::string(annotations_.MemberName(block[1], member)),
                          .type = TypeName(type, 0)};
      const size_t first = list.fields.size();
      AddMemberFields(block, member, 0, list, 0);
      if (list.is_too_large) {
        Fail(ErrorCode::kLimitExceeded, "the push constants take more than the limit of {} bytes",
             kMaxPushConstantBytes);
      }
      parameter.fields.assign(list.fields.begin() + first, list.fields.end());
      parameter.offset = OffsetOf(block, member);
      for (Field& field : parameter.fields) {
        field.offset -= parameter.offset;
        parameter.size = std::max(parameter.size, field.offset + field.bits / 8);
      }
      if (type.op() == Op::OpTypePointer) {
        parameter.kind = Parameter::Kind::kBuffer;
        parameter.fields.clear();
      }
      const uint32_t end = (parameter.offset + parameter.size + 3) / 4 * 4;
      kernel_.push_constant_size = std::max(kernel_.push_constant_size, end);
      kernel_.parameters.push_back(std::move(parameter));
    }
    kernel_.argument_block_offset = 0;
    kernel_.argument_block_size = kernel_.push_constant_size;
  }

  struct MatrixLayout {
    uint64_t stride = 0;
    bool is_row_major = false;
  };

  /// The scalars of a block, as far as its limits.
  struct FieldList {
    uint64_t max_bytes = 0;
    uint64_t max_scalars = 0;
    std::vector<Field> fields{};
    uint64_t parts = 0;  ///< Scalars and all that hold them, since a struct may be empty.
    bool is_too_large = false;
    bool has_open_length = false;  ///< Of an array, which the host may choose.
  };

  std::vector<BlockMember> ListMembers(const Instruction& owner, FieldList& list) {
    std::vector<BlockMember> members;
    for (uint32_t member = 0; member + 2 < owner.size(); ++member) {
      const size_t first = list.fields.size();
      AddMemberFields(owner, member, 0, list, 0);
      members.push_back({std::string(annotations_.MemberName(owner[1], member)),
                         TypeName(module_.Definition(owner[member + 2]), 0),
                         OffsetOf(owner, member),
                         {list.fields.begin() + first, list.fields.end()}});
    }
    return members;
  }

  uint32_t OffsetOf(const Instruction& owner, uint32_t member) const {
    const std::optional<uint32_t> offset =
        annotations_.MemberDecorationValue(owner[1], member, Decoration::Offset);
    if (!offset)
      Fail(ErrorCode::kInvalidModule, "malformed module: a block's member has no offset");
    return *offset;
  }

  MatrixLayout MatrixLayoutOf(const Instruction& owner, uint32_t member) const {
    return {
        annotations_.MemberDecorationValue(owner[1], member, Decoration::MatrixStride).value_or(0),
        annotations_.MemberDecorationValue(owner[1], member, Decoration::RowMajor).has_value()};
  }

  void AddMemberFields(const Instruction& owner, uint32_t member, uint64_t base, FieldList& list,
                       int depth) {
    AddFields(module_.Definition(owner[member + 2]), base + OffsetOf(owner, member),
              MatrixLayoutOf(owner, member), 0, list, depth + 1);
  }

  /// `step` is the distance between a vector's components, or 0 if they are adjacent.
  void AddFields(const Instruction& type, uint64_t offset, MatrixLayout matrix, uint64_t step,
                 FieldList& list, int depth) {
    CheckDepth(depth);
    list.is_too_large |= offset >= list.max_bytes || ++list.parts > 4 * list.max_scalars ||
                         list.fields.size() >= list.max_scalars ||
                         type.op() == Op::OpTypeRuntimeArray;
    if (list.is_too_large) return;
    list.has_open_length |=
        type.op() == Op::OpTypeArray && module_.Definition(type[3]).op() != Op::OpConstant;
    if (std::optional<Field> field = ScalarField(type)) {
      field->offset = static_cast<uint32_t>(offset);
      return list.fields.push_back(*field);
    }
    if (type.op() == Op::OpTypeStruct) {
      for (uint32_t i = 0; i + 2 < type.size(); ++i) AddMemberFields(type, i, offset, list, depth);
      return;
    }
    const Instruction element = module_.Definition(type[2]);
    uint64_t stride = annotations_.DecorationValue(type[1], Decoration::ArrayStride).value_or(step);
    if (type.op() == Op::OpTypeVector && step == 0) stride = PackedSize(element, depth);
    if (type.op() == Op::OpTypeMatrix) {
      stride =
          matrix.is_row_major ? PackedSize(module_.Definition(element[2]), depth) : matrix.stride;
      step = matrix.is_row_major ? matrix.stride : 0;
    }
    for (uint64_t i = 0; i < ElementCount(type) && !list.is_too_large; ++i) {
      AddFields(element, offset + i * stride, matrix, step, list, depth + 1);
    }
  }

  /// A length that only the driver can work out counts as 1.
  uint64_t ElementCount(const Instruction& type) const {
    if (type.op() == Op::OpTypeArray) return module_.ValueOf(type[3]).value_or(1);
    if (type.op() == Op::OpTypeVector || type.op() == Op::OpTypeMatrix) return type[3];
    Fail(ErrorCode::kUnsupported, "a shader variable has a type without a size ({})",
         spirv::OpName(type.op()));
  }

  /// Without padding, which is the driver's choice.
  uint64_t PackedSize(const Instruction& type, int depth) {
    CheckDepth(depth);
    if (const std::optional<Field> field = ScalarField(type)) return field->bits / 8;
    if (const auto known = sizes_.find(type[1]); known != sizes_.end()) return known->second;
    uint64_t size = 0;
    if (type.op() == Op::OpTypeStruct) {
      for (const Id member : type.From(2))
        size += PackedSize(module_.Definition(member), depth + 1);
    } else {
      size = std::min(ElementCount(type), kMaxObjectBytes + 1);
      size *= PackedSize(module_.Definition(type[2]), depth + 1);
    }
    if (size > kMaxObjectBytes)
      Fail(ErrorCode::kLimitExceeded, "a variable is larger than the limit of {} bytes",
           kMaxObjectBytes);
    return sizes_[type[1]] = size;
  }

  std::string TypeName(const Instruction& type, int depth) const {
    CheckDepth(depth);
    const auto element = [&] { return TypeName(module_.Definition(type[2]), depth + 1); };
    switch (type.op()) {
      case Op::OpTypeInt:
        return std::string(type[3] != 0 ? "int" : "uint") +
               (type[2] == 32 ? "" : fmt::format("{}_t", type[2]));
      case Op::OpTypeFloat: return type[2] == 16 ? "half" : type[2] == 32 ? "float" : "double";
      case Op::OpTypeVector: return fmt::format("{}{}", element(), type[3]);
      case Op::OpTypeMatrix: return fmt::format("{}x{}", element(), type[3]);
      case Op::OpTypeArray: return fmt::format("{}[{}]", element(), ElementCount(type));
      case Op::OpTypeRuntimeArray: return element() + "[]";
      case Op::OpTypePointer: return "buffer reference";
      default: {
        const std::string_view name = annotations_.Name(type[1]);
        return std::string(name.empty() ? "struct" : name);
      }
    }
  }

  static void CheckDepth(int depth) {
    if (depth > kMaxTypeDepth)
      Fail(ErrorCode::kLimitExceeded, "types nest deeper than the limit of {}", kMaxTypeDepth);
  }

  void ReflectLocalSize(Id function) {
    std::optional<std::array<uint32_t, 3>> size;
    std::span<const Id> constants;
    for (const Instruction& mode : module_[Section::kExecutionModes]) {
      if (mode[1] != function) continue;
      if (mode[2] == Word(spv::ExecutionMode::LocalSize)) size = {mode[3], mode[4], mode[5]};
    }
    // The built-in constant overrides the execution mode.
    for (const Instruction& global : module_[Section::kGlobals]) {
      if ((global.op() == Op::OpConstantComposite || global.op() == Op::OpSpecConstantComposite) &&
          global.size() == 6 &&
          annotations_.DecorationValue(global[2], Decoration::BuiltIn) ==
              Word(spv::BuiltIn::WorkgroupSize)) {
        constants = global.From(3);
      }
    }
    if (!size && constants.empty()) Fail(ErrorCode::kInvalidModule, "it has no work-group size");
    if (constants.empty()) {
      kernel_.required_local_size = size;
    } else {
      ReflectLocalSizeConstants(constants);
    }
    if (std::ranges::count(*kernel_.required_local_size, 0U) > 0)
      Fail(ErrorCode::kInvalidModule, "its work-group is empty");
  }

  /// The required size holds the defaults of dimensions that the host may choose.
  void ReflectLocalSizeConstants(std::span<const Id> constants) {
    std::array<uint32_t, 3>& size = kernel_.required_local_size.emplace();
    std::set<uint32_t> spec_ids;
    bool are_independent = true;
    for (uint32_t dimension = 0; dimension < 3; ++dimension) {
      const Id constant = constants[dimension];
      const std::optional<uint64_t> value = module_.ValueOf(constant);
      if (!value)
        Fail(ErrorCode::kUnsupported,
             "its work-group size is an expression that cannot be worked out");
      size[dimension] = static_cast<uint32_t>(*value);
      are_independent &= module_.Definition(constant).op() != Op::OpSpecConstantOp;
      if (const auto id = annotations_.DecorationValue(constant, Decoration::SpecId)) {
        are_independent &= spec_ids.insert(*id).second;
        kernel_.launch_constants.push_back({LaunchConstant::Kind::kLocalSize, dimension, *id});
      }
    }
    if (!are_independent) kernel_.launch_constants.clear();
  }

  const ShaderModule& module_;
  const spirv::Annotations& annotations_;
  Kernel kernel_;
  std::unordered_map<Id, uint64_t> sizes_;
};

}  // namespace

Kernel ReflectEntryPoint(const ShaderModule& module, const Instruction& entry_point,
                         std::span<const Id> functions) {
  return EntryReflector(module).Reflect(entry_point, functions);
}

std::vector<SpecConstant> ReflectSpecConstants(const ShaderModule& module) {
  std::vector<SpecConstant> constants;
  std::set<uint32_t> seen;
  for (const Instruction& global : module[Section::kGlobals]) {
    const std::optional<uint32_t> id =
        module.annotations().DecorationValue(global.result(), Decoration::SpecId);
    if (!id || !seen.insert(*id).second) continue;
    const std::optional<Field> type = ScalarField(module.Definition(global.type()));
    const std::optional<uint64_t> value = module.ValueOf(global[2]);
    if (!type || !value)
      Fail(ErrorCode::kInvalidModule,
           "malformed module: specialization constant {} is not a scalar", *id);
    constants.push_back({.id = *id,
                         .name = std::string(module.annotations().Name(global[2])),
                         .kind = type->kind,
                         .bits = type->bits,
                         .value = *value & ~uint64_t{0} >> (64 - type->bits),
                         .is_unsigned = type->is_unsigned});
  }
  return constants;
}

}  // namespace clprintf2vk
