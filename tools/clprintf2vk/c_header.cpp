#include "tools/clprintf2vk/c_header.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <set>
#include <span>
#include <vector>

namespace clprintf2vk::cli {
namespace {

constexpr std::string_view kAxes = "xyz";

bool IsAlphanumeric(char c) {
  return (c >= '0' && c <= '9') || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

/// The runs of letters and digits, joined by single underscores: C++ reserves names with two.
std::string Identifier(std::string_view text, std::string_view if_empty) {
  constexpr size_t kMaxLength = 200;
  std::string name;
  for (size_t i = 0; i < text.size() && name.size() < kMaxLength; ++i) {
    if (!IsAlphanumeric(text[i])) continue;
    if (!name.empty() && !IsAlphanumeric(text[i - 1])) name += '_';
    name += text[i];
  }
  return name.empty() ? std::string(if_empty) : name;
}

class Names {
 public:
  /// `wanted`, or that with a number if it is taken.
  std::string Take(const std::string& wanted) {
    std::string name = wanted;
    for (size_t number = used_.size(); !used_.insert(name).second; ++number) {
      name = fmt::format("{}_{}", wanted, number);
    }
    return name;
  }

 private:
  std::set<std::string> used_;
};

/// For a `//` comment, which a newline would end and a backslash or its trigraph would extend.
std::string CommentText(std::string text) {
  std::ranges::replace_if(
      text, [](char c) { return c < ' ' || c > '~' || c == '\\' || c == '?'; }, '.');
  return text;
}

template <typename T>
std::string NumberList(std::span<const T> numbers) {
  std::string list = "{";
  for (size_t i = 0; i < numbers.size(); ++i) {
    list += fmt::format("{}{:#x},", i % 8 == 0 ? "\n  " : " ", numbers[i]);
  }
  return list + "\n}";
}

/// Initializes an array of char.
std::string StringLiteral(std::string_view text) {
  constexpr size_t kLongestInC99 = 4095;
  const bool as_list = text.size() > kLongestInC99;
  std::string literal;
  for (const char c : text) {
    const std::string spelled = IsAlphanumeric(c) || c == '_'
                                    ? std::string(1, c)
                                    : fmt::format("\\{:03o}", static_cast<uint8_t>(c));
    literal += as_list ? "'" + spelled + "', " : spelled;
  }
  return as_list ? "{" + literal + "0}" : '"' + literal + '"';
}

uint32_t SizeOf(const Field& field) { return std::bit_ceil((field.bits + 7) / 8); }

/// A half is given as its bits.
std::string TypeOf(const Field& field) {
  if (field.kind == ScalarKind::kFloat && field.bits >= 32)
    return field.bits == 32 ? "float" : "double";
  const bool is_signed = field.kind == ScalarKind::kInteger && !field.is_unsigned;
  return fmt::format("{}int{}_t", is_signed ? "" : "u", 8 * SizeOf(field));
}

struct Member {
  std::string declaration;
  uint32_t offset = 0;
  uint32_t size = 0;
  std::string comment{};
};

/// The inside of a struct of `size` bytes, with its padding spelled out so that no ABI changes it.
std::string LayOut(std::vector<Member> members, uint32_t size, std::string_view indent) {
  std::ranges::sort(members, {}, &Member::offset);
  std::string text;
  uint32_t end = 0;
  const auto pad_to = [&](uint32_t offset) {
    if (offset > end) text += fmt::format("{}uint8_t padding_{}[{}];\n", indent, end, offset - end);
  };
  for (const Member& member : members) {
    pad_to(member.offset);
    text += fmt::format("{}{};{}\n", indent, member.declaration,
                        member.comment.empty() ? "" : "  // " + CommentText(member.comment));
    end = member.offset + member.size;
  }
  pad_to(std::max(size, 1U));  // C has no empty struct.
  return text;
}

/// A scalar, an array or a struct of scalars, or bytes if C would align its fields otherwise.
std::string DeclareValue(const Parameter& parameter, const std::string& name) {
  std::vector<Member> members;
  bool is_array = true;
  bool fits = !parameter.fields.empty();
  for (const Field& field : parameter.fields) {
    const uint32_t size = SizeOf(field);
    fits &= (parameter.offset | parameter.size | field.offset) % size == 0 &&
            (members.empty() || field.offset >= members.back().offset + members.back().size);
    is_array &=
        TypeOf(field) == TypeOf(parameter.fields[0]) && field.offset == members.size() * size;
    members.push_back(
        {fmt::format("{} field_{}", TypeOf(field), members.size()), field.offset, size});
  }
  if (!fits) return fmt::format("uint8_t {}[{}]", name, parameter.size);
  if (!is_array)
    return fmt::format("struct {{\n{}  }} {}", LayOut(members, parameter.size, "    "), name);
  const uint32_t count = parameter.size / members[0].size;
  return fmt::format("{} {}{}", TypeOf(parameter.fields[0]), name,
                     count > 1 ? fmt::format("[{}]", count) : "");
}

/// A specialization constant, as a member of the specialization data.
struct Constant {
  uint32_t id = 0;
  std::string name;
  std::string value;  ///< An expression.
  uint32_t size = 4;
  std::string comment{};
};

Constant Describe(const LaunchConstant& constant) {
  const uint32_t id = constant.spec_id;
  const char axis = kAxes.at(constant.dimension);
  const std::string local_size = fmt::format("launch->local_size[{}]", constant.dimension);
  switch (constant.kind) {
    using enum LaunchConstant::Kind;
    case kGroupItems:
      return {id, "group_items",
              "launch->local_size[0] * launch->local_size[1] * launch->local_size[2]"};
    case kLocalSize: return {id, fmt::format("local_size_{}", axis), local_size};
    case kEnqueuedLocalSize: return {id, fmt::format("enqueued_local_size_{}", axis), local_size};
    default: return {};  // Those that describe the device keep their defaults.
  }
}

std::string ValueOf(const LaunchField& field) {
  switch (field.kind) {
    using enum LaunchField::Kind;
    case kGlobalOffset: return fmt::format("launch->global_offset[{}]", field.dimension);
    case kGlobalSize:
      return fmt::format("launch->group_count[{0}] * UINT64_C(1) * launch->local_size[{0}]",
                         field.dimension);
    case kGroupCount: return fmt::format("launch->group_count[{}]", field.dimension);
    case kWorkDim: return "launch->work_dim";
    case kProgramData: return "launch->program_data";
    case kArgumentBlock: return "launch->argument_block";
    default: return "0";
  }
}

constexpr std::string_view kPreamble =
    R"(// Written by clprintf2vk. Its manual's page on embedding describes these names.
#ifndef {0}_clprintf2vk_h
#define {0}_clprintf2vk_h

#include <stddef.h>
#include <stdint.h>
#include <string.h>

#ifdef __GNUC__
#define {0}_static static __attribute__((unused))
#else
#define {0}_static static
#endif

enum {{ {0}_version = {1} }};  // Of the module's format.

// Include vulkan.h first to get Vulkan's own type.
#ifdef VK_VERSION_1_0
typedef VkSpecializationMapEntry {0}_entry;
#else
typedef struct {0}_entry {{ uint32_t constantID; uint32_t offset; size_t size; }} {0}_entry;
#endif

// One dispatch of whole groups. Dimensions that are not used have a size and a count of 1.
typedef struct {0}_launch {{
  uint32_t work_dim;
  uint32_t local_size[3];
  uint32_t group_count[3];  // What vkCmdDispatch takes.
  uint64_t global_offset[3];
  uint64_t program_data;    // The device address of what {0}_initialize wrote, if anything.
  uint64_t argument_block;  // The device address of the arguments, if they need a buffer.
}} {0}_launch;
)";

// The names cannot collide: after the prefix, the module's have one word, and a kernel's have the
// kernel's name and then one word. Members named by the user start with `arg_` or `spec_`, which
// keeps them apart from keywords and macros.
class HeaderWriter {
 public:
  HeaderWriter(const Translation& translation, std::string_view stem)
      : reflection_(translation.reflection), prefix_(Identifier(stem, "module")) {
    if (prefix_[0] <= '9') prefix_ = "module_" + prefix_;
    text_ = fmt::format(kPreamble, prefix_, kFormatVersion);
    WriteProgramData();
    Names kernels;
    for (const Kernel& kernel : reflection_.kernels) {
      WriteKernel(kernel, prefix_ + "_" + kernels.Take(Identifier(kernel.name, "kernel")));
    }
    Write("\n{0}_static const uint32_t {0}_words[] = {1};\n\n#endif\n", prefix_,
          NumberList<uint32_t>(translation.module));
  }

