#include "tools/arguments/parse_argument.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "tools/arguments/data_file.h"
#include "tools/arguments/image_argument.h"
#include "tools/arguments/usage_error.h"

namespace clprintf2vk {
namespace {

constexpr size_t kNowhere = std::string_view::npos;
/// The most dimensions that every version of NumPy opens.
constexpr size_t kMaxExtents = 32;
constexpr size_t kMaxExampleScalars = 64;
constexpr NumberType kCount{NumberType::Kind::kUnsigned, 64};
constexpr std::string_view kLocalPrefix = "local:";
constexpr std::string_view kSamplerWord = "sampler";
constexpr std::string_view kNull = "null";

std::string_view Trim(std::string_view text) {
  constexpr std::string_view kBlanks = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(kBlanks), text.size()));
  return text.substr(0, text.find_last_not_of(kBlanks) + 1);
}

/// The items of a list, parted by commas outside parentheses. Braces only group, so they are
/// dropped: a struct's scalars are the same list however they nest.
std::vector<std::string_view> SplitList(std::string_view text) {
  std::vector<std::string_view> items;
  int parentheses = 0;
  int braces = 0;
  size_t start = 0;
  for (size_t i = 0; i <= text.size() && parentheses >= 0 && braces >= 0; ++i) {
    const char c = i < text.size() ? text[i] : ',';
    parentheses += c == '(' ? 1 : c == ')' ? -1 : 0;
    if (parentheses != 0) continue;
    braces += c == '{' ? 1 : c == '}' ? -1 : 0;
    if (c != ',') continue;
    std::string_view item = Trim(text.substr(start, i - start));
    while (item.starts_with('{')) item = Trim(item.substr(1));
    while (item.ends_with('}')) item = Trim(item.substr(0, item.size() - 1));
    items.push_back(item);
    start = i + 1;
  }
  if (parentheses != 0 || braces != 0) FailUsage("the brackets in {} do not match", Quoted(text));
  if (items.back().empty()) items.pop_back();
  return items;
}

void Repeat(Array& array, uint64_t count) {
  if (array.size() > count) FailUsage("{} values do not fit in {} elements", array.size(), count);
  if (array.size() == count) return;
  size_t filled = array.bytes.size();
  array.bytes.resize(count * array.type.bytes());
  array.shape.clear();
  for (; filled != 0 && filled < array.bytes.size(); filled *= 2) {
    std::memcpy(&array.bytes[filled], array.bytes.data(),
                std::min(filled, array.bytes.size() - filled));
  }
}

Array ReadDataFile(std::string_view reference, std::optional<NumberType> type,
                   const ArgumentContext& context) {
  const std::string path(reference.substr(1));
  if (path.empty()) FailUsage("a file name must follow '@'");
  return ParseDataFile(path, context.read_file(path), type, context.warn);
}

bool IsBuffer(std::string_view text) {
  return text.starts_with('@') || (text.find('[') != kNowhere && !text.starts_with('[') &&
                                   text.find('[') < text.find_first_of("{("));
}

bool NamesPngFile(std::string_view text) {
  return text.find('@') != kNowhere && IsPngFile(std::string(text.substr(text.find('@') + 1)));
}

Array ParseBuffer(std::string_view text, const ArgumentContext& context) {
  if (text.starts_with('@')) return ReadDataFile(text, std::nullopt, context);
  const size_t open = text.find('[');
  const size_t close = text.find(']', open);
  if (close == kNowhere) FailUsage("the brackets in {} do not match", Quoted(text));
  const std::optional<NumberType> type = NumberType::Named(Trim(text.substr(0, open)));
  if (!type) {
    FailUsage(
        "{} is not an element type; use i8, u8, i16, u16, i32, u32, i64, u64, f16, f32 or f64",
        Quoted(text.substr(0, open)));
  }
  std::vector<uint64_t> shape;
  uint64_t bytes = type->bytes();
  for (const std::string_view extent : SplitList(text.substr(open + 1, close - open - 1))) {
    shape.push_back(RequireNumber(extent, kCount));
    if (shape.back() == 0) FailUsage("a buffer cannot be empty; pass null instead");
    if (shape.size() > kMaxExtents) FailUsage("a buffer has at most {} dimensions", kMaxExtents);
    if (__builtin_mul_overflow(bytes, shape.back(), &bytes) || bytes > context.max_buffer_bytes) {
      FailUsage("{} is beyond the limit of {} bytes for a buffer",
                Quoted(text.substr(0, close + 1)), context.max_buffer_bytes);
    }
  }

  Array array{*type};
  if (const std::string_view rest = Trim(text.substr(close + 1)); !rest.empty()) {
    if (rest[0] != '=') FailUsage("'=' must come between the brackets and {}", Quoted(rest));
    const std::string_view values = Trim(rest.substr(1));
    if (values.starts_with('@')) {
      array = ReadDataFile(values, type, context);
      // Repeated or cut into other rows, a picture would be noise.
      if (NamesPngFile(values) && !shape.empty() && shape != array.shape) {
        FailUsage("{} has the shape [{}]\n  note: leave the brackets empty", values.substr(1),
                  fmt::join(array.shape, ","));
      }
    } else {
      for (const std::string_view item : SplitList(values))
        array.Append(RequireNumber(item, *type));
      if (array.bytes.empty()) FailUsage("values must follow '='");
    }
  }
  if (!shape.empty()) Repeat(array, bytes / type->bytes());
  if (shape.size() > 1) array.shape = shape;
  if (array.bytes.empty()) {
    FailUsage("a buffer needs a size or values, as in '{0}[64]' or '{0}[]=1,2,3'", type->name());
  }
  return array;
}

