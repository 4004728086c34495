#include "runner/runtime/deliver.h"

#include <algorithm>
#include <vector>

#include "clprintf2vk/demangle.h"
#include "clprintf2vk/fail.h"
#include "runner/platform/host_memory.h"

namespace clprintf2vk::runtime {
namespace {

using Kind = Ending::Kind;

/// What was shown of a stream whose middle, if any, is missing.
struct Shown {
  DecodeSummary start;
  uint64_t last_calls = 0;
  std::string missing;  ///< Such as "about 1200". Empty if nothing is.
};

class Deliverer {
 public:
  Deliverer(const LaunchContext& launch, const RecordArea& area, const Ending& ending,
            const Output& output)
      : launch_(launch),
        kernel_(launch.module.reflection().kernels[launch.kernel]),
        area_(area),
        header_(area.header()),
        ending_(ending),
        output_(output) {}

  Shown Print(const WarningCallback& on_warning) const {
    Shown shown;
    const std::span<const uint32_t> head = area_.UsedHead();
    PrepareToRead(std::as_bytes(head));
    if (!head.empty()) shown.start = Decode(head);
    if (!area_.Overflowed() || area_.ring().empty()) return shown;

    // The ring may also hold records that the head has.
    const uint32_t head_end =
        std::find_if(head.rbegin(), head.rend(), std::identity()).base() - head.begin();
    const uint32_t end = header_.counters.cursor;
    const uint32_t ring_begin = end - std::min<size_t>(end, area_.ring().size());
    const std::vector<uint32_t> last =
        decoder().Unseal(area_.ring(), std::max(ring_begin, head_end), end, shape().site_limit);
    const DecodeSummary summary = decoder().Summarize(last);
    shown.last_calls = summary.calls;
    shown.missing = CountMissing(shown.start, summary, ring_begin - std::min(ring_begin, head_end));
    if (!shown.missing.empty() && on_warning) {
      on_warning(fmt::format("{} calls are missing here", shown.missing));
    }
    Decode(last);
    return shown;
  }

  /// Causes come before their likely effects, and the first gives the error its code.
  std::vector<Error> Problems(const Shown& shown) const {
    std::vector<Error> problems;
    const bool finished = ending_.kind == Kind::kFinished;
    const bool was_stopped = ending_.kind == Kind::kTimedOut || ending_.kind == Kind::kCancelled ||
                             ending_.kind == Kind::kProcessEnded;
    if (was_stopped) problems.push_back(EarlyEnd());
    const bool hit_loop_limit = header_.counters.hit_loop_limit != 0;
    if (hit_loop_limit) {
      problems.emplace_back(
          ErrorCode::kUnfinished,
          fmt::format("kernel '{}' hit the loop limit of {}{}", ShownName(kernel_.name),
                      launch_.device.name, LoopLimitNotes()));
    }
    if (std::optional<Error> faults = Faults()) problems.push_back(*faults);
    if (!finished && !was_stopped) problems.push_back(EarlyEnd());
    if (finished && !AllReturned() && !hit_loop_limit) problems.push_back(Shortfall());
    if (!shown.missing.empty() || header_.counters.cursor > launch_.plan.capacity) {
      problems.push_back(Loss(shown));
    }
    if (problems.empty() && (shown.start.damaged_words != 0 || header_.counters.faults != 0)) {
      problems.emplace_back(ErrorCode::kKernelFault,
                            fmt::format("kernel '{}' overwrote some of its own output{}",
                                        ShownName(kernel_.name), CheckingNote()));
    }
    return problems;
  }

 private:
  const KernelShape& shape() const { return launch_.module.Code(launch_.kernel).shape(); }
  const RecordDecoder& decoder() const {
    return launch_.module.Decoder(launch_.plan.options.work_items);
  }

  bool AllReturned() const { return header_.returned == launch_.range.WrappedItems(); }

  DecodeSummary Decode(std::span<const uint32_t> records) const {
    const DecodeOptions options{.sort = output_.sort,
                                .global_offset = launch_.range.offset,
                                .style = output_.json  ? TextStyle::kJson
                                         : output_.tag ? TextStyle::kTagged
                                                       : TextStyle::kPlain};
    if (output_.on_message) return decoder().ForEachMessage(records, options, output_.on_message);
    if (output_.on_text) return decoder().WriteText(records, options, output_.on_text);
    return decoder().Summarize(records, options);
  }

  std::string CountMissing(const DecodeSummary& start, const DecodeSummary& last,
                           uint64_t missing_words) const {
    const bool cursor_is_exact = header_.counters.cursor < StreamCounters::kCursorPeriod;
    if (ending_.kind == Kind::kFinished && AllReturned() && cursor_is_exact) {
      const uint64_t late = header_.counters.late_calls;
      return late > last.calls ? std::to_string(late - last.calls) : "";
    }
    if (missing_words == 0) return "";
    // Work-items that have not returned have not counted their calls, so go by the room taken.
    const uint64_t shown_words = header_.counters.cursor - missing_words;
    const uint64_t calls =
        missing_words * (start.calls + last.calls) / std::max<uint64_t>(shown_words, 1);
    return fmt::format("{} {}", cursor_is_exact ? "about" : "more than",
                       std::max<uint64_t>(calls, 1));
  }

