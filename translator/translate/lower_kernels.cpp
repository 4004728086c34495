#include "translator/translate/lower_kernels.h"

#include <algorithm>
#include <set>
#include <unordered_set>
#include <utility>

#include "clprintf2vk/demangle.h"
#include "clprintf2vk/fail.h"
#include "translator/abi/quirk.h"
#include "translator/checks/add_checks.h"
#include "translator/checks/check_values.h"
#include "translator/ir/launch.h"
#include "translator/passes/bind_dynamic_shared.h"
#include "translator/passes/drop_declarations.h"
#include "translator/passes/inline_calls.h"
#include "translator/passes/join_accesses.h"
#include "translator/passes/keep_lockstep.h"
#include "translator/passes/lay_out_launch.h"
#include "translator/passes/lower_collectives.h"
#include "translator/passes/lower_copies.h"
#include "translator/passes/lower_float_conversions.h"
#include "translator/passes/lower_images.h"
#include "translator/passes/lower_orderings.h"
#include "translator/passes/lower_printf.h"
#include "translator/passes/make_reducible.h"
#include "translator/passes/map_addresses.h"
#include "translator/passes/narrow_vector_stores.h"
#include "translator/passes/nest_critical_sections.h"
#include "translator/passes/place_memory.h"
#include "translator/passes/promote_constants.h"
#include "translator/passes/promote_variables.h"
#include "translator/passes/resolve_images.h"
#include "translator/passes/round_as_cuda.h"
#include "translator/passes/schedule_warps.h"
#include "translator/passes/simplify.h"
#include "translator/passes/split_accesses.h"
#include "translator/passes/split_wide_joins.h"
#include "translator/passes/structurize.h"
#include "translator/passes/widen_integers.h"
#include "translator/quirks/count_arrivals.h"
#include "translator/quirks/count_partial_subgroups.h"
#include "translator/quirks/divide_exactly.h"
#include "translator/quirks/flatten_branches.h"
#include "translator/quirks/gather_tables.h"
#include "translator/quirks/guard_loops.h"
#include "translator/quirks/hide_sign_extensions.h"
#include "translator/quirks/hide_zeros.h"
#include "translator/quirks/idle_loads.h"
#include "translator/quirks/keep_endless_loops.h"
#include "translator/quirks/keep_half_rounding.h"
#include "translator/quirks/keep_loops_rolled.h"
#include "translator/quirks/keep_subnormals.h"
#include "translator/quirks/promote_arrays.h"
#include "translator/quirks/roll_fills.h"
#include "translator/quirks/roll_library_calls.h"
#include "translator/quirks/separate_counters.h"
#include "translator/quirks/share_calls.h"
#include "translator/quirks/share_loads.h"
#include "translator/quirks/spare_iterations.h"
#include "translator/quirks/split_wide_compares.h"
#include "translator/quirks/split_wide_shifts.h"
#include "translator/quirks/unroll_arithmetic.h"
#include "translator/quirks/wrap_shuffles.h"
#include "translator/reader/cuda.h"
#include "translator/reader/float_modes.h"
#include "translator/reader/kernel_reader.h"
#include "translator/writer/writer.h"

namespace clprintf2vk {
namespace {

/// Each round of promotion frees one more level of pointers. SYCL at -O0 takes about ten.
constexpr int kMaxPromotionRounds = 40;
constexpr uint32_t kAnyHeight = ~uint32_t{0};

std::vector<ir::Function*> CalleesOf(const ir::Function& function) {
  std::vector<ir::Function*> callees;
  function.ForEachInst([&](const ir::Inst* inst) {
    if (inst->op == ir::Op::kCall) callees.push_back(inst->callee);
  });
  return callees;
}

bool HasNarrowTypes(const Target& target) {
  return target.HasFeature("shaderInt8") && target.HasFeature("shaderInt16") &&
         target.HasFeature("storageBuffer8BitAccess") &&
         target.HasFeature("storageBuffer16BitAccess");
}

class ModuleLowering {
 public:
  ModuleLowering(std::span<const uint32_t> input, TranslateOptions options, spirv::Editor& output,
                 Translation& result, const PassObserver& observer)
      : options_(std::move(options)),
        output_(output),
        result_(result),
        observer_(observer),
        library_(module_),
        reader_(input, module_, &library_),
        program_data_(result.reflection, reader_.source().has_32_bit_addresses(),
                      options_.host_addresses) {}