  const std::string& text() const { return text_; }

 private:
  template <typename... Args>
  void Write(fmt::format_string<Args...> format, Args&&... args) {
    text_ += fmt::format(format, std::forward<Args>(args)...);
  }

  void WriteProgramData() {
    Write(
        "\n// The program-scope data: its size in bytes, and what fills memory that has this "
        "device\n"
        "// address, which must be a multiple of 4096.\n"
        "{0}_static const uint64_t {0}_data = {1}u;\n"
        "{0}_static void {0}_initialize(void* memory, uint64_t address) {{\n"
        "  (void)memory;\n  (void)address;\n",
        prefix_, reflection_.program_data_size);
    if (reflection_.program_data_size > 0)
      Write("  memset(memory, 0, {}u);\n", reflection_.program_data_size);
    for (const ProgramVariable& variable : reflection_.program_variables) {
      if (!variable.initializer.empty()) {
        Write(
            "  {{ static const uint8_t value[] = {};\n    memcpy((uint8_t*)memory + {}u, value, "
            "sizeof value); }}\n",
            NumberList<uint8_t>(variable.initializer), variable.offset);
      }
      for (const ProgramVariable::Relocation& relocation : variable.relocations) {
        const uint64_t target =
            reflection_.program_variables.at(relocation.target).offset + relocation.addend;
        WriteStore("(uint8_t*)memory", variable.offset + relocation.offset, 8,
                   fmt::format("address + {}u", target));
      }
    }
    text_ += "}\n";
  }