  /// In JSON, they are part of the output too.
  std::optional<Error> Faults() const {
    const std::span<const uint32_t> words = area_.UsedFaults();
    if (words.empty()) return std::nullopt;
    const std::vector<FaultRecord> faults =
        RecordDecoder({}, true).Summarize(words, {.global_offset = launch_.range.offset}).faults;
    if (faults.empty()) return std::nullopt;
    const LaunchObjects objects = launch_.objects();
    const Range& range = launch_.range;
    const FaultScene scene{
        launch_.module.reflection(), kernel_, objects, range.global, range.local, range.offset};
    if (output_.json && output_.on_text && !output_.on_message)
      output_.on_text(FaultsAsJson(scene, faults));
    std::string text = DescribeFaults(scene, faults);
    if (header_.counters.faults > launch_.plan.fault_capacity) {
      text += fmt::format("\n  note: there were {} faults, and this report covers {} of them",
                          header_.counters.faults, faults.size());
    }
    return Error(ErrorCode::kKernelFault, text);
  }

  std::string CheckingNote() const {
    if (kernel_.is_shader || launch_.module.reflection().checked) return "";
    return launch_.module.translation().was_translated
               ? "\n  note: run the original module to have a bad access named"
               : "\n  note: run it with checks to have a bad access named";
  }

  Error EarlyEnd() const {
    const std::string name = ShownName(kernel_.name);
    if (ending_.kind == Kind::kTimedOut) {
      const std::string_view layer =
          "\n  note: that includes the layer's time, which for a flood can be minutes; the direct "
          "transport has none";
      return {CodeOf(ending_), fmt::format("kernel '{}' timed out after {}{}", name, ending_.detail,
                                           launch_.plan.options.uses_layer ? layer : "")};
    }
    if (ending_.kind == Kind::kCancelled) {
      return {CodeOf(ending_), fmt::format("kernel '{}' was interrupted", name)};
    }
    if (ending_.kind == Kind::kProcessEnded) {
      return {CodeOf(ending_),
              fmt::format("kernel '{}' had not finished when its process ended", name)};
    }
    const std::string_view watchdog =
        "\n  note: the device was reset, either for a bad access or because the kernel ran longer "
        "than a desktop's watchdog allows, which may be two seconds";
    const bool records_are_gone =
        ending_.kind == Kind::kCrashed && !launch_.device.shares_host_memory;
    return {CodeOf(ending_),
            fmt::format("kernel '{}' faulted ({})\n  note: {}{}{}", name, ending_.detail,
                        records_are_gone ? "whatever it printed was lost with the device's memory"
                                         : "the output is what it printed before that",
                        ending_.kind == Kind::kDeviceLost ? watchdog : "", CheckingNote())};
  }

  Error Shortfall() const {
    std::string text =
        fmt::format("kernel '{}' did not finish: {} of its {} work-items reached a return",
                    ShownName(kernel_.name), header_.returned, Volume(launch_.range.global));
    if (shape().has_barriers) {
      text +=
          "\n  note: the likely cause is a barrier that not all work-items of a group reach, as "
          "when some return before it";
    }
    if (shape().has_loops) {
      text += fmt::format("\n  note: {} cause is a loop that cannot end",
                          shape().has_barriers ? "another" : "the likely");
    }
    text += fmt::format("\n  note: if the kernel is correct, the driver of {} has cut it short",
                        launch_.device.name);
    return {ErrorCode::kUnfinished, text};
  }

  Error Loss(const Shown& shown) const {
    std::string text =
        header_.counters.cursor > launch_.plan.capacity
            ? fmt::format("kernel '{}' printed more than the limit of {} bytes of records",
                          ShownName(kernel_.name), launch_.plan.capacity * sizeof(uint32_t))
            : fmt::format(
                  "kernel '{}' printed more than can be read from a device that has not finished",
                  ShownName(kernel_.name));
    if (!shown.missing.empty()) {
      text += fmt::format(
          ": {} calls are shown, and {} more are not\n"
          "  note: they are missing between the first {} calls and the last {}",
          shown.start.calls + shown.last_calls, shown.missing, shown.start.calls, shown.last_calls);
    }
    return {ErrorCode::kOutputLost,
            text + "\n  note: print from one work-item with --only, or run a smaller range"};
  }

  const LaunchContext& launch_;
  const Kernel& kernel_;
  const RecordArea& area_;
  /// A copy, since an abandoned kernel may still be counting.
  const RecordArea::Header header_;
  const Ending& ending_;
  const Output& output_;
};

}  // namespace

Delivery Deliver(const LaunchContext& launch, const RecordArea& area, const Ending& ending,
                 const Output& output, const WarningCallback& on_warning) {
  const Deliverer deliverer(launch, area, ending, output);
  const Shown shown = deliverer.Print(on_warning);
  Delivery delivery{.calls = shown.start.calls + shown.last_calls};
  const std::vector<Error> problems = deliverer.Problems(shown);
  if (problems.empty()) return delivery;
  std::string text;
  for (const Error& problem : problems)
    text += fmt::format("{}{}", text.empty() ? "" : "\n  ", problem.what());
  delivery.failure.emplace(problems.front().code(), text);
  return delivery;
}

}  // namespace clprintf2vk::runtime
