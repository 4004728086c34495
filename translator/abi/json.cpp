#include "translator/abi/json.h"

#include <charconv>
#include <concepts>
#include <nlohmann/json.hpp>
#include <type_traits>
#include <utility>

#include "clprintf2vk/fail.h"
#include "translator/abi/check_reflection.h"
#include "translator/abi/schema.h"

namespace clprintf2vk::metadata {
namespace {

using Json = nlohmann::json;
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

/// Writes in schema order, and keeps small objects on one line, which nlohmann's printer cannot.
class Writer {
 public:
  explicit Writer(bool compact) : compact_(compact) {}

  std::string Document(const Reflection& reflection) && {
    Nest('{', '}', true, [&] {
      (*this)("format", std::string(kFormatName));
      (*this)("version", kFormatVersion);
      Members(reflection);
    });
    return std::move(text_);
  }

  template <typename T>
  void operator()(std::string_view key, const T& value, bool applies = true) {
    if (!applies && IsDefault(value)) return;
    Separate();
    text_.append("\"").append(key).append(compact_ ? "\":" : "\": ");
    Write(value);
  }

 private:
  struct Level {
    size_t depth = 0;
    bool broken = false;  ///< One element to a line.
    bool empty = true;
  };

  void Members(const Described auto& object) {
    // The schema takes mutable objects for the reader's sake. The writer changes nothing.
    Describe(*this, const_cast<std::remove_cvref_t<decltype(object)>&>(object));
  }

  void Nest(char open, char close, bool broken, const auto& write_elements) {
    text_ += open;
    const Level outer = std::exchange(level_, {level_.depth + 1, broken && !compact_});
    write_elements();
    const Level inner = std::exchange(level_, outer);
    if (inner.broken && !inner.empty) BreakLine();
    text_ += close;
  }

  void BreakLine() { text_.append("\n").append(2 * level_.depth, ' '); }

  void Separate() {
    if (!level_.empty) text_ += compact_ || level_.broken ? "," : ", ";
    if (level_.broken) BreakLine();
    level_.empty = false;
  }

  void WriteHex(const auto& bytes) {
    text_ += '"';
    for (const uint8_t byte : bytes) {
      text_ += "0123456789abcdef"[byte >> 4];
      text_ += "0123456789abcdef"[byte & 15];
    }
    text_ += '"';
  }

  void Write(bool value) { text_ += value ? "true" : "false"; }
  void Write(std::integral auto value) { text_ += std::to_string(value); }
  void Write(Enum auto value) { Write(std::string(Names(value).at(static_cast<size_t>(value)))); }
  void Write(const Bytes& bytes) { WriteHex(bytes); }

  void Write(const std::string& text) {
    try {
      text_ += Json(text).dump(-1, ' ', /*ensure_ascii=*/compact_);
    } catch (const Json::type_error&) {
      text_ += "{\"hex\":";
      WriteHex(text);
      text_ += '}';
    }
  }

  template <typename T>
  void Write(const std::optional<T>& value) {
    if (value) return Write(*value);
    text_ += "null";
  }

  template <typename List>
    requires requires(List list) { list.begin(); }
  void Write(const List& list) {
    Nest('[', ']', level_.broken && Described<typename List::value_type>, [&] {
      for (const auto& element : list) {
        Separate();
        Write(element);
      }
    });
  }

  template <Described T>
  void Write(const T& object) {
    constexpr bool kLarge =
        std::same_as<T, Kernel> || std::same_as<T, PrintSite> || std::same_as<T, ProgramVariable>;
    Nest('{', '}', kLarge, [&] { Members(object); });
  }

  bool compact_;
  Level level_;
  std::string text_;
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
  return Writer(/*compact=*/true).Document(reflection);
}

Reflection FromJson(std::string_view text) {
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
  return reflection;
}

}  // namespace clprintf2vk::metadata

std::string clprintf2vk::ToJson(const Reflection& reflection) {
  return metadata::Writer(/*compact=*/false).Document(reflection) + '\n';
}
