#include "translator/passes/lower_printf.h"

#include <algorithm>
#include <map>
#include <set>

#include "clprintf2vk/fail.h"
#include "translator/abi/record.h"
#include "translator/format/binding.h"
#include "translator/ir/launch.h"
#include "translator/ir/marker.h"
#include "translator/passes/copied_string.h"
#include "translator/passes/known_strings.h"

namespace clprintf2vk {
namespace {

using ir::Builder;
using ir::Inst;
using ir::Op;
using ir::Value;
using ir::Values;
using Kind = PrintOperand::Kind;

constexpr uint32_t kFailed = 0xFFFFFFFF;

struct Argument {
  PrintOperand type;
  ir::Space space;
  Values scalars;
};

bool IsPointer(const Argument& argument) {
  return argument.type.kind == Kind::kPointer && argument.type.components == 1;
}

/// The most bytes that a `%.*s` reads if it takes this operand. A negative precision counts as
/// none, and as unsigned it is larger than any copy. After any other type the host prints an error.
Value AsPrecision(Builder& b, const Argument& argument) {
  if (argument.type.kind != Kind::kInteger || argument.type.components != 1) return b.U32(0);
  Value value = argument.scalars[0];
  if (value->bits > 32) value = b.Min(false, value, b.Like(value, FormatScan::kNoLimit));
  return b.Resize(value, 32, value->bits > 1);
}

/// Sends a float or half that was widened only for the call as it was before. The text is the same,
/// the record is shorter, and a device that flushes subnormals does not get the chance.
void UndoPromotion(Argument& argument) {
  const auto is_widened = [&](Value x) {
    return x->op == Op::kFConvert && x->operands[0]->bits < x->bits &&
           x->operands[0]->bits == argument.scalars[0]->operands[0]->bits;
  };
  while (argument.type.kind == Kind::kFloat && std::ranges::all_of(argument.scalars, is_widened)) {
    for (Value& scalar : argument.scalars) scalar = scalar->operands[0];
    argument.type.bits = argument.scalars[0]->bits;
  }
}

/// One record in the making.
class Record {
 public:
  explicit Record(Builder& builder) : b_(builder) {}

  void AddNumbers(const Values& scalars) {
    for (Value scalar : scalars) {
      words_.push_back(b_.Resize(scalar, 32));
      if (scalar->bits > 32) words_.push_back(b_.Extract(b_.Resize(scalar, 64), 32, 32));
    }
  }

  /// A pointer is shown as a cast to an integer gives it.
  void AddNumbers(const Argument& argument) {
    Values scalars = argument.scalars;
    if (argument.type.kind == Kind::kPointer && b_.module().maps_addresses()) {
      for (Value& scalar : scalars) scalar = b_.Resize(b_.ToAddress(scalar), 64);
    }
    AddNumbers(scalars);
  }

  const CopiedString& AddCopy(Value pointer, ir::Space space, Value max_bytes = nullptr) {
    if (copies_.size() == kMaxCopiedStrings) {
      Fail(ErrorCode::kLimitExceeded, "printf copies more than the limit of {} strings in one call",
           kMaxCopiedStrings);
    }
    words_.push_back(copies_.emplace_back(b_, pointer, space, max_bytes).length_word());
    return copies_.back();
  }

  /// Returns the call's result.
  Value Emit(uint32_t site, bool has_known_format) {
    if (words_.size() > kMaxFixedWords) {
      Fail(ErrorCode::kLimitExceeded, "printf's operands take more than the limit of {} bytes",
           4 * kMaxFixedWords);
    }
    Value text_words = b_.U32(0);
    for (const CopiedString& copy : copies_) text_words = b_.Add(text_words, copy.TextWords());
    Value status = ir::EmitRecordMarker(b_, site, text_words, words_);
    Values preview{b_.U32(site)};
    for (Value word : words_) preview.push_back(word);
    for (const CopiedString& copy : copies_) {
      for (Value word : copy.EmitText()) preview.push_back(word);
    }
    if (has_known_format && !copies_.empty()) ir::EmitMarker(b_, Marker::kPreview, preview);
    return status;
  }

 private:
  Builder& b_;
  Values words_;
  std::vector<CopiedString> copies_;
};

class PrintfLowering {
 public:
  PrintfLowering(ir::Function& kernel, PrintSites& result) : kernel_(kernel), result_(result) {}

  Value Lower(Builder& b, const Inst* call) {
    call_ = call;
    TakeArguments();
    try {
      return LowerCall(b);
    } catch (const Error& error) {
      throw Error(error.code(), kernel_.module.Where(call->location) + error.what());
    }
  }

 private:
  const ir::PrintCall& types() const { return kernel_.module.print_calls[call_->immediate]; }

  void TakeArguments() {
    arguments_.clear();
    auto next = call_->operands.begin() + 1;
    for (size_t i = 0; i < types().operands.size(); ++i) {
      const PrintOperand& type = types().operands[i];
      arguments_.push_back({type, types().operand_spaces[i], {next, next + type.components}});
      next += type.components;
    }
  }

  Value LowerCall(Builder& b) {
    Value format = call_->operands[0];
    std::optional<KnownStrings> known = FindKnownStrings(format);
    if (!known) return WithCopiedFormat(b);
    std::vector<std::optional<Binding>> bindings;
    for (const KnownStrings::Candidate& candidate : known->candidates) {
      try {
        bindings.push_back(candidate.text
                               ? std::optional(BindCall(*candidate.text, types().operands))
                               : std::nullopt);
      } catch (const Error&) {
        if (!known->is_overestimate) throw;
        return WithCopiedFormat(b);
      }
    }
    if (bindings.size() == 1 && !bindings[0])
      Fail(ErrorCode::kUnsupported, "printf's format is a null pointer");
    Value status = b.U32(kFailed);
    for (size_t i = 0; i < bindings.size(); ++i) {
      if (!bindings[i]) continue;
      const KnownStrings::Candidate& candidate = known->candidates[i];
      if (!known->is_overestimate) Warn(*bindings[i]);
      status = b.IfElse(
          bindings.size() == 1 ? b.Bool(true) : b.Eq(format, candidate.Pointer(b)),
          [&] { return WithKnownFormat(b, *candidate.text, *bindings[i]); },
          [&] { return status; });
    }
    return status;
  }