  void Run() {
    if (reader_.source().has_32_bit_addresses()) module_.pointer_bits = 32;
    module_.target = options_.target;
    module_.is_cuda = reader::IsCuda(reader_.source());
    module_.launch = reader_.source().is_shader() ? &ir::ShaderAbi() : &ir::KernelAbi();
    options_.check_bounds |= options_.check_all;
    options_.check_bounds &= module_.launch->traits().has_object_table;
    module_.maps_host_addresses = result_.maps_host_addresses =
        options_.host_addresses && options_.check_bounds && module_.pointer_bits == 64;
    options_.check_all &= options_.check_bounds;
    module_.tracks_lanes = options_.check_bounds;
    module_.tracks_unset = options_.check_all && module_.launch->traits().has_object_table;
    options_.narrow_types &= HasNarrowTypes(options_.target);
    reader_.DeclareSpecConstants(options_.spec_values);
    writer::ModuleWriter writer(module_, output_);
    Reflection& reflection = result_.reflection;
    std::set<std::string_view> names;
    for (const reader::EntryPoint& entry : reader_.source().entry_points()) {
      if (!options_.entry.empty() && entry.name != options_.entry) continue;
      if (!names.insert(entry.name).second)
        Fail(ErrorCode::kInvalidModule, "malformed module: two kernels are named '{}'", entry.name);
      module_.RenewAllowance();
      Kernel kernel;
      PrintSites prints{.first_site = static_cast<uint32_t>(reflection.sites.size())};
      ir::Function* function = nullptr;
      try {
        reader::CheckFloatModes(reader_.source(), entry.function, options_.target);
        function = reader::ReadKernel(reader_, entry, kernel);
        if (module_.is_cuda) reader::DescribeCudaParameters(kernel);
        LowerKernel(*function, kernel, prints);
      } catch (const Error& error) {
        reflection.refused.push_back({std::string(entry.name), error.what()});
        reader_.RollBack();
        program_data_.RollBack();
        continue;
      }
      reader_.Commit();
      program_data_.Commit();
      writer.AddKernel(*function, kernel);
      function->Release();
      for (PrintSite& site : prints.sites) reflection.sites.push_back(std::move(site));
      for (const std::string& warning : prints.warnings) {
        result_.warnings.push_back(fmt::format("kernel '{}': {}", ShownName(kernel.name), warning));
      }
      reflection.kernels.push_back(std::move(kernel));
    }
    reflection.spec_constants = reader_.spec_constants();
    reflection.checked = options_.check_bounds;
    reflection.checked_all = options_.check_all;
  }

