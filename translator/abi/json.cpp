#include "translator/abi/json.h"

#include <algorithm>
#include <charconv>
#include <concepts>
#include <iterator>
#include <nlohmann/json.hpp>
#include <ranges>
#include <type_traits>
#include <utility>

#include "clprintf2vk/fail.h"
#include "translator/abi/check_reflection.h"
#include "translator/abi/schema.h"

namespace clprintf2vk::metadata {
namespace {

using Json = nlohmann::json;
/// Keeps the schema's order. It finds a key in linear time, so it is not for reading.
using OrderedJson = nlohmann::ordered_json;
using Bytes = std::vector<uint8_t>;

template <typename T>
concept Enum = std::is_enum_v<T>;
template <typename T>
concept Described = requires(int member, T object) { Describe(member, object); };

template <typename T>
bool IsDefault(const T& value) {
  if constexpr (requires { value.empty(); }) {
    return value.empty();
  } else if constexpr (requires { !value; }) {
    return !value;
  } else {
    return false;
  }
}

std::string Hex(const auto& bytes) {
  std::string hex;
  hex.reserve(2 * bytes.size());
  for (const uint8_t byte : bytes) {
    hex += "0123456789abcdef"[byte >> 4];
    hex += "0123456789abcdef"[byte & 15];
  }
  return hex;
}

bool IsUtf8(const std::string& text) {
  if (std::ranges::all_of(text, [](unsigned char c) { return c < 0x80; })) return true;
  try {
    return !Json(text).dump().empty();
  } catch (const Json::type_error&) {
    return false;
  }
}

/// Adds members to one JSON object.
class Writer {
 public:
  static OrderedJson Document(const Reflection& reflection) {
    Writer member;
    member("format", std::string(kFormatName));
    member("version", kFormatVersion);
    return std::move(member).With(reflection);
  }

  template <typename T>
  void operator()(const char* key, const T& value, bool applies = true) {
    if (applies || !IsDefault(value)) members_.emplace_back(key, Write(value));
  }

 private:
  template <Described T>
  OrderedJson With(const T& object) && {
    // The schema takes mutable objects for the reader's sake. The writer changes nothing.
    Describe(*this, const_cast<T&>(object));
    // An object that grows a member at a time copies all its values whenever it moves.
    return OrderedJson::object_t(std::move_iterator(members_.begin()),
                                 std::move_iterator(members_.end()));
  }

  static OrderedJson Write(std::integral auto value) { return value; }
  static OrderedJson Write(Enum auto value) { return Names(value).at(static_cast<size_t>(value)); }
  static OrderedJson Write(const Bytes& bytes) { return Hex(bytes); }
  static OrderedJson Write(const Described auto& object) { return Writer().With(object); }

  static OrderedJson Write(const std::string& text) {
    return IsUtf8(text) ? OrderedJson(text) : OrderedJson::object({{"hex", Hex(text)}});
  }

  template <typename T>
  static OrderedJson Write(const std::optional<T>& value) {
    return value ? Write(*value) : OrderedJson();
  }

  static OrderedJson Write(const std::ranges::range auto& list) {
    OrderedJson::array_t array;
    array.reserve(list.size());
    for (const auto& element : list) array.push_back(Write(element));
    return array;
  }

  std::vector<std::pair<std::string, OrderedJson>> members_;
};

/// Reads the members of one JSON object.
class Reader {
 public:
  explicit Reader(const Json& object) : object_(object) {}

  template <typename T>
  void operator()(const char* key, T& value, bool applies = true) {
    key_ = key;
    const auto found = object_.find(key);
    if (found != object_.end()) return Read(*found, value);
    if (applies) FailDamaged(fmt::format("'{}' is missing", key));
  }

 private:
  void Expect(bool is_right) const {
    if (!is_right) FailDamaged(fmt::format("'{}' has a value that it cannot take", key_));
  }

  const std::string& Text(const Json& json) const {
    Expect(json.is_string());
    return json.get_ref<const std::string&>();
  }

  void ReadHex(const Json& json, auto& bytes) const {
    const std::string& hex = Text(json);
    Expect(hex.size() % 2 == 0);
    bytes.resize(hex.size() / 2);
    for (size_t i = 0; i < bytes.size(); ++i) {
      const char* pair = hex.data() + 2 * i;
      uint8_t byte = 0;
      Expect(std::from_chars(pair, pair + 2, byte, 16).ptr == pair + 2);
      bytes[i] = byte;
    }
  }

  void Read(const Json& json, bool& value) const {
    Expect(json.is_boolean());
    value = json.get<bool>();
  }

  template <std::integral T>
  void Read(const Json& json, T& value) const {
    Expect(json.is_number_unsigned()
               ? std::in_range<T>(json.get<uint64_t>())
               : json.is_number_integer() && std::in_range<T>(json.get<int64_t>()));
    value = json.get<T>();
  }

  template <Enum T>
  void Read(const Json& json, T& value) const {
    const auto names = Names(T{});
    const auto found = std::find(names.begin(), names.end(), Text(json));
    Expect(found != names.end());
    value = static_cast<T>(found - names.begin());
  }

  void Read(const Json& json, Bytes& bytes) const { ReadHex(json, bytes); }

  void Read(const Json& json, std::string& text) const {
    if (json.contains("hex")) return ReadHex(json["hex"], text);
    text = Text(json);
  }

  template <typename T>
  void Read(const Json& json, std::optional<T>& value) const {
    if (!json.is_null()) Read(json, value.emplace());
  }

  template <typename T>
  void Read(const Json& json, std::vector<T>& list) const {
    Expect(json.is_array());
    for (const Json& element : json) Read(element, list.emplace_back());
  }

  void Read(const Json& json, std::array<uint32_t, 3>& triple) const {
    Expect(json.is_array() && json.size() == triple.size());
    for (size_t i = 0; i < triple.size(); ++i) Read(json[i], triple[i]);
  }

  void Read(const Json& json, Described auto& object) const {
    Expect(json.is_object());
    Reader members(json);
    Describe(members, object);
  }

  const Json& object_;
  const char* key_ = "";
};

}  // namespace

std::string ToCompactJson(const Reflection& reflection) {
  return Writer::Document(reflection).dump(-1, ' ', /*ensure_ascii=*/true);
}

}  // namespace clprintf2vk::metadata

namespace clprintf2vk {

Reflection FromJson(std::string_view text) { return metadata::ReadVersioned(text).reflection; }

metadata::Versioned metadata::ReadVersioned(std::string_view text) {
  const Json document = Json::parse(text, nullptr, /*allow_exceptions=*/false);
  if (!document.is_object()) FailDamaged("it is not a JSON object");
  Reader member(document);

  std::string format;
  uint32_t version = 0;
  member("format", format);
  member("version", version);
  if (format != kFormatName || version == 0) FailDamaged("its format is unknown");
  if (version > kFormatVersion) {
    Fail(
        ErrorCode::kUnsupported,
        "the module was translated by a newer clprintf2vk: it has format {}, and this one reads up "
        "to {}\n  note: upgrade, or translate the original module again",
        version, kFormatVersion);
  }

  Reflection reflection;
  Describe(member, reflection);
  CheckReflection(reflection);
  return {std::move(reflection), version};
}

std::string ToJson(const Reflection& reflection) {
  return metadata::Writer::Document(reflection).dump(2) + '\n';
}

}  // namespace clprintf2vk
