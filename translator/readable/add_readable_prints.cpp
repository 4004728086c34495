#include "translator/readable/add_readable_prints.h"

#include <algorithm>
#include <map>
#include <set>

#include "clprintf2vk/fail.h"
#include "translator/readable/call_parts.h"
#include "translator/readable/find_joinable.h"
#include "translator/readable/print_function.h"
#include "translator/spirv/marker.h"

// A call becomes a function with one DebugPrintf, because the layer turns each into code that is
// slow to compile. Only a choice among known strings takes a branch, with a DebugPrintf in each
// arm.

namespace clprintf2vk {
namespace {

using spirv::Id;
using spirv::Instruction;
using spirv::Section;
using spirv::Words;

/// This keeps a module's growth in proportion to its calls.
constexpr size_t kMaxBranches = 32;

constexpr std::string_view kSplit = "the text comes in several messages";
constexpr const char* kStopped =
    "<a work-item stopped at a trap, a failed assertion or an endless loop>\n";

/// How many parts, from the first, can share a function.
size_t RunLength(std::span<const CallPart> parts) {
  size_t words = 0;
  size_t branches = 1;
  for (size_t i = 0; i < parts.size(); ++i) {
    const size_t choices = std::max<size_t>(parts[i].texts.size(), 1);
    words += parts[i].words.size();
    const bool too_many = branches > 1 && choices > 1 && branches * choices > kMaxBranches;
    if (too_many || words > kMaxRunWords) return i;
    branches *= choices;
  }
  return parts.size();
}

class ReadablePrints {
 public:
  ReadablePrints(spirv::Editor& module, std::span<const PrintSite> sites, bool plain_only)
      : module_(module),
        original_(module),
        markers_(original_),
        sites_(sites),
        functions_(module),
        values_(functions_, plain_only) {
    module.Import(spirv::kDebugPrintfSet);
    for (const Instruction& instruction : original_[Section::kFunctions]) {
      if (!plain_only && markers_.KindOf(instruction) == Marker::kPreview)
        previewed_.insert(markers_.ReadPreview(instruction).site);
    }
  }

  std::vector<InexactCall> Add() {
    // A batch takes a loop, so it must stay out of the kernel's: a driver may limit how many
    // iterations a work-item has in all.
    const std::vector<bool> joinable = FindJoinableMarkers(original_, markers_);
    const std::span<const Instruction> code = original_[Section::kFunctions];
    for (size_t i = 0; i < code.size(); ++i) {
      if (markers_.KindOf(code[i]) && !joinable[i]) EndBatch();
      body_.insert(body_.end(), code[i].words().begin(), code[i].words().end());
      AddMarker(code[i]);
    }
    EndBatch();
    module_[Section::kFunctions] = std::move(body_);
    functions_.AddToModule();
    return ListShortfalls();
  }

 private:
  void AddMarker(const Instruction& instruction) {
    const std::optional<Marker> kind = markers_.KindOf(instruction);
    if (kind == Marker::kRecord) {
      const spirv::RecordMarker record = markers_.ReadRecord(instruction);
      if (!previewed_.contains(record.site)) AddCall(record.site, record.fixed);
    } else if (kind == Marker::kPreview && !values_.plain_only()) {
      const spirv::PreviewMarker preview = markers_.ReadPreview(instruction);
      AddCall(preview.site, preview.words);
    }
  }

  void AddCall(uint32_t site, std::span<const Id> words) {
    if (site == kFaultSite) return AddRun(site, {{.texts = {kStopped}}});
    if (site >= sites_.size()) Fail(ErrorCode::kInvalidModule, "a printf record names no site");
    const CallParts call = CutCall(sites_[site], words, original_);
    for (const std::string_view shortfall : call.shortfalls) NoteShortfall(site, shortfall);
    for (const CallPart& part : call.parts) {
      if (part.value) NoteShortfall(site, values_.Shortfall(*part.value));
    }
    for (std::span<const CallPart> rest = call.parts; !rest.empty();) {
      const std::span<const CallPart> parts = rest.first(RunLength(rest));
      rest = rest.subspan(parts.size());
      AddRun(site, {parts.begin(), parts.end()});
      if (!rest.empty()) NoteShortfall(site, kSplit);
    }
  }

  void AddRun(uint32_t site, const Run& run) {
    batch_.push_back(run);
    if (batch_.size() > 1 && (values_.plain_only() || !CanShareLoop(batch_))) {
      batch_.pop_back();
      EndBatch();
      batch_.push_back(run);
    }
    batch_sites_.push_back(site);
    batch_end_ = body_.size();
  }

  /// Prints the runs so far, after the marker of the last.
  void EndBatch() {
    if (batch_.empty()) return;
    const PrintFunction function = DefinePrintFunction(batch_, values_, functions_);
    for (const uint32_t site : batch_sites_) NoteShortfall(site, function.splits ? kSplit : "");
    spirv::Code call(module_);
    call.Call(function.id, ArgumentsOf(batch_));
    body_.insert(body_.begin() + static_cast<ptrdiff_t>(batch_end_), call.words().begin(),
                 call.words().end());
    batch_.clear();
    batch_sites_.clear();
  }

  void NoteShortfall(uint32_t site, std::string_view reason) {
    if (!reason.empty()) shortfalls_[site].insert(reason);
  }

  std::vector<InexactCall> ListShortfalls() const {
    std::vector<InexactCall> inexact;
    for (const auto& [site, reasons] : shortfalls_) {
      std::string& all = inexact.emplace_back(InexactCall{site}).reason;
      for (const std::string_view reason : reasons) all.append(all.empty() ? "" : "; ") += reason;
    }
    return inexact;
  }

  spirv::Editor& module_;
  spirv::ModuleIndex original_;
  spirv::MarkerReader markers_;
  std::span<const PrintSite> sites_;
  SharedFunctions functions_;
  ValueShower values_;
  std::set<uint32_t> previewed_;  ///< Sites that are shown at their preview, and not their record.
  Words body_;
  std::vector<Run> batch_;  ///< Runs that are still to be printed, from one loop.
  std::vector<uint32_t> batch_sites_;
  size_t batch_end_ = 0;
  std::map<uint32_t, std::set<std::string_view>> shortfalls_;
};

}  // namespace

std::vector<InexactCall> AddReadablePrints(spirv::Editor& module, std::span<const PrintSite> sites,
                                           bool plain_only) {
  return ReadablePrints(module, sites, plain_only).Add();
}

}  // namespace clprintf2vk