 private:
  /// The passes in order. Prepare and Finish are the parts that library functions go through as
  /// well.
  void LowerKernel(ir::Function& function, Kernel& kernel, PrintSites& prints) {
    // Calls can multiply code without bound, so find that out before doing any of the work.
    if (InlinedSize(function) > ir::Module::kMaxInstructions) {
      Fail(ErrorCode::kLimitExceeded,
           "with its calls inlined, the code passes the limit of {} instructions\n"
           "  note: turn repeated calls into a loop",
           ir::Module::kMaxInstructions);
    }
    Prepare(function, true);
    Apply("BindDynamicShared", function, BindDynamicShared, kernel);
    // The race checker must know each access's image.
    Apply("ResolveImages", function, ResolveImages, kernel, options_.check_all);
    // Printf's strings are known only now, and must be resolved while variables still exist.
    Apply("LowerPrintf", function, LowerPrintf, prints);
    Apply("LowerCopies", function, LowerCopies);
    // A race is reported at each line that reads.
    if (SavesCompileTime() && !options_.check_all) Apply("ShareLoads", function, ShareLoads);
    // The conversions that only served printf must be gone before the rest are counted.
    Apply("Simplify", function, Simplify);
    // Ahead of all passes that add accesses and branches of their own.
    Apply("CheckValues", function, CheckValues, kernel);
    Apply("MapAddresses", function, MapAddresses, program_data_);
    // Up to here the code synchronizes as its source does, which is what a race checker must see.
    Apply("LowerOrderings", function, LowerOrderings);
    Apply("LowerCollectives", function, LowerCollectives, library_);
    Apply("MakeReducible", function, MakeReducible);
    Apply("NestCriticalSections", function, NestCriticalSections);
    Apply("KeepLockstep", function, KeepLockstep);
    const bool has_slow_loads = Has(Quirk::kLaneLoops) || Has(Quirk::kBranchingGathers);
    if (has_slow_loads && !options_.target.is_portable && !reader_.source().is_shader()) {
      const OffsetInData offset_of = std::bind_front(&ProgramData::OffsetOf, &program_data_);
      Apply("GatherTables", function, GatherTables, kernel, offset_of);
    }
    Apply("AddChecks", function, AddChecks, kernel, options_);
    Apply("RoundAsCuda", function, RoundAsCuda);
    Apply("LowerImages", function, LowerImages, kernel, library_);
    Apply("ScheduleWarps", function, ScheduleWarps);
    if (Has(Quirk::kDeletedLoops)) Apply("KeepEndlessLoops", function, KeepEndlessLoops);
    if (Has(Quirk::kFoldedZeros)) Apply("HideZeros", function, HideZeros);
    if (options_.target.is_portable && Has(Quirk::kSubgroupBarriersYield))
      Apply("CountArrivals", function, CountArrivals);
    if (Has(Quirk::kSubgroupCount)) Apply("CountPartialSubgroups", function, CountPartialSubgroups);
    if (Has(Quirk::kStrayShuffles)) Apply("WrapShuffles", function, WrapShuffles);
    Apply("MarkWorkItem", function, MarkWorkItem);
    Finish(function);
    if (MayShareCalls() && (!Has(Quirk::kLoopLimit) || HasFewIterations(function)))
      Apply("KeepLoopsRolled", function, KeepLoopsRolled);
    Apply("LayOutLaunch", function, LayOutLaunch, kernel);
    if (Has(Quirk::kLostLoopValues)) Apply("GuardLoops", function, GuardLoops);
    const bool in_pairs = SavesCompileTime();
    Apply("JoinAccesses", function, JoinAccesses, in_pairs);
    if (options_.target.is_portable && Has(Quirk::kIdleLoads))
      Apply("GuardIdleLoads", function, GuardIdleLoads);
  }

  uint64_t InlinedSize(const ir::Function& function) {
    if (const auto known = inlined_sizes_.find(&function); known != inlined_sizes_.end())
      return known->second;
    const reader::NestingGuard guard(depth_, "calls");
    uint64_t size = 0;
    function.ForEachInst([&](const ir::Inst* inst) {
      size += inst->op == ir::Op::kCall && !inst->callee->stays_call
                  ? 2 + InlinedSize(*inst->callee)
                  : 1;
    });
    return inlined_sizes_[&function] = std::min(size, ir::Module::kMaxInstructions + 1);
  }

  /// Inlines and optimizes, callees first, so that each is cleaned up once for all its callers.
  void Prepare(ir::Function& function, bool is_kernel) {
    if (prepared_.contains(&function)) return;
    const reader::NestingGuard guard(depth_, "calls");
    for (ir::Function* callee : CalleesOf(function)) Prepare(*callee, false);
    Guarded(function, [&] {
      Apply("NarrowVectorStores", function, NarrowVectorStores);
      InlineAndPromote(function, is_kernel, kAnyHeight);
      if (!MayShareCalls()) return;
      if (!MaySpendIterations()) Apply("MakeReducible", function, MakeReducible);
      if (is_kernel || function.stays_call) InlineTheRest(function, is_kernel);
    });
    prepared_.insert(&function);
  }