  void WriteStore(std::string_view base, uint64_t offset, uint32_t size, std::string_view value) {
    Write("  {{ const uint{}_t value = {}; memcpy({} + {}u, &value, sizeof value); }}\n", 8 * size,
          value, base, offset);
  }

  void WriteKernel(const Kernel& kernel, const std::string& name) {
    Write("\n// ---- {}\n", CommentText(kernel.name));
    if (const auto& size = kernel.required_local_size) {
      Write("// It needs a local size of {} x {} x {}.\n", (*size)[0], (*size)[1], (*size)[2]);
    }
    if (kernel.required_subgroup_size)
      Write("// It needs a subgroup size of {}.\n", *kernel.required_subgroup_size);
    Write("\n{}_static const char {}_name[] = {};\n", prefix_, name, StringLiteral(kernel.name));
    Write("{}_static const char* const {}_features[] = {{\n", prefix_, name);
    for (const std::string& feature : kernel.features) Write("  {},\n", StringLiteral(feature));
    text_ += "  NULL\n};\n";

    std::vector<std::string> members;
    members.reserve(kernel.parameters.size());
    Names names;
    for (const Parameter& parameter : kernel.parameters) {
      members.push_back(
          names.Take("arg_" + Identifier(parameter.name, std::to_string(members.size()))));
    }
    WriteArguments(kernel, name, members);
    WritePushConstants(kernel, name);
    WriteSpecialization(FindConstants(kernel, members), name);
  }

  void WriteArguments(const Kernel& kernel, const std::string& name,
                      std::span<const std::string> names) {
    std::vector<Member> members;
    text_ += '\n';
    for (size_t i = 0; i < names.size(); ++i) {
      const Parameter& parameter = kernel.parameters[i];
      switch (parameter.kind) {
        using enum Parameter::Kind;
        case kValue:
          if (parameter.size == 0) break;
          members.push_back({DeclareValue(parameter, names[i]), parameter.offset, parameter.size,
                             parameter.type});
          break;
        case kBuffer:
          members.push_back({"uint64_t " + names[i], parameter.offset, 8,
                             parameter.type + ", as a device address"});
          break;
        case kImage:
          members.push_back({"uint64_t " + names[i], parameter.offset, 8,
                             parameter.type + ", as the device address of its texels"});
          members.push_back(
              {fmt::format("uint32_t extent_{}[{}]", names[i], parameter.image->coordinates()),
               parameter.offset + 8, parameter.size - 8, "its size along each coordinate"});
          break;
        case kLocal:
        case kSampler: break;
        case kStorageBuffer:
        case kUniformBuffer:
          Write("// {} is a {} buffer at set {}, binding {}.\n", names[i],
                parameter.kind == kUniformBuffer ? "uniform" : "storage", parameter.set,
                parameter.binding);
          break;
        default:
          Write("// {} is the {} at set {}, binding {}.\n", names[i], CommentText(parameter.type),
                parameter.set, parameter.binding);
      }
    }
    if (!kernel.argument_block_offset && kernel.argument_block_size > 0) {
      text_ +=
          "// Copy these to a buffer, aligned to 16 bytes, and give its address as "
          "`argument_block`.\n";
    }
    Write("typedef struct {0}_arguments {{\n{1}}} {0}_arguments;\n", name,
          LayOut(members, kernel.argument_block_size, "  "));
  }

