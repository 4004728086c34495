#include "translator/shader/shader_images.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <unordered_map>
#include <unordered_set>

#include "translator/spirv/image_formats.h"

namespace clprintf2vk {
namespace {

using spirv::Id;
using spirv::Instruction;
using spirv::Word;
using spv::Op;
using Kind = Parameter::Kind;

struct Dimensionality {
  std::string_view name;  ///< As GLSL's types end.
  std::optional<ImageType::Dimensions> dimensions{};
};

Dimensionality DimensionalityOf(spv::Dim dim) {
  switch (dim) {
    case spv::Dim::Dim1D: return {"1D", ImageType::Dimensions::k1D};
    case spv::Dim::Dim2D: return {"2D", ImageType::Dimensions::k2D};
    case spv::Dim::Dim3D: return {"3D", ImageType::Dimensions::k3D};
    case spv::Dim::Buffer: return {"Buffer", ImageType::Dimensions::kBuffer};
    case spv::Dim::Cube: return {"Cube"};
    case spv::Dim::Rect: return {"2DRect"};
    default: return {"Attachment"};
  }
}

ImageType::Access AccessOf(const ShaderModule& module, Id variable) {
  const auto has = [&](spv::Decoration decoration) {
    return module.annotations().Decoration(variable, decoration) != nullptr;
  };
  if (has(spv::Decoration::NonWritable)) return ImageType::Access::kRead;
  return has(spv::Decoration::NonReadable) ? ImageType::Access::kWrite
                                           : ImageType::Access::kReadWrite;
}

Parameter ReflectImage(const ShaderModule& module, Id variable, const Instruction& image,
                       bool is_combined) {
  const Instruction number = module.Definition(image[2]);
  const Dimensionality shape = DimensionalityOf(static_cast<spv::Dim>(image[3]));
  const bool is_arrayed = image[5] != 0;
  const bool is_multisampled = image[6] != 0;
  const bool is_storage = image[7] == 2;
  const spirv::DeclaredFormat* declared = spirv::FindFormat(is_storage ? image[8] : 0);
  const TexelKind texels = number.op() != Op::OpTypeInt ? TexelKind::kFloat
                           : number[3] != 0             ? TexelKind::kSigned
                                                        : TexelKind::kUnsigned;
  const bool has_format = declared == nullptr || !declared->name.empty();

  Parameter parameter{.kind = Kind::kOtherResource};
  if (has_format) parameter.type = fmt::format("{} ", declared ? declared->name : "unknown");
  if (texels != TexelKind::kFloat) parameter.type += texels == TexelKind::kSigned ? 'i' : 'u';
  parameter.type += is_storage ? "image" : is_combined ? "sampler" : "texture";
  parameter.type +=
      fmt::format("{}{}{}", shape.name, is_multisampled ? "MS" : "", is_arrayed ? "Array" : "");
  if (!shape.dimensions || is_multisampled || number[2] != 32 ||
      (has_format && (declared == nullptr || !declared->format)))
    return parameter;
  const ImageType type{.dimensions = *shape.dimensions,
                       .is_arrayed = is_arrayed,
                       .access = is_storage ? AccessOf(module, variable) : ImageType::Access::kRead,
                       .texels = texels,
                       .format = declared->format};
  const bool is_buffer = type.dimensions == ImageType::Dimensions::kBuffer;
  if (is_arrayed && (is_buffer || type.dimensions == ImageType::Dimensions::k3D)) return parameter;
  // Nothing samples a buffer, so Vulkan binds GLSL's samplerBuffer without a sampler.
  parameter.kind = is_storage                  ? Kind::kStorageImage
                   : is_combined && !is_buffer ? Kind::kCombinedTexture
                                               : Kind::kTexture;
  parameter.image = type;
  return parameter;
}

/// Where the images and samplers of some functions come from.
class Origins {
 public:
  Origins(const ShaderModule& module, std::span<const Id> functions) : module_(module) {
    for (const Id function : functions) {
      for (const Instruction& instruction : module[module.Function(function)]) {
        if (instruction.op() == Op::OpFunctionCall) NoteArguments(instruction);
      }
    }
  }