BufferArgument AddBuffer(ParsedArgument& parsed, Array array) {
  std::string& bytes = parsed.buffers.emplace_back(std::move(array)).bytes;
  return {std::as_writable_bytes(std::span(bytes)), /*read_back=*/false};
}

NumberType PointeeOf(const Parameter& parameter) {
  const Field& field = parameter.fields.front();
  if (field.is_unsigned) return {NumberType::Kind::kUnsigned, field.bits};
  return NumberType::Of(field.kind, field.bits);
}

/// NumPy makes 64-bit arrays unless told otherwise, and a kernel would read them as nonsense.
void WarnOfOtherType(std::string_view text, const Array& array, const Parameter& parameter,
                     const ArgumentContext& context) {
  if (!text.starts_with('@') || array.type.bits == 8 || parameter.fields.empty()) return;
  const NumberType pointee = PointeeOf(parameter);
  const auto is_float = [](NumberType type) { return type.kind == NumberType::Kind::kFloat; };
  // Compilers call a pointer of any type a pointer to bytes.
  if (pointee.bits == 8) return;
  if (pointee.bits == array.type.bits && is_float(pointee) == is_float(array.type)) return;
  context.warn(
      fmt::format("{0} holds {1} values, and the parameter points to {2}\n"
                  "  note: '{2}[]=@{0}' converts them, and '{1}[]=@{0}' passes them as they are",
                  text.substr(1), array.type.name(), pointee.name()));
}

[[noreturn]] void FailKind(std::string_view text, const Parameter& parameter) {
  const char* wanted = parameter.kind == Parameter::Kind::kLocal   ? "a size of local memory"
                       : parameter.image                           ? "an image"
                       : parameter.is_sampler()                    ? "a sampler"
                       : parameter.kind != Parameter::Kind::kValue ? "a buffer"
                       : parameter.fields.size() == 1              ? "a scalar"
                                                                   : "a list of scalars";
  FailUsage("it takes {}, such as {}, and not {}", wanted, Quoted(ExampleArgument(parameter)),
            Quoted(text));
}

void ParsePointerField(std::string_view item, const Field& field, const ArgumentContext& context,
                       ParsedArgument& parsed) {
  const bool enclosed = item.starts_with('(') && item.ends_with(')');
  const std::string_view inner = enclosed ? Trim(item.substr(1, item.size() - 2)) : item;
  if (inner == kNull) return;
  if (!enclosed || !IsBuffer(inner)) {
    FailUsage(
        "a pointer field takes null or a buffer in parentheses, such as (f32[64]), and not {}",
        Quoted(item));
  }
  std::get<ValueArgument>(parsed.argument)
      .pointers.push_back({field.offset, AddBuffer(parsed, ParseBuffer(inner, context))});
}

/// The fields with a byte for each of the padding's. A module does not always tell padding from an
/// array of chars, so a list may give these too.
std::vector<Field> FieldsWithPadding(const Parameter& parameter) {
  std::vector<Field> fields = parameter.fields;
  for (const uint32_t offset : parameter.padding) fields.push_back({.bits = 8, .offset = offset});
  std::ranges::sort(fields, {}, &Field::offset);
  return fields;
}

ParsedArgument ParseValue(std::string_view text, const Parameter& parameter,
                          const ArgumentContext& context) {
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
  const std::string_view buffer = colon == kNowhere ? text : Trim(text.substr(colon + 1));
  if (!IsBuffer(buffer)) FailKind(text, parameter);
  const ImageWords words =
      ParseImageWords(SplitList(text.substr(0, colon == kNowhere ? 0 : colon)), parameter);
  Array array = ParseBuffer(buffer, context);
  const ImageShape shape = ShapeImage(array, NamesPngFile(buffer), words, *parameter.image);
  ParsedArgument parsed;
  parsed.argument = ImageArgument{AddBuffer(parsed, std::move(array)), shape, words.sampler};
  return parsed;
}

}  // namespace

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
  text = Trim(text);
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
    const uint64_t size = RequireNumber(Trim(text.substr(kLocalPrefix.size())), kCount);
    if (size == 0) FailUsage("local memory needs at least one byte");
    parsed.argument = LocalArgument{size};
  } else if (text == kNull && parameter.kind == Parameter::Kind::kBuffer) {
    parsed.argument = NullArgument{};
  } else {
    if (!IsBuffer(text)) FailKind(text, parameter);
    parsed.argument = AddBuffer(parsed, ParseBuffer(text, context));
    WarnOfOtherType(text, parsed.buffers.front(), parameter, context);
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
    std::string name = "u8";
    if (!parameter.fields.empty()) {
      name = PointeeOf(parameter).name();
    }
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