  bool SavesCompileTime() const {
    return Has(Quirk::kInlinedCalls) && !options_.target.is_portable;
  }

  bool MayShareCalls() const { return SavesCompileTime() && !reader_.source().is_shader(); }

  /// Whether the driver allows any number, or the caller will try again if they run out.
  bool MaySpendIterations() const {
    return options_.may_spend_iterations || !Has(Quirk::kLoopLimit);
  }

  /// Leaves the calls that could share a body, if their callee's height is below `kept_below`.
  void InlineAndPromote(ir::Function& function, bool is_kernel, uint32_t kept_below) {
    const auto keeps = [&](const ir::Function& callee) {
      return MayShareCalls() && calls_.MayShare(callee) && calls_.CalleeHeight(callee) < kept_below;
    };
    Apply("InlineCalls", function, InlineCallsExcept, keeps);
    // A call that is left may write any variable. Inlined code can bring such calls with it.
    const bool is_whole_kernel =
        is_kernel && std::ranges::all_of(CalleesOf(function), &ir::Function::stays_call);
    Apply("Simplify", function, Simplify);
    Apply("SplitWideJoins", function, SplitWideJoins);
    for (int round = 0; round < kMaxPromotionRounds; ++round) {
      if (module_.tracks_unset) DropDeclarations(function);
      const bool unrolled = UnrollShortCopies(function);
      if (!PromoteVariables(function, is_whole_kernel) && !unrolled &&
          !PromoteAddressPhis(function) && !(is_whole_kernel && PromoteConstants(function)))
        break;
      Observe("Promote", function);
      Apply("Simplify", function, Simplify);
    }
  }

  /// Inlines the calls that were left, callers first. In a large kernel they share bodies.
  void InlineTheRest(ir::Function& function, bool is_kernel) {
    const bool may_add_loops =
        is_kernel && (MaySpendIterations() || HasIterationsToSpare(function));
    const auto is_large = [&] { return may_add_loops && calls_.IsLarge(function); };
    bool adds_loops = false;
    std::optional<bool> atomics_may_wait;
    for (uint32_t height = calls_.KernelHeight(function) - 1; height != 0; --height) {
      if (is_large()) {
        Apply("MakeReducible", function, MakeReducible);
        if (!atomics_may_wait) atomics_may_wait = AtomicsMayWait(function);
        adds_loops |= ShareCalls(function, calls_, height, *atomics_may_wait);
        Apply("MakeReducible", function, MakeReducible);
      }
      InlineAndPromote(function, is_kernel, height);
    }
    if (is_kernel && calls_.IsLarge(function) && UnrollArithmetic(function)) {
      Observe("UnrollArithmetic", function);
      Apply("Simplify", function, Simplify);
    }
    if (is_large()) adds_loops |= RollLibraryCalls(function, calls_);
    Observe("ShareCalls", function);
    result_.spends_iterations |= adds_loops && Has(Quirk::kLoopLimit) && MaySpendIterations();
  }