  void Warn(const Binding& binding) {
    for (const std::string& warning : binding.warnings) {
      std::string text = kernel_.module.Where(call_->location) + warning;
      if (warned_.insert(text).second) result_.warnings.push_back(std::move(text));
    }
  }

  Value WithKnownFormat(Builder& b, const std::string& format, const Binding& binding) {
    Record record(b);
    PrintSite site{.format = format};
    for (size_t i = 0; i < binding.uses.size(); ++i) {
      Argument argument = arguments_[i];
      if (binding.uses[i].is_string) {
        argument.type = AddString(b, record, argument, binding.uses[i]);
      } else {
        UndoPromotion(argument);
        record.AddNumbers(argument);
      }
      site.operands.push_back(std::move(argument.type));
    }
    return record.Emit(Number(std::move(site)), true);
  }

  PrintOperand AddString(Builder& b, Record& record, const Argument& argument,
                         const OperandUse& use) {
    Value pointer = b.Resize(argument.scalars[0], 64);
    const std::optional<KnownStrings> known = FindKnownStrings(pointer);
    if (!known) {
      Value max_bytes = use.max_bytes_operand ? AsPrecision(b, arguments_[*use.max_bytes_operand])
                        : use.max_bytes       ? b.U32(*use.max_bytes)
                                              : nullptr;
      record.AddCopy(pointer, argument.space, max_bytes);
      return {.kind = Kind::kCopiedString};
    }
    PrintOperand operand{.kind = Kind::kKnownString};
    Value index = b.U32(0);
    for (const KnownStrings::Candidate& candidate : known->candidates) {
      index = b.Select(b.Eq(pointer, candidate.Pointer(b)), b.U32(operand.strings.size()), index);
      operand.strings.push_back(candidate.text);
    }
    if (operand.strings.size() > 1) record.AddNumbers(Values{index});
    return operand;
  }

  /// For each pointer operand, the most bytes that `format` prints from it.
  Values StringLimits(Builder& b, const CopiedString& format) const {
    if (std::ranges::none_of(arguments_, IsPointer)) return {};
    std::vector<FormatScan::Operand> operands;
    operands.reserve(arguments_.size());
    for (const Argument& argument : arguments_)
      operands.push_back({IsPointer(argument), AsPrecision(b, argument)});
    return format.ScanAsFormat(FormatScan(b, operands));
  }

  /// Only the format can tell `%s` from `%p`, so the kernel reads it to know which pointers to
  /// follow.
  Value WithCopiedFormat(Builder& b) {
    const auto emit = [&] {
      Record record(b);
      PrintSite site;
      const CopiedString format = record.AddCopy(call_->operands[0], types().format_space);
      const Values limits = StringLimits(b, format);
      auto limit = limits.begin();
      for (Argument argument : arguments_) {
        UndoPromotion(argument);
        record.AddNumbers(argument);
        if (IsPointer(argument)) {
          record.AddCopy(argument.scalars[0], argument.space, *limit++);
          argument.type.kind = Kind::kPointerOrString;
        }
        site.operands.push_back(std::move(argument.type));
      }
      return record.Emit(Number(std::move(site)), false);
    };
    return b.IfElse(b.Eq(call_->operands[0], 0), [&] { return b.U32(kFailed); }, emit);
  }

  /// The inlined copies of one call share a site wherever they agree.
  uint32_t Number(PrintSite site) {
    site.kernel = kernel_.name;
    site.location = kernel_.module.locations[call_->location];
    const auto describe = [](const std::optional<std::string>& text) {
      return text ? fmt::format("{}:{}", text->size(), *text) : "-";
    };
    std::string key = fmt::format("{} {}", call_->location, describe(site.format));
    for (const PrintOperand& operand : site.operands) {
      key += fmt::format("|{} {} {} ", static_cast<int>(operand.kind), operand.bits,
                         operand.components);
      for (const auto& text : operand.strings) key += describe(text);
    }
    kernel_.module.Spend(key.size() / 16);
    const auto [entry, is_new] =
        numbers_.try_emplace(std::move(key), result_.first_site + result_.sites.size());
    if (is_new) result_.sites.push_back(std::move(site));
    return entry->second;
  }

  ir::Function& kernel_;
  PrintSites& result_;
  const Inst* call_ = nullptr;
  std::vector<Argument> arguments_;
  std::map<std::string, uint32_t> numbers_;
  std::set<std::string> warned_;
};

}  // namespace

void LowerPrintf(ir::Function& kernel, PrintSites& result) {
  PrintfLowering lowering(kernel, result);
  ir::Rewrite(kernel, [&](Builder& b, Inst* inst) {
    return inst->op == Op::kPrintf ? lowering.Lower(b, inst) : inst;
  });
}

void MarkWorkItem(ir::Function& kernel) {
  if (!kernel.module.launch->traits().has_flat_groups || !kernel.Contains(Op::kMarker)) return;
  ir::EmitAtEntry(kernel, [](Builder& b) {
    Values id;
    for (uint32_t d = 0; d < 3; ++d) id.push_back(b.Resize(ir::RangeId(b, d), 32));
    ir::EmitMarker(b, Marker::kWorkItem, id);
  });
}

}  // namespace clprintf2vk
