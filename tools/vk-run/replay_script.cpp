#include "tools/vk-run/replay_script.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "runner/platform/files.h"
#include "tools/arguments/image_argument.h"
#include "tools/arguments/number.h"
#include "tools/arguments/parse_argument.h"
#include "tools/vk-run/shell_word.h"

namespace clprintf2vk::cli {
namespace {

namespace fs = std::filesystem;
using hosted::LaunchCaptured;
using Kind = Parameter::Kind;

/// A value with more scalars goes in a file.
constexpr size_t kMostListed = 16;
constexpr NumberType kByte{NumberType::Kind::kUnsigned, 8};

uint64_t BitsOf(const Field& field, const std::byte* value) {
  uint64_t bits = 0;
  std::memcpy(&bits, value + field.offset, NumberType::Of(field).bytes());
  return bits;
}

std::string SpellScalar(const Field& field, const std::byte* value) {
  std::string text;
  AppendNumber(text, BitsOf(field, value), NumberType::Of(field));
  return text;
}

bool HasPointers(const Parameter& value) {
  return std::ranges::count(value.fields, ScalarKind::kPointer, &Field::kind) != 0;
}

/// Whether a by-value argument holds a NaN whose bits no text gives back.
bool HasOddNan(const Parameter& parameter, const LaunchCaptured& launch) {
  if (parameter.kind != Kind::kValue) return false;
  return std::ranges::any_of(parameter.fields, [&](const Field& field) {
    const std::byte* value = &launch.block[parameter.offset];
    return field.kind == ScalarKind::kFloat &&
           ParseNumber(SpellScalar(field, value), NumberType::Of(field)).bits !=
               BitsOf(field, value);
  });
}

/// Spells a launch's arguments, as text for double quotes. None of it comes from the program.
class ArgumentWriter {
 public:
  explicit ArgumentWriter(const LaunchCaptured& launch) : launch_(launch) {}

  std::string Spell(const Parameter& parameter, size_t index) const {
    switch (parameter.kind) {
      case Kind::kLocal: return fmt::format("local:{}", launch_.local_sizes.at(index));
      case Kind::kSampler: return SpellSampler(launch_.samplers.at(index));
      case Kind::kImage:
        return fmt::format("{}=@$here/{}", SpellImage(launch_.images.at(index), *parameter.image),
                           Find(index, {})->file);
      case Kind::kValue: return SpellValue(parameter, index);
      default: return SpellBuffer(Find(index, {}), ElementOf(parameter));
    }
  }

 private:
  const LaunchCaptured::Buffer* Find(size_t parameter, const std::vector<uint32_t>& field) const {
    const auto found = std::ranges::find_if(launch_.buffers, [&](const auto& buffer) {
      return buffer.parameter == parameter && buffer.field == field;
    });
    return found == launch_.buffers.end() ? nullptr : &*found;
  }

  static NumberType ElementOf(const Parameter& parameter) {
    if (parameter.fields.empty() || parameter.pointee) return kByte;
    return NumberType::Named(NumberType::Of(parameter.fields.front()).name()).value_or(kByte);
  }

  std::string SpellBuffer(const LaunchCaptured::Buffer* buffer, NumberType element) const {
    if (buffer == nullptr || buffer->size == 0) return "null";
    const auto first =
        std::ranges::find(launch_.buffers, buffer->file, &LaunchCaptured::Buffer::file);
    if (&*first != buffer) return fmt::format("same:{}", first->parameter);
    if (buffer->size % element.bytes() != 0) element = kByte;
    return fmt::format("{}[]=@$here/{}", element.name(), buffer->file);
  }

  std::string SpellValue(const Parameter& parameter, size_t index) const {
    const std::string_view bytes(reinterpret_cast<const char*>(&launch_.block[parameter.offset]),
                                 parameter.size);
    std::vector<Field> fields = parameter.fields;
    const bool has_pointers = HasPointers(parameter);
    if (!has_pointers && (fields.size() > kMostListed || HasOddNan(parameter, launch_))) {
      const OutputFile file{fmt::format("{}/arg{}.bin", launch_.folder, index), bytes};
      WriteFiles({&file, 1});
      return fmt::format("@$here/arg{}.bin", index);
    }
    // What looks like padding may be a union's bytes.
    const auto is_set = [&](uint32_t offset) { return bytes[offset] != 0; };
    if (std::ranges::any_of(parameter.padding, is_set)) fields = FieldsWithPadding(parameter);

    std::vector<std::string> items;
    items.reserve(fields.size());
    for (const Field& field : fields) {
      items.push_back(field.kind == ScalarKind::kPointer
                          ? "(" + SpellBuffer(Find(index, {field.offset}), kByte) + ")"
                          : SpellScalar(field, &launch_.block[parameter.offset]));
    }
    return items.size() == 1 && !has_pointers ? items[0]
                                              : fmt::format("{{{}}}", fmt::join(items, ","));
  }

  const LaunchCaptured& launch_;
};

std::vector<std::string> ListOptions(const LaunchCaptured& launch, const Reflection& reflection) {
  const Kernel& kernel = reflection.kernels[0];
  const auto extent = [&](const runtime::Extent& sizes) {
    return fmt::to_string(fmt::join(std::span(sizes).first(launch.range.dimensions), ","));
  };
  std::vector<std::string> options{
      "--entry=" + ShellWord(kernel.name),
      fmt::format("--global {} --local {}", extent(launch.range.global),
                  extent(launch.range.local))};
  if (launch.range.offset != runtime::Extent{})
    options.back() += " --offset " + extent(launch.range.offset);
  for (const SpecConstant& constant : reflection.spec_constants) {
    const auto value = launch.spec_values.find(constant.id);
    if (value == launch.spec_values.end()) continue;
    options.push_back(fmt::format("--spec {}=", constant.id));
    AppendNumber(options.back(), value->second, NumberType::Of(constant.kind, constant.bits));
  }
  const ArgumentWriter writer(launch);
  for (size_t i = 0; i < kernel.parameters.size(); ++i)
    options.push_back(fmt::format("--arg \"{}\"", writer.Spell(kernel.parameters[i], i)));
  return options;
}

}  // namespace

void WriteReplayScript(const LaunchCaptured& launch, const Reflection& reflection) {
  std::string script =
      "#!/bin/sh\n"
      "# Replays a captured launch. Further options go to vk-run.\n"
      "here=$(dirname -- \"$0\")\n";
  std::vector<std::string> caveats = launch.caveats;
  for (const Parameter& parameter : reflection.kernels[0].parameters) {
    if (HasOddNan(parameter, launch) && HasPointers(parameter))
      caveats.emplace_back("a NaN in a struct with pointers has other bits in the replay");
  }
  for (const std::string& caveat : caveats)
    script += fmt::format("printf '%s\\n' {} >&2\n", ShellWord("run.sh: warning: " + caveat));
  script += fmt::format("exec vk-run \"$here/{}\" \\\n  {} \\\n  \"$@\"\n", hosted::kCapturedModule,
                        fmt::join(ListOptions(launch, reflection), " \\\n  "));
  const OutputFile file{launch.folder + "/run.sh", script};
  WriteFiles({&file, 1});
  fs::permissions(file.path, fs::perms::owner_exec | fs::perms::group_exec | fs::perms::others_exec,
                  fs::perm_options::add);
}

}  // namespace clprintf2vk::cli
