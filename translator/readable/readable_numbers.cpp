#include "translator/readable/readable_numbers.h"

#include <fmt/core.h>

#include <algorithm>

#include "translator/abi/record.h"
#include "translator/format/digits.h"
#include "translator/format/spell.h"
#include "translator/readable/readable_floats.h"

namespace clprintf2vk {
namespace {

using spirv::CodeValue;
using spirv::Id;
using spv::Op;

constexpr std::string_view kLostFlags = "the layer has no -, +, # or space flag";
/// A float's 24 bits are good for this many decimal digits.
constexpr int32_t kFloatDigits = 7;

bool HasSignFlag(const Spelling& spelling) { return spelling.plus || spelling.space; }

/// The conversion without the flags that newer layers refuse.
LayerText Convert(const Spelling& spelling, Id operand) {
  std::string text = spelling.zero && spelling.width > 0 ? "%0" : "%";
  if (spelling.width > 0) text += std::to_string(spelling.width);
  if (spelling.precision >= 0) text += fmt::format(".{}", spelling.precision);
  return LayerText().Add(text + spelling.letter, operand,
                         std::max(spelling.width, spelling.precision));
}

uint64_t BaseOf(const Spelling& spelling) {
  const char letter = spelling.LowerCaseLetter();
  return letter == 'o' ? 8 : letter == 'x' || letter == 'p' ? 16 : 10;
}

/// `%lX` and `%lo` do not work on old layers, so those digits come in groups of 32-bit conversions.
struct DigitGroup {
  uint32_t digits;
  uint32_t bits;
};

std::optional<DigitGroup> GroupOf(const Spelling& spelling, uint32_t bits) {
  if (bits > 32 && spelling.letter == 'X') return DigitGroup{8, 32};
  if (bits > 32 && spelling.letter == 'o') return DigitGroup{10, 30};
  return std::nullopt;
}

/// Layers from 1.4.309 look an operand up among the function's results, where no parameter is.
Id AsResult(CodeValue value) {
  return value.code->Value(Op::OpCopyObject, value.code->Type(value.bits), {value.id});
}

Alternatives Graded(std::vector<LayerText> texts, CodeValue forms, std::string_view shortfall) {
  return {.texts = std::move(texts), .selector = forms, .is_graded = true, .shortfall = shortfall};
}

}  // namespace

ReadableFunctions::ReadableFunctions(spirv::Editor& module) : module_(module) {
  for (const auto& capability : spirv::SplitInstructions(module[spirv::Section::kCapabilities])) {
    has_int64_ |= capability[1] == spirv::Word(spv::Capability::Int64);
  }
}

Id ReadableFunctions::Define(spirv::Code& code) { return Name(code.Finish({}, words_)); }

Id ReadableFunctions::Shared(Definer definer) {
  Id& function = shared_[definer];
  if (function == 0) function = Name(definer(module_, words_));
  return function;
}

Id ReadableFunctions::Name(Id function) {
  spirv::Words operands{function};
  spirv::AppendString(operands, fmt::format("{}{}", kReadableFunctionPrefix, function));
  spirv::Append(names_, Op::OpName, operands);
  return function;
}

void ReadableFunctions::AddToModule() {
  // Names go first, because none may follow an OpModuleProcessed.
  spirv::Words& names = module_[spirv::Section::kNames];
  names.insert(names.begin(), names_.begin(), names_.end());
  spirv::Words& functions = module_[spirv::Section::kFunctions];
  functions.insert(functions.end(), words_.begin(), words_.end());
}

ReadableNumber::ReadableNumber(ValueClass value_class, const Spelling& spelling, uint32_t bits,
                               ReadableFunctions& functions)
    : value_class_(value_class), spelling_(spelling), bits_(bits), functions_(&functions) {
  // Flags that have no effect must not cost a branch.
  const bool is_float = value_class == ValueClass::kFloat;
  spelling_.left &= spelling.width > 1;
  spelling_.zero &= !spelling.left;
  if (value_class == ValueClass::kInteger) {
    if (!spelling.IsSigned()) spelling_.plus = spelling_.space = false;
    spelling_.alternate &= BaseOf(spelling) != 10;
  } else if (is_float && spelling.LowerCaseLetter() != 'g') {
    spelling_.alternate &=
        spelling.precision == 0 || (spelling.precision < 0 && spelling.LowerCaseLetter() == 'a');
  }

  if (is_float) {
    if (bits <= 32 && HasSignFlag(spelling_)) branches_ = 2;
  } else if (value_class == ValueClass::kCharacter || (bits > 32 && !functions.has_int64())) {
    return;
  } else if (bits > 32 || value_class == ValueClass::kPointer || spelling_.left ||
             spelling_.alternate || HasSignFlag(spelling_)) {
    FindRanges();
    branches_ = ranges_.size();
  }
}

void ReadableNumber::FindRanges() {
  const bool is_signed = spelling_.IsSigned() && bits_ > 1;
  const uint64_t largest = ~uint64_t{0} >> (64 - bits_ + is_signed);
  const uint64_t base = BaseOf(spelling_);
  std::vector<uint64_t> powers{1};
  while (powers.back() <= largest / base) powers.push_back(powers.back() * base);

  if (is_signed) {
    uint64_t lowest = ~largest;
    for (auto digits = static_cast<uint32_t>(powers.size()); digits > 0; --digits) {
      AddRange(lowest, 0 - powers[digits - 1], digits);
      lowest = 1 - powers[digits - 1];
    }
  }
  AddRange(0, 0, 1);
  for (uint32_t i = 0; i < powers.size(); ++i) AddRange(powers[i], powers[i], i + 1);
}

/// Learns the text around the digits from the host formatter's spelling of a sample.
void ReadableNumber::AddRange(uint64_t lowest, uint64_t sample, uint32_t digits) {
  std::string text(MaxBytes(spelling_), '\0');
  text.resize(SpellNumber(text.data(), value_class_, spelling_, sample, bits_) - text.data());
  const size_t end = text.find_last_not_of(' ') + 1;
  Range range{.lowest = lowest, .before = text};
  if (sample != 0 || (end > 0 && text[end - 1] == '0')) {
    const std::optional<DigitGroup> group = GroupOf(spelling_, bits_);
    range = {lowest, text.substr(0, end - digits), group ? (digits - 1) / group->digits + 1 : 1,
             text.substr(end)};
  }
  if (ranges_.empty() || ranges_.back().before != range.before ||
      ranges_.back().digit_groups != range.digit_groups || ranges_.back().after != range.after) {
    ranges_.push_back(std::move(range));
  }
}

Alternatives ReadableNumber::Show(std::span<const CodeValue> words, bool may_branch) const {
  spirv::Code& code = *words[0].code;
  if (value_class_ == ValueClass::kCharacter) {
    return {.texts = {LayerText("\\x").Add("%02x", (words[0] & 0xFF).id)},
            .shortfall = "a run-time %c is shown as \\xNN"};
  }
  if (value_class_ != ValueClass::kFloat) return ShowInteger(words, may_branch);
  if (bits_ == 64) return ShowDouble(words[0], words[1]);
  if (bits_ == 32) return ShowFloat(words[0], may_branch);
  const Id widen = functions_->Shared(DefineWidenHalf);
  return ShowFloat({&code, code.Value(Op::OpFunctionCall, code.Type(32), {widen, words[0].id})},
                   may_branch);
}

Alternatives ReadableNumber::ShowInRanges(CodeValue value) const {
  spirv::Code& code = *value.code;
  // lavapipe 22.3 gets a signed comparison of a sign-extended 32-bit value with a constant wrong,
  // so signed values are offset and compared without a sign.
  const uint64_t offset = spelling_.IsSigned() ? uint64_t{1} << (value.bits - 1) : 0;
  CodeValue magnitude = value;
  CodeValue ordered = value;
  if (spelling_.IsSigned()) {
    ordered = value + offset;
    const CodeValue negated = value.Like(0) - value;
    magnitude = (ordered < offset).Select(negated, value);
  }
  const char letter = BaseOf(spelling_) == 10   ? 'u'
                      : spelling_.letter == 'p' ? 'x'
                                                : spelling_.letter;
  const std::optional<DigitGroup> group = GroupOf(spelling_, bits_);
  std::vector<Id> groups;  // From the least significant.
  for (uint32_t shift = 0; group && shift < bits_; shift += group->bits) {
    groups.push_back((magnitude >> shift).Resize(32).Extend(group->bits, false).id);
  }
  if (!group) groups.push_back(AsResult(magnitude));

  Alternatives result;
  for (const Range& range : ranges_) {
    LayerText& text = result.texts.emplace_back(range.before);
    for (uint32_t i = range.digit_groups; i > 0; --i) {
      text.Add(i < range.digit_groups
                   ? fmt::format("%0{}{}", group->digits, letter)
                   : fmt::format("%{}{}", value.bits > 32 && !group ? "l" : "", letter),
               groups[i - 1]);
    }
    text.Add(range.after);
    if (ranges_.size() == 1) break;

    const CodeValue index = code.Number(result.texts.size() - 1);
    result.selector = result.texts.size() == 1
                          ? index
                          : (ordered < range.lowest + offset).Select(result.selector, index);
  }
  return result;
}

LayerText ReadableNumber::ShowWord(CodeValue value) const {
  Spelling plain = spelling_;
  if (plain.letter == 'p') plain = {.letter = 'x', .alternate = true};
  if (!plain.alternate) return Convert(plain, AsResult(value));
  plain.width = 0;
  return LayerText(plain.letter == 'o' ? "0" : "0x").Add(Convert(plain, AsResult(value)));
}

Alternatives ReadableNumber::ShowInteger(std::span<const CodeValue> words, bool may_branch) const {
  const bool is_signed = spelling_.IsSigned();
  const bool use_ranges = !ranges_.empty() && (may_branch || ranges_.size() == 1);
  if (bits_ <= 32) {
    const CodeValue value = words[0].Extend(bits_, is_signed);
    if (use_ranges) return ShowInRanges(value);
    return {.texts = {ShowWord(value)}, .shortfall = ranges_.empty() ? "" : kLostFlags};
  }

  constexpr std::string_view kShortfall = "a 64-bit integer may be unpadded or in hexadecimal";
  const CodeValue low = words[0];
  const CodeValue high = words[1].Extend(bits_ - 32, is_signed);
  LayerText wide(is_signed ? "(long)" : "");
  if (functions_->has_int64()) {
    const CodeValue value = low.code->Join(low, high);
    if (use_ranges) return ShowInRanges(value);
    if (spelling_.letter != 'u' && (spelling_.letter != 'x' || spelling_.alternate)) wide.Add("0x");
    wide.Add(spelling_.letter == 'u' ? "%lu" : "%lx", value.id);
  } else {
    wide.Add("0x").Add("%08x", AsResult(high)).Add("'").Add("%08x", AsResult(low));
  }
  const CodeValue extension =
      is_signed ? low.Apply(Op::OpShiftRightArithmetic, low.Like(31)) : low.Like(0);
  const CodeValue forms = high.Equals(extension).Select((1 << kDoubleForms) - 1, kFloatAndExponent);
  const LayerText narrow = ShowWord(low);
  return Graded({narrow, narrow, narrow, wide}, forms, kShortfall);
}

Alternatives ReadableNumber::ShowFloat(CodeValue bits, bool may_branch) const {
  const Id value = bits.code->AsFloat(bits);
  Alternatives result{.texts = {Convert(spelling_, value)}};
  if (spelling_.left || spelling_.alternate || (spelling_.plus && spelling_.width > 0) ||
      (HasSignFlag(spelling_) && !may_branch)) {
    result.shortfall = kLostFlags;
  }
  if (HasSignFlag(spelling_) && may_branch) {
    Spelling after_sign = spelling_;
    after_sign.width = std::max(after_sign.width - 1, 0);
    result.texts.insert(result.texts.begin(),
                        LayerText(spelling_.plus ? "+" : " ").Add(Convert(after_sign, value)));
    result.selector = bits >> 31;
  }
  return result;
}

Alternatives ReadableNumber::ShowDouble(CodeValue low, CodeValue high) const {
  spirv::Code& code = *low.code;
  const Id narrow = functions_->Shared(DefineNarrowDouble);
  const Id narrowed = code.Value(Op::OpFunctionCall, code.VectorType(3), {narrow, low.id, high.id});
  const Id value = code.AsFloat(code.Extract(narrowed, 0));
  const Id exponent = code.Extract(narrowed, 1).id;
  CodeValue forms = code.Extract(narrowed, 2);

  // An approximation shows no digits that the float made up.
  const char style = spelling_.LowerCaseLetter();
  const Spelling rough{.letter = 'g', .precision = kFloatDigits};
  Spelling near = style == 'e' || style == 'g' ? spelling_ : rough;
  near.precision = std::min(near.precision, kFloatDigits - (style == 'e'));
  near.width = std::max(spelling_.width - 1, 0);
  std::vector<LayerText> texts{
      Convert(spelling_, value), Convert(spelling_, value),
      LayerText("~").Add(Convert(near, value)),
      LayerText("~").Add(Convert(rough, value)).Add("*2^").Add("%d", exponent)};

  const int32_t precision = spelling_.precision < 0 ? 6 : spelling_.precision;
  if (style == 'f' && precision <= 2 * kFractionGroupDigits && functions_->has_int64()) {
    const Id function = functions_->Shared(DefineSplitDouble);
    const uint64_t power = kPowersOfFive[precision];
    const Id split = code.Value(Op::OpFunctionCall, code.VectorType(4),
                                {function, low.id, high.id, code.Number(precision).id,
                                 code.Number(power).id, code.Number(power >> 32).id});
    Spelling whole = spelling_;
    whole.precision = 0;
    whole.width = std::max(whole.width - precision - (precision > 0), 0);
    LayerText& text = texts[0] = Convert(whole, code.AsFloat(code.Extract(split, 0)));
    if (precision > 0) text.Add(".");
    if (precision > kFractionGroupDigits) {
      text.Add(fmt::format("%0{}u", precision - kFractionGroupDigits), code.Extract(split, 1).id);
    }
    if (precision > 0) {
      text.Add(fmt::format("%0{}u", std::min(precision, kFractionGroupDigits)),
               code.Extract(split, 2).id);
    }
    forms = forms & ~uint32_t{kSplitAtPoint};
    forms = code.Extract(split, 3) | forms;
  }
  const bool has_flags = spelling_.left || spelling_.alternate || HasSignFlag(spelling_);
  return Graded(std::move(texts), forms,
                has_flags ? kLostFlags : "a double may be shown approximately, after a ~");
}

}  // namespace clprintf2vk
