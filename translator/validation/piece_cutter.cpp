#include "translator/validation/piece_cutter.h"

#include <algorithm>
#include <set>
#include <utility>

#include "clprintf2vk/fail.h"
#include "translator/spirv/classify.h"
#include "translator/spirv/editor.h"
#include "translator/validation/control_flow.h"

namespace clprintf2vk::validation {
namespace {

using spirv::Id;
using spirv::Instruction;
using spirv::ModuleIndex;
using spirv::Word;
using spv::Op;

/// Otherwise an entry point might use two push constant blocks, each in a stretch of its own.
bool HasOnePushConstantAtMost(const ModuleIndex& module, std::span<const Id> ids) {
  return std::ranges::count_if(ids, [&](Id id) {
           const Instruction inst = module.Find(id);
           return inst.op() == Op::OpVariable && inst[3] == Word(spv::StorageClass::PushConstant);
         }) <= 1;
}

}  // namespace

PieceCutter::PieceCutter(std::span<const uint32_t> module, size_t piece_words)
    : module_(module),
      uses_(module_),
      piece_words_(piece_words),
      states_(module_.size()),
      attachments_(module_.bound(), ModuleIndex::kNowhere) {
  IndexModuleScope();
  for (const Range function : module_.functions()) {
    if (HasPlainControlFlow(module_, uses_, function)) Flatten(function);
  }
}

void PieceCutter::IndexModuleScope() {
  std::set<std::string_view> entry_names;
  std::vector<Id> variables;
  spirv::Section section{};
  for (Position at = 0; at < module_.size(); ++at) {
    const Instruction inst = module_[at];
    if (!spirv::IsLine(inst.op()) || section != spirv::Section::kFunctions) {
      const spirv::Section before = std::exchange(section, spirv::SectionOf(inst.op()));
      if (section < before)
        Fail(ErrorCode::kUnsupported, "{} is out of order", spirv::OpName(inst.op()));
    }
    if (inst.op() == Op::OpDecorationGroup)
      Fail(ErrorCode::kUnsupported, "a decoration group cannot be cut");
    if (inst.op() == Op::OpEntryPoint) {
      if (module_.Find(inst[2]).op() != Op::OpFunction ||
          !entry_names.insert(inst.String(3)).second ||
          !HasOnePushConstantAtMost(module_, uses_[at])) {
        Fail(ErrorCode::kUnsupported, "entry point '{}' cannot be cut", inst.String(3));
      }
      entry_functions_.push_back(module_.FunctionAt(module_.PositionOf(inst[2])));
    }
    if (inst.op() == Op::OpVariable) variables.push_back(inst[2]);
    if (inst.op() == Op::OpFunction) {
      at = module_.FunctionAt(at).end - 1;
    } else if (module_[at].result() == 0) {
      if (uses_[at].empty() || spirv::DecoratesBuiltIn(inst, spv::BuiltIn::WorkgroupSize)) {
        common_.push_back(at);
      } else {
        states_[at].next_attachment = std::exchange(attachments_[uses_[at][0]], at);
      }
    }
  }
  if (entry_functions_.empty()) Fail(ErrorCode::kInvalidModule, "the module has no entry point");
  if (module_.header()[1] < spirv::kFullInterfaceVersion &&
      !HasOnePushConstantAtMost(module_, variables)) {
    Fail(ErrorCode::kUnsupported, "the entry points do not list their push constants");
  }
}

void PieceCutter::Flatten(Range function) {
  bool has_label = false;
  for (Position at = function.begin; at < function.end; ++at) {
    const Op op = module_[at].op();
    if (op == Op::OpPhi) states_[at].form = Form::kUndefined;
    if (IsControlFlow(op) && std::exchange(has_label, true)) states_[at].form = Form::kDropped;
  }
  states_[function.end - 1].form = Form::kFlattenedEnd;
}

bool PieceCutter::Next(spirv::Words& piece) {
  if (entry_ == entry_functions_.size()) return false;
  ++piece_;
  members_.clear();
  followed_ = new_words_ = repeated_words_ = 0;
  for (const Position position : common_) Take(position);
  while (TakeStretch()) {
    resume_at_ = 0;
    if (++entry_ == entry_functions_.size()) TakeLeftovers();
    if (entry_ == entry_functions_.size() || IsFull()) break;
  }
  Write(piece);
  return true;
}

bool PieceCutter::TakeStretch() {
  const Range function = entry_functions_[entry_];
  const bool may_cut = states_[function.end - 1].form == Form::kFlattenedEnd;
  // A valid entry point has no parameters, so its label comes second.
  for (const Position frame : {function.begin, function.begin + 1, function.end - 1}) Take(frame);
  resume_at_ = std::max(resume_at_, function.begin + 1);
  do {
    Take(resume_at_++);
    if (may_cut) TakeDependencies();
  } while (resume_at_ + 1 < function.end && !(may_cut && IsFull()));
  TakeDependencies();
  return resume_at_ + 1 >= function.end;
}

// Types must differ from each other and variables are counted, so one piece has to see them all.
void PieceCutter::TakeLeftovers() {
  for (Position at = 0; at < module_.size(); ++at) {
    const Instruction inst = module_[at];
    if (inst.op() == Op::OpFunction) {
      if (states_[at].piece == 0) TakeDefinition(inst[2], at);
      at = module_.FunctionAt(at).end - 1;
    } else if (states_[at].piece == 0 || inst.op() == Op::OpVariable ||
               (module_[at].result() != 0 && inst.type() == 0 && inst.op() != Op::OpString)) {
      Take(at);
    }
  }
  TakeDependencies();
}

void PieceCutter::Take(Position position) {
  State& state = states_[position];
  if (state.piece == piece_ || state.form == Form::kDropped) return;
  (std::exchange(state.piece, piece_) == 0 ? new_words_ : repeated_words_) +=
      module_[position].size();
  members_.push_back(position);
}

void PieceCutter::TakeDependencies() {
  while (followed_ < members_.size()) {
    const Position at = members_[followed_++];
    const std::span<const Id> uses = uses_[at];
    for (const Id id : states_[at].form == Form::kUndefined ? uses.first(1) : uses) {
      TakeDefinition(id, at);
    }
    for (Position attachment = attachments_[module_[at].result()];
         attachment != ModuleIndex::kNowhere; attachment = states_[attachment].next_attachment) {
      Take(attachment);
    }
  }
}

// What is left out shows as an undefined id.
void PieceCutter::TakeDefinition(Id id, Position user) {
  const Position definition = module_.PositionOf(id);
  if (definition == ModuleIndex::kNowhere) return;
  const Instruction inst = module_[definition];
  if (states_[definition].piece == piece_) return;
  if (inst.op() == Op::OpFunction) {
    const Range function = module_.FunctionAt(definition);
    for (Position at = function.begin; at < function.end; ++at) Take(at);
  } else if (!module_.IsLocal(definition)) {
    Take(definition);
  } else if (const Range function = module_.FunctionAt(user); function.Contains(definition)) {
    Take(definition);
    if (!IsPlainType(module_, inst.type())) return;
    // An earlier stretch has checked it, and its decorations.
    states_[definition].form = Form::kUndefined;
    attachments_[id] = ModuleIndex::kNowhere;
  }
}

// What pieces share must not outweigh what is new, or the total would grow with the square.
bool PieceCutter::IsFull() const { return new_words_ >= std::max(piece_words_, repeated_words_); }

void PieceCutter::Write(spirv::Words& piece) {
  piece.assign(module_.header().begin(), module_.header().end());
  std::ranges::sort(members_);
  for (const Position at : members_) {
    const Instruction inst = module_[at];
    if (states_[at].form == Form::kUndefined) {
      spirv::Append(piece, Op::OpUndef, {inst[1], inst[2]});
      continue;
    }
    if (states_[at].form == Form::kFlattenedEnd) spirv::Append(piece, Op::OpUnreachable, {});
    piece.insert(piece.end(), inst.words().begin(), inst.words().end());
  }
}

}  // namespace clprintf2vk::validation
