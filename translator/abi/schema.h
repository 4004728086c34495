#pragma once

#include <algorithm>
#include <array>
#include <string_view>

#include "clprintf2vk/reflection.h"
#include "translator/abi/image_formats.h"

// The JSON form of a Reflection, stated once for the writer and the reader.
//
// Describe(member, object) calls member(key, value, applies) for each member, in order. A member
// that applies is always written and must be present. One that does not, such as the binding of a
// by-value parameter, is written only if it differs from its default. A member that is added
// within a format version must be kOptional, so that older files still open.

namespace clprintf2vk::metadata {

inline constexpr bool kOptional = false;
inline constexpr std::string_view kFormatName = "clprintf2vk-reflection";

// The names of each enumeration's values, in order.
constexpr auto Names(ScalarKind) { return std::array{"integer", "float", "bool", "pointer"}; }
constexpr auto Names(Parameter::Kind) {
  return std::array{
      "value",           "buffer",        "local",         "storage_buffer", "uniform_buffer",
      "image",           "sampler",       "storage_image", "texture",        "combined_texture",
      "texture_sampler", "other_resource"};
}
constexpr auto Names(ImageType::Dimensions) { return std::array{"1d", "2d", "3d", "buffer"}; }
constexpr auto Names(ImageType::Access) { return std::array{"read", "write", "read_write"}; }
constexpr auto Names(TexelKind) {
  return std::array{"any", "float", "signed", "unsigned", "integer"};
}
constexpr auto NamesOfRows(const auto& rows) {
  std::array<std::string_view, std::tuple_size_v<std::decay_t<decltype(rows)>>> names{};
  std::ranges::transform(rows, names.begin(), [](const auto& row) { return row.name; });
  return names;
}
constexpr auto Names(ChannelOrder) { return NamesOfRows(kOrderRows); }
constexpr auto Names(ChannelType) { return NamesOfRows(kTypeRows); }
constexpr auto Names(CheckedImageAccess::Fault) {
  return std::array{"outside", "format", "sampler"};
}
constexpr auto Names(CheckedPlace::Kind) {
  return std::array{"read",         "write",          "atomic",          "barrier",
                    "return",       "index_read",     "index_write",     "unset_store",
                    "unset_atomic", "unset_group",    "unset_branch",    "unset_address",
                    "unset_print",  "unset_declared", "unset_private",   "unset_local",
                    "division",     "lane_index",     "misaligned_read", "misaligned_write"};
}
constexpr auto Names(LaunchField::Kind) {
  return std::array{"global_offset", "global_size",  "group_count",    "group_base",
                    "work_dim",      "program_data", "argument_block", "object_table",
                    "address_map",   "shadow_table"};
}
constexpr auto Names(LaunchConstant::Kind) {
  return std::array{"group_items", "local_size", "enqueued_local_size", "device_fuses_fma",
                    "device_doubles"};
}
constexpr auto Names(PrintOperand::Kind) {
  return std::array{"integer",      "float",         "pointer",
                    "known_string", "copied_string", "pointer_or_string"};
}
constexpr auto Names(Trap::Kind) {
  return std::array{"unreachable", "trap", "assertion", "endless_loop"};
}
constexpr auto Names(PrintSite::Dialect) { return std::array{"c", "glsl"}; }

void Describe(auto& member, SourceLocation& location) {
  member("file", location.file);
  member("line", location.line);
}

void Describe(auto& member, Field& field) {
  member("kind", field.kind);
  member("bits", field.bits);
  member("offset", field.offset);
  member("is_unsigned", field.is_unsigned, kOptional);
}

void Describe(auto& member, ImageFormat& format) {
  member("order", format.order);
  member("type", format.type);
}

void Describe(auto& member, ImageType& image) {
  member("dimensions", image.dimensions);
  member("is_arrayed", image.is_arrayed);
  member("is_depth", image.is_depth);
  member("access", image.access);
  member("texels", image.texels);
  member("format", image.format, kOptional);
}

void Describe(auto& member, BlockMember& part) {
  member("name", part.name);
  member("type", part.type);
  member("offset", part.offset);
  member("fields", part.fields);
}

void Describe(auto& member, StructLayout& layout) {
  member("size", layout.size);
  member("members", layout.members);
}

void Describe(auto& member, Parameter& parameter) {
  using enum Parameter::Kind;
  member("name", parameter.name);
  member("type", parameter.type);
  member("kind", parameter.kind);
  const bool in_block =
      parameter.kind == kValue || parameter.kind == kBuffer || parameter.kind == kImage;
  const bool bound = parameter.is_descriptor();
  member("offset", parameter.offset, in_block);
  member("size", parameter.size, in_block);
  member("spec_id", parameter.spec_id,
         parameter.kind == kLocal || parameter.kind == kImage || parameter.kind == kSampler);
  member("set", parameter.set, bound);
  member("binding", parameter.binding, bound);
  member("fields", parameter.fields, parameter.kind == kValue);
  member("padding", parameter.padding, kOptional);
  member("image", parameter.image, kOptional);
  member("members", parameter.members, kOptional);
  member("pointee", parameter.pointee, kOptional);
}

void Describe(auto& member, LaunchField& field) {
  member("kind", field.kind);
  member("dimension", field.dimension, field.kind <= LaunchField::Kind::kGroupBase);
  member("offset", field.offset);
  member("size", field.size);
}

void Describe(auto& member, LaunchConstant& constant) {
  using enum LaunchConstant::Kind;
  member("kind", constant.kind);
  member("dimension", constant.dimension,
         constant.kind == kLocalSize || constant.kind == kEnqueuedLocalSize);
  member("spec_id", constant.spec_id);
}

void Describe(auto& member, SpecConstant& constant) {
  member("id", constant.id);
  member("name", constant.name);
  member("kind", constant.kind);
  member("bits", constant.bits);
  member("value", constant.value);
  member("frozen", constant.frozen);
  member("is_unsigned", constant.is_unsigned, kOptional);
}

void Describe(auto& member, ProgramVariable::Relocation& relocation) {
  member("offset", relocation.offset);
  member("target", relocation.target);
  member("addend", relocation.addend);
}

void Describe(auto& member, ProgramVariable& variable) {
  member("name", variable.name);
  member("offset", variable.offset);
  member("size", variable.size);
  member("initializer_hex", variable.initializer);
  member("relocations", variable.relocations);
}

void Describe(auto& member, PrintOperand& operand) {
  member("kind", operand.kind);
  member("bits", operand.bits);
  member("components", operand.components);
  member("strings", operand.strings, operand.kind == PrintOperand::Kind::kKnownString);
}

void Describe(auto& member, PrintSite& site) {
  member("kernel", site.kernel);
  member("location", site.location);
  member("dialect", site.dialect);
  member("format", site.format);
  member("operands", site.operands);
}

void Describe(auto& member, CheckedVariable& variable) {
  member("name", variable.name);
  member("size", variable.size);
  member("parameter", variable.parameter, kOptional);
}

void Describe(auto& member, CheckedAccess& access) {
  member("writes", access.writes);
  member("size", access.size);
  member("location", access.location);
}

void Describe(auto& member, CheckedImageAccess& access) {
  member("fault", access.fault);
  member("writes", access.writes);
  member("parameter", access.parameter);
  member("location", access.location);
}

void Describe(auto& member, CheckedPlace& place) {
  member("kind", place.kind);
  member("location", place.location);
  member("size", place.size, kOptional);
  member("align", place.align, kOptional);
  member("name", place.name, kOptional);
  member("image", place.image, kOptional);
}

void Describe(auto& member, Shadow& shadow) {
  member("group_bytes", shadow.group_bytes);
  member("local_argument_factor", shadow.local_argument_factor);
  member("cell_bytes", shadow.cell_bytes);
  member("granule", shadow.granule);
  member("written_pointers", shadow.written_pointers);
  member("writes_variables", shadow.writes_variables);
  member("writes_anywhere", shadow.writes_anywhere);
  member("written_images", shadow.written_images);
  member("tracks_releases", shadow.tracks_releases);
  member("buffer_uses", shadow.buffer_uses, kOptional);
}

void Describe(auto& member, Trap& trap) {
  member("kind", trap.kind);
  member("location", trap.location);
  member("strings", trap.strings, kOptional);
}

void Describe(auto& member, Sampling& sampling) {
  member("texture", sampling.texture);
  member("sampler", sampling.sampler);
  member("needs_normalized", sampling.needs_normalized);
}

void Describe(auto& member, Kernel& kernel) {
  member("name", kernel.name);
  member("is_shader", kernel.is_shader);
  member("parameters", kernel.parameters);
  member("push_constant_size", kernel.push_constant_size);
  member("argument_block_size", kernel.argument_block_size);
  member("argument_block_offset", kernel.argument_block_offset);
  member("launch_fields", kernel.launch_fields);
  member("launch_constants", kernel.launch_constants);
  member("required_local_size", kernel.required_local_size);
  member("required_subgroup_size", kernel.required_subgroup_size);
  member("local_memory_size", kernel.local_memory_size);
  member("local_memory_per_item", kernel.local_memory_per_item);
  member("features", kernel.features);
  member("checked_variables", kernel.checked_variables, kOptional);
  member("checked_accesses", kernel.checked_accesses, kOptional);
  member("traps", kernel.traps, kOptional);
  member("pointer_bits", kernel.pointer_bits, kOptional);
  member("samplings", kernel.samplings, kOptional);
  member("checked_image_accesses", kernel.checked_image_accesses, kOptional);
  member("checked_places", kernel.checked_places, kOptional);
  member("shadow", kernel.shadow, kOptional);
  member("table_words", kernel.table_words, kOptional);
}

void Describe(auto& member, RefusedKernel& kernel) {
  member("name", kernel.name);
  member("reason", kernel.reason);
}

void Describe(auto& member, Reflection& reflection) {
  member("kernels", reflection.kernels);
  member("refused", reflection.refused);
  member("spec_constants", reflection.spec_constants);
  member("program_data_size", reflection.program_data_size);
  member("program_variables", reflection.program_variables);
  member("checked", reflection.checked);
  member("checked_all", reflection.checked_all, kOptional);
  member("sites", reflection.sites);
}

}  // namespace clprintf2vk::metadata