  /// Takes a function, and those that it still calls, to what the writer accepts.
  void Finish(ir::Function& function) {
    if (function.is_structured && !broken_.contains(&function)) return;
    Guarded(function, [&] {
      Apply("LowerFloatConversions", function, LowerFloatConversions, library_);
      if (Has(Quirk::kFoldedHalves)) Apply("KeepHalfRounding", function, KeepHalfRounding);
      // A shader's arithmetic is Vulkan's.
      if (!reader_.source().is_shader()) {
        if (Has(Quirk::kInexactDivision)) Apply("DivideExactly", function, DivideExactly, library_);
        if (Has(Quirk::kFlushedSubnormals))
          Apply("KeepSubnormals", function, KeepSubnormals, library_);
      }
      Apply("SplitAccesses", function, SplitAccesses);
      Apply("PlaceMemory", function, PlaceMemory, program_data_, options_);
      // Slices and parts cancel out best while they still have their own widths.
      Apply("Simplify", function, Simplify);
      if (SavesCompileTime() && !function.stays_call) Shrink(function);
      Apply("WidenIntegers", function, WidenIntegers);
      Apply("Simplify", function, Simplify);
      // Last, because every pass that adds blocks would undo them.
      Apply("MakeReducible", function, MakeReducible);
      if (Has(Quirk::kWideCompares)) Apply("SplitWideCompares", function, SplitWideCompares);
      Apply("Structurize", function, Structurize);
      Apply("Simplify", function, Simplify);
      // Simplify would undo these.
      if (Has(Quirk::kWideShifts)) Apply("SplitWideShifts", function, SplitWideShifts);
      if (Has(Quirk::kSharedCounters)) Apply("SeparateCounters", function, SeparateCounters);
      if (Has(Quirk::kSignExtensions)) Apply("HideSignExtensions", function, HideSignExtensions);
      if (function.stays_call && Has(Quirk::kLostLoopValues))
        Apply("GuardLoops", function, GuardLoops);
      for (ir::Function* callee : CalleesOf(function)) {
        Prepare(*callee, false);
        Finish(*callee);
      }
    });
  }

  /// Every check is in place by now, and each private array has its elements.
  void Shrink(ir::Function& kernel) {
    if (calls_.KernelSize(kernel) < kMediumKernel) return;
    if (PromoteArrays(kernel)) {
      Observe("PromoteArrays", kernel);
      Apply("Simplify", kernel, Simplify);
      if (Has(Quirk::kFoldedZeros)) Apply("HideZeros", kernel, HideZeros);
    }
    const bool may_add_loops = MayShareCalls() && MaySpendIterations() && calls_.IsLarge(kernel);
    Apply("FlattenBranches", kernel, FlattenBranches);
    if (!may_add_loops) return;
    Apply("MakeReducible", kernel, MakeReducible);
    result_.spends_iterations |= RollFills(kernel) && Has(Quirk::kLoopLimit);
    Observe("RollFills", kernel);
  }

  /// A limit can stop a pass halfway through a function that other kernels share.
  void Guarded(const ir::Function& function, const std::function<void()>& change) {
    if (const auto broken = broken_.find(&function); broken != broken_.end())
      throw Error(broken->second);
    try {
      change();
    } catch (const Error& error) {
      broken_.emplace(&function, error);
      throw;
    }
  }

  template <typename Pass, typename... Args>
  void Apply(std::string_view name, ir::Function& function, Pass pass, Args&... args) {
    pass(function, args...);
    Observe(name, function);
  }

  bool Has(Quirk quirk) const { return options_.target.Has(quirk); }

  void Observe(std::string_view name, const ir::Function& function) const {
    if (observer_) observer_(name, function);
  }

  TranslateOptions options_;
  spirv::Editor& output_;
  Translation& result_;
  const PassObserver& observer_;
  ir::Module module_;
  reader::DeviceLibrary library_;
  reader::ModuleReader reader_;
  ProgramData program_data_;
  CallFacts calls_;
  std::unordered_map<const ir::Function*, uint64_t> inlined_sizes_;
  std::unordered_set<const ir::Function*> prepared_;
  std::unordered_map<const ir::Function*, Error> broken_;
  int depth_ = 0;
};

}  // namespace

void LowerKernels(std::span<const uint32_t> input, const TranslateOptions& options,
                  spirv::Editor& output, Translation& result, const PassObserver& observer) {
  ModuleLowering(input, options, output, result, observer).Run();
}

}  // namespace clprintf2vk
