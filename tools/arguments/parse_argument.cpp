#include "tools/arguments/parse_argument.h"

#include <algorithm>
#include <map>

#include "tools/arguments/fit_pointee.h"
#include "tools/arguments/image_argument.h"
#include "tools/arguments/list_text.h"
#include "tools/arguments/usage_error.h"

namespace clprintf2vk {
namespace {

constexpr size_t kNowhere = std::string_view::npos;
constexpr size_t kMaxExampleScalars = 64;
constexpr NumberType kCount{NumberType::Kind::kUnsigned, 64};
constexpr std::string_view kLocalPrefix = "local:";
constexpr std::string_view kSamplerWord = "sampler";
constexpr std::string_view kNull = "null";

BufferArgument AddBuffer(ParsedArgument& parsed, Array array) {
  std::string& bytes = parsed.buffers.emplace_back(std::move(array)).bytes;
  return {std::as_writable_bytes(std::span(bytes)), /*read_back=*/false};
}

[[noreturn]] void FailKind(std::string_view text, const Parameter& parameter) {
  const char* wanted = parameter.kind == Parameter::Kind::kLocal   ? "a size of local memory"
                       : parameter.image                           ? "an image"
                       : parameter.is_sampler()                    ? "a sampler"
                       : parameter.kind != Parameter::Kind::kValue ? "a buffer"
                       : parameter.fields.size() == 1              ? "a scalar"
                                                                   : "a list of scalars";
  const char* note =
      parameter.kind == Parameter::Kind::kUniformBuffer && text.starts_with('{')
          ? "\n  note: a list cannot be laid out if a specialization constant sizes one of the "
            "block's arrays, or if it has more than 4096 scalars\n  note: give the block's bytes, "
            "with their padding: std140 starts each element of an array at a multiple of 16"
          : "";
  FailUsage("it takes {}, such as {}, and not {}{}", wanted, Quoted(ExampleArgument(parameter)),
            Quoted(text), note);
}

void ParsePointerField(std::string_view item, const Field& field, const ArgumentContext& context,
                       ParsedArgument& parsed) {
  const bool enclosed = item.starts_with('(') && item.ends_with(')');
  const std::string_view inner = enclosed ? TrimBlanks(item.substr(1, item.size() - 2)) : item;
  if (inner == kNull) return;
  if (!enclosed || !IsBuffer(inner)) {
    FailUsage(
        "a pointer field takes null or a buffer in parentheses, such as (f32[64]), and not {}",
        Quoted(item));
  }
  std::get<ValueArgument>(parsed.argument)
      .pointers.push_back(
          {field.offset, AddBuffer(parsed, ParseBuffer(inner, std::nullopt, context))});
}

ParsedArgument ReadValue(std::string_view reference, const Parameter& parameter,
                         const ArgumentContext& context) {
  Record record{.size = parameter.size};
  std::map<uint32_t, std::string> names;
  const Record named = Record::Of(StructLayout{parameter.size, parameter.members});
  for (const Column& column : named.columns) names[column.offset] = column.name;
  const bool is_struct = parameter.type.starts_with("struct");
  for (const Field& field : parameter.fields) {
    std::string name = names[field.offset];
    if (name.empty() && is_struct) name = fmt::format("f{}", record.columns.size());
    record.columns.push_back({name, NumberType::Of(field.kind, field.bits), field.offset});
  }
  const Array array = ReadDataFileAs(reference, {.record = record}, context);
  if (array.size() != 1) {
    FailUsage("it takes one value, and {} holds {} of them", reference.substr(1), array.size());
  }
  for (const Field& field : parameter.fields) {
    if (field.kind != ScalarKind::kPointer ||
        array.BitsAt(field.offset, NumberType::Of(field)) == 0)
      continue;
    FailUsage("a pointer field can only be 0 in a file\n  note: give the struct as a list");
  }
  const std::span<const std::byte> bytes = std::as_bytes(std::span(array.bytes));
  ParsedArgument parsed;
  parsed.argument = ValueArgument{{bytes.begin(), bytes.end()}};
  return parsed;
}

ParsedArgument ParseValue(std::string_view text, const Parameter& parameter,
                          const ArgumentContext& context) {
  if (text.starts_with('@') && !parameter.fields.empty())
    return ReadValue(text, parameter, context);
  if (IsBuffer(text) || text.starts_with(kLocalPrefix)) FailKind(text, parameter);
  const std::vector<std::string_view> items = SplitList(text);
  const std::vector<Field> fields =
      items.size() == parameter.fields.size() ? parameter.fields : FieldsWithPadding(parameter);
  if (items.size() != fields.size()) {
    if (parameter.fields.size() == 1) FailKind(text, parameter);
    FailUsage("it takes {} scalars, as in {}, and {} has {}", parameter.fields.size(),
              Quoted(ExampleArgument(parameter)), Quoted(text), items.size());
  }
  ParsedArgument parsed;
  std::vector<std::byte>& bytes = parsed.argument.emplace<ValueArgument>().bytes;
  bytes.resize(parameter.size);
  for (size_t i = 0; i < items.size(); ++i) {
    const Field& field = fields[i];
    if (field.kind == ScalarKind::kPointer) {
      ParsePointerField(items[i], field, context, parsed);
      continue;
    }
    const NumberType type = NumberType::Of(field.kind, field.bits);
    const uint64_t bits = RequireNumber(items[i], type);
    std::memcpy(&bytes[field.offset], &bits, type.bytes());
  }
  return parsed;
}

/// A uniform block as if it were a struct that is passed by value, if its scalars are known.
std::optional<Parameter> BlockAsValue(const Parameter& parameter) {
  if (parameter.kind != Parameter::Kind::kUniformBuffer) return std::nullopt;
  Parameter value{.size = parameter.size};
  for (const BlockMember& member : parameter.members)
    value.fields.insert(value.fields.end(), member.fields.begin(), member.fields.end());
  if (value.fields.empty()) return std::nullopt;
  return value;
}

ParsedArgument ParseBlock(std::string_view text, const Parameter& block,
                          const ArgumentContext& context) {
  const ParsedArgument value = ParseValue(text, block, context);
  if (!value.buffers.empty())
    FailUsage(
        "a buffer reference in a uniform block can only be null\n  note: make it a push constant");
  const std::vector<std::byte>& bytes = std::get<ValueArgument>(value.argument).bytes;
  ParsedArgument parsed;
  parsed.argument =
      AddBuffer(parsed, {{NumberType::Kind::kUnsigned, 8},
                         {reinterpret_cast<const char*>(bytes.data()), bytes.size()}});
  return parsed;
}

/// A buffer, perhaps after words and a colon.
ParsedArgument ParseImage(std::string_view text, const Parameter& parameter,
                          const ArgumentContext& context) {
  const size_t colon = text.substr(0, text.find_first_of("[@")).find(':');
  const std::string_view buffer = colon == kNowhere ? text : TrimBlanks(text.substr(colon + 1));
  if (!IsBuffer(buffer)) FailKind(text, parameter);
  const ImageWords words =
      ParseImageWords(SplitList(text.substr(0, colon == kNowhere ? 0 : colon)), parameter);
  Array array = ParseBuffer(buffer, std::nullopt, context);
  if (array.record) FailUsage("an image takes numbers, and not records");
  const ImageShape shape = ShapeImage(array, NamesPngFile(buffer), words, *parameter.image);
  ParsedArgument parsed;
  parsed.argument = ImageArgument{AddBuffer(parsed, std::move(array)), shape, words.sampler};
  return parsed;
}

}  // namespace

std::vector<Field> FieldsWithPadding(const Parameter& parameter) {
  std::vector<Field> fields = parameter.fields;
  for (const uint32_t offset : parameter.padding) fields.push_back({.bits = 8, .offset = offset});
  std::ranges::sort(fields, {}, &Field::offset);
  return fields;
}

void ParsedArgument::ReadBack(const Array& buffer) {
  const auto mark = [&](BufferArgument& candidate) {
    candidate.read_back |= static_cast<const void*>(candidate.data.data()) == buffer.bytes.data();
  };
  if (auto* whole = std::get_if<BufferArgument>(&argument)) mark(*whole);
  if (auto* image = std::get_if<ImageArgument>(&argument)) mark(image->buffer);
  if (auto* value = std::get_if<ValueArgument>(&argument)) {
    for (ValueArgument::Pointer& pointer : value->pointers) mark(pointer.buffer);
  }
}

ParsedArgument ParseArgument(std::string_view text, const Parameter& parameter,
                             const ArgumentContext& context) {
  text = TrimBlanks(text);
  if (parameter.kind == Parameter::Kind::kValue) return ParseValue(text, parameter, context);
  if (parameter.image) return ParseImage(text, parameter, context);
  if (const std::optional<Parameter> block = BlockAsValue(parameter); block && !IsBuffer(text))
    return ParseBlock(text, *block, context);
  ParsedArgument parsed;
  if (parameter.is_sampler()) {
    if (text.substr(0, text.find(':')) != kSamplerWord) FailKind(text, parameter);
    parsed.argument = ParseSampler(
        SplitList(text.substr(std::min(kSamplerWord.size() + 1, text.size()))), parameter);
  } else if (parameter.kind == Parameter::Kind::kLocal) {
    if (!text.starts_with(kLocalPrefix)) FailKind(text, parameter);
    const uint64_t size = RequireNumber(TrimBlanks(text.substr(kLocalPrefix.size())), kCount);
    if (size == 0) FailUsage("local memory needs at least one byte");
    parsed.argument = LocalArgument{size};
  } else if (text == kNull && parameter.kind == Parameter::Kind::kBuffer) {
    parsed.argument = NullArgument{};
  } else {
    if (!IsBuffer(text)) FailKind(text, parameter);
    Array array = ParseBuffer(text, ElementOf(parameter), context);
    FitPointee(array, text, parameter, context.warn);
    parsed.argument = AddBuffer(parsed, std::move(array));
  }
  return parsed;
}

std::string ExampleArgument(const Parameter& parameter) {
  if (parameter.kind == Parameter::Kind::kLocal) return "local:1024";
  if (parameter.image) return ExampleImage(*parameter.image);
  if (parameter.is_sampler()) return "sampler:clamp_to_edge,nearest";
  if (const std::optional<Parameter> block = BlockAsValue(parameter)) {
    const bool can_be_typed =
        block->fields.size() <= kMaxExampleScalars &&
        std::ranges::count(block->fields, ScalarKind::kPointer, &Field::kind) == 0;
    return can_be_typed ? ExampleArgument(*block) : fmt::format("u8[{}]", block->size);
  }
  if (parameter.kind != Parameter::Kind::kValue) {
    if (parameter.pointee && parameter.fields.empty()) return fmt::format("{}[1024]", kStructType);
    const std::string name =
        parameter.fields.empty() ? "u8" : NumberType::Of(parameter.fields.front()).name();
    return (NumberType::Named(name) ? name : "u8") + "[1024]";
  }
  std::string list;
  for (const Field& field : parameter.fields) {
    if (!list.empty()) list += ',';
    list += field.kind == ScalarKind::kPointer ? "(u8[1024])"
            : field.kind == ScalarKind::kFloat ? "1.0"
                                               : "1";
  }
  return parameter.fields.size() == 1 && list[0] != '(' ? list : "{" + list + "}";
}

}  // namespace clprintf2vk