  void WritePushConstants(const Kernel& kernel, const std::string& name) {
    Write(
        "\n// The size of the push constants, which may be 0, and what fills them.\n"
        "enum {{ {1}_bytes = {2} }};\n"
        "{0}_static void {1}_push(void* out, const {0}_launch* launch, const {1}_arguments* "
        "arguments) {{\n"
        "  (void)out;\n  (void)launch;\n  (void)arguments;\n",
        prefix_, name, kernel.push_constant_size);
    if (kernel.push_constant_size > 0) Write("  memset(out, 0, {}u);\n", kernel.push_constant_size);
    for (const LaunchField& field : kernel.launch_fields) {
      if (ValueOf(field) != "0")
        WriteStore("(uint8_t*)out", field.offset, field.size, ValueOf(field));
    }
    if (kernel.argument_block_offset && kernel.argument_block_size > 0) {
      Write("  memcpy((uint8_t*)out + {}u, arguments, {}u);\n", *kernel.argument_block_offset,
            kernel.argument_block_size);
    }
    text_ += "}\n";
  }

  std::vector<Constant> FindConstants(const Kernel& kernel,
                                      std::span<const std::string> names) const {
    std::vector<Constant> constants;
    std::set<uint32_t> ids;
    const auto add = [&](const Constant& constant) {
      if (!constant.name.empty() && ids.insert(constant.id).second) constants.push_back(constant);
    };
    for (const LaunchConstant& constant : kernel.launch_constants) add(Describe(constant));
    for (size_t i = 0; i < names.size(); ++i) {
      const Parameter& parameter = kernel.parameters[i];
      const auto add_own = [&](uint32_t initial, std::string_view meaning) {
        add({parameter.spec_id, names[i], std::to_string(initial), 4,
             fmt::format("{}: set this to {}", parameter.type, meaning)});
      };
      if (parameter.kind == Parameter::Kind::kLocal) add_own(0, "its size in bytes");
      if (parameter.kind == Parameter::Kind::kImage)
        add_own(ImageFormat().bits(), "its channel order + 256 * its channel type");
      if (parameter.kind == Parameter::Kind::kSampler)
        add_own(Sampler().bits(), "normalized + 2 * its addressing mode + 16 * linear");
    }
    Names own;
    for (const SpecConstant& constant : reflection_.spec_constants) {
      if (constant.frozen) continue;
      const bool keeps_width = kernel.is_shader && constant.kind != ScalarKind::kBool;
      const uint32_t size =
          SizeOf({.bits = keeps_width ? constant.bits : std::max(constant.bits, 32U)});
      add({constant.id, own.Take("spec_" + Identifier(constant.name, std::to_string(constant.id))),
           fmt::format("{:#x}u", constant.value), size,
           constant.kind == ScalarKind::kFloat ? "a floating-point number's bits" : ""});
    }
    return constants;
  }

  void WriteSpecialization(const std::vector<Constant>& constants, const std::string& name) {
    std::vector<Member> members;
    std::string entries;
    std::string assignments;
    uint32_t end = 0;
    for (const Constant& constant : constants) {
      const uint32_t offset = (end + constant.size - 1) / constant.size * constant.size;
      end = offset + constant.size;
      members.push_back({fmt::format("uint{}_t {}", 8 * constant.size, constant.name), offset,
                         constant.size, constant.comment});
      entries += fmt::format("  {{{}u, {}, {}}},\n", constant.id, offset, constant.size);
      assignments += fmt::format("  data.{} = {};\n", constant.name, constant.value);
    }
    Write(
        "\n// For VkSpecializationInfo: the data, how many map entries there are, and those "
        "entries.\n"
        "typedef struct {1}_specialization {{\n{2}}} {1}_specialization;\n"
        "enum {{ {1}_constants = {3} }};\n"
        "{0}_static const {0}_entry {1}_entries[] = {{\n{4}}};\n"
        "{0}_static {1}_specialization {1}_specialize(const {0}_launch* launch) {{\n"
        "  {1}_specialization data;\n  memset(&data, 0, sizeof data);\n  (void)launch;\n{5}  "
        "return data;\n}}\n",
        prefix_, name, LayOut(members, end, "  "), constants.size(),
        constants.empty() ? "  {0, 0, 0},\n" : entries, assignments);
  }

  const Reflection& reflection_;
  std::string prefix_;
  std::string text_;
};

}  // namespace

std::string WriteCHeader(const Translation& translation, std::string_view stem) {
  return HeaderWriter(translation, stem).text();
}

}  // namespace clprintf2vk::cli