  /// The variables behind the image of `value`, or behind its sampler.
  std::vector<Id> Of(Id value, bool of_sampler) const {
    std::vector<Id> variables;
    std::unordered_set<Id> seen;
    for (std::vector<Id> pending{value}; !pending.empty();) {
      const Id id = pending.back();
      pending.pop_back();
      if (!seen.insert(id).second) continue;
      const Instruction definition = module_.Definition(id);
      switch (definition.op()) {
        case Op::OpVariable: variables.push_back(id); break;
        case Op::OpSampledImage: pending.push_back(definition[of_sampler ? 4 : 3]); break;
        case Op::OpLoad:
        case Op::OpCopyObject:
        case Op::OpImage: pending.push_back(definition[3]); break;
        default:
          if (const auto passed = arguments_.find(id); passed != arguments_.end())
            pending.insert(pending.end(), passed->second.begin(), passed->second.end());
      }
    }
    return variables;
  }

 private:
  void NoteArguments(const Instruction& call) {
    size_t position = 4;
    for (const Instruction& instruction : module_[module_.Function(call[3])]) {
      if (instruction.op() == Op::OpLabel) break;
      if (instruction.op() != Op::OpFunctionParameter) continue;
      arguments_[instruction[2]].insert(call[position++]);
    }
  }

  const ShaderModule& module_;
  std::unordered_map<Id, std::set<Id>> arguments_;  ///< By parameter.
};

bool Compares(Op op) {
  return op == Op::OpImageSampleDrefImplicitLod || op == Op::OpImageSampleDrefExplicitLod ||
         op == Op::OpImageSampleProjDrefImplicitLod || op == Op::OpImageSampleProjDrefExplicitLod ||
         op == Op::OpImageDrefGather;
}

bool Samples(Op op) {
  return (op >= Op::OpImageSampleImplicitLod && op <= Op::OpImageSampleProjDrefExplicitLod) ||
         op == Op::OpImageGather || op == Op::OpImageDrefGather;
}

bool NeedsNormalized(const Instruction& sample) {
  return sample.op() != Op::OpImageSampleExplicitLod ||
         (sample[5] & ~(Word(spv::ImageOperandsMask::Lod) | Word(spv::ImageOperandsMask::Grad))) !=
             0;
}

}  // namespace

Parameter ReflectOpaque(const ShaderModule& module, Id variable, const Instruction& type) {
  switch (type.op()) {
    case Op::OpTypeImage: return ReflectImage(module, variable, type, false);
    case Op::OpTypeSampledImage:
      return ReflectImage(module, variable, module.Definition(type[2]), true);
    case Op::OpTypeSampler: return {.kind = Kind::kTextureSampler, .type = "sampler"};
    case Op::OpTypeAccelerationStructureKHR:
      return {.kind = Kind::kOtherResource, .type = "accelerationStructureEXT"};
    default: return {.kind = Kind::kOtherResource, .type = std::string(spirv::OpName(type.op()))};
  }
}

std::vector<SampledVariables> FindSamplings(const ShaderModule& module,
                                            std::span<const Id> functions) {
  std::optional<Origins> origins;
  std::set<SampledVariables> found;
  for (const Id function : functions) {
    for (const Instruction& sample : module[module.Function(function)]) {
      if (!Samples(sample.op())) continue;
      if (!origins) origins.emplace(module, functions);
      const std::vector<Id> textures = origins->Of(sample[3], false);
      for (const Id sampler : origins->Of(sample[3], true)) {
        const bool is_combined = std::ranges::count(textures, sampler) != 0;
        for (const Id texture : textures) {
          if (is_combined && texture != sampler) continue;
          found.insert({texture, sampler, NeedsNormalized(sample), Compares(sample.op())});
        }
      }
    }
  }
  return {found.begin(), found.end()};
}

}  // namespace clprintf2vk
