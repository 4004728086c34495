// Built-ins that a producer left as calls to imported functions. Each is read as the instruction
// that another producer would have written.

#include <algorithm>
#include <charconv>

#include "clprintf2vk/fail.h"
#include "translator/ir/launch.h"
#include "translator/reader/images.h"
#include "translator/reader/instructions.h"
#include "translator/reader/opencl_std.h"

namespace clprintf2vk::reader {
namespace {

using spirv::Word;
using spirv::Words;
using spv::BuiltIn;
using spv::Op;
using Kind = Type::Kind;
using Semantics = spv::MemorySemanticsMask;

template <typename Value>
struct Named {
  std::string_view name;
  Value value;
};

template <typename Value, size_t kSize>
const Value* Lookup(const Named<Value> (&table)[kSize], std::string_view name) {
  const auto* entry = std::ranges::find(table, name, &Named<Value>::name);
  return entry != std::end(table) ? &entry->value : nullptr;
}

bool Consume(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

bool ConsumeSuffix(std::string_view& text, std::string_view suffix) {
  if (!text.ends_with(suffix)) return false;
  text.remove_suffix(suffix.size());
  return true;
}

/// Takes an Itanium "<length><name>".
std::string_view ConsumeName(std::string_view& text) {
  size_t length = 0;
  text.remove_prefix(std::from_chars(text.data(), text.data() + text.size(), length).ptr -
                     text.data());
  const std::string_view name = text.substr(0, length);
  text.remove_prefix(name.size());
  return name;
}

/// Whether the first mangled parameter is, holds or points to signed integers.
bool StartsSigned(std::string_view parameters) {
  while (!parameters.empty()) {
    if (Consume(parameters, "U")) {
      ConsumeName(parameters);
    } else if (Consume(parameters, "Dv")) {
      parameters.remove_prefix(std::min(parameters.find('_') + 1, parameters.size()));
    } else if (!Consume(parameters, "P") && !Consume(parameters, "K") &&
               !Consume(parameters, "V")) {
      return std::string_view("acsilx").find(parameters[0]) != std::string_view::npos;
    }
  }
  return false;
}

std::optional<ir::Rounding> ConsumeRounding(std::string_view& name) {
  constexpr std::string_view kSuffixes[] = {"_rte", "_rtz", "_rtp", "_rtn"};
  for (uint32_t mode = 0; mode < std::size(kSuffixes); ++mode) {
    if (ConsumeSuffix(name, kSuffixes[mode])) return static_cast<ir::Rounding>(mode);
  }
  return std::nullopt;
}

/// Each built-in under its OpenCL C name and its SPIR-V one.
constexpr Named<BuiltIn> kWorkItemFunctions[] = {
    {"get_work_dim", BuiltIn::WorkDim},
    {"WorkDim", BuiltIn::WorkDim},
    {"get_global_size", BuiltIn::GlobalSize},
    {"GlobalSize", BuiltIn::GlobalSize},
    {"get_global_id", BuiltIn::GlobalInvocationId},
    {"GlobalInvocationId", BuiltIn::GlobalInvocationId},
    {"get_local_size", BuiltIn::WorkgroupSize},
    {"WorkgroupSize", BuiltIn::WorkgroupSize},
    {"get_enqueued_local_size", BuiltIn::EnqueuedWorkgroupSize},
    {"EnqueuedWorkgroupSize", BuiltIn::EnqueuedWorkgroupSize},
    {"get_local_id", BuiltIn::LocalInvocationId},
    {"LocalInvocationId", BuiltIn::LocalInvocationId},
    {"get_num_groups", BuiltIn::NumWorkgroups},
    {"NumWorkgroups", BuiltIn::NumWorkgroups},
    {"get_group_id", BuiltIn::WorkgroupId},
    {"WorkgroupId", BuiltIn::WorkgroupId},
    {"get_global_offset", BuiltIn::GlobalOffset},
    {"GlobalOffset", BuiltIn::GlobalOffset},
    {"get_global_linear_id", BuiltIn::GlobalLinearId},
    {"GlobalLinearId", BuiltIn::GlobalLinearId},
    {"get_local_linear_id", BuiltIn::LocalInvocationIndex},
    {"LocalInvocationIndex", BuiltIn::LocalInvocationIndex},
    {"get_sub_group_size", BuiltIn::SubgroupSize},
    {"SubgroupSize", BuiltIn::SubgroupSize},
    {"get_max_sub_group_size", BuiltIn::SubgroupMaxSize},
    {"SubgroupMaxSize", BuiltIn::SubgroupMaxSize},
    {"get_num_sub_groups", BuiltIn::NumSubgroups},
    {"NumSubgroups", BuiltIn::NumSubgroups},
    {"get_enqueued_num_sub_groups", BuiltIn::NumEnqueuedSubgroups},
    {"NumEnqueuedSubgroups", BuiltIn::NumEnqueuedSubgroups},
    {"get_sub_group_id", BuiltIn::SubgroupId},
    {"SubgroupId", BuiltIn::SubgroupId},
    {"get_sub_group_local_id", BuiltIn::SubgroupLocalInvocationId},
    {"SubgroupLocalInvocationId", BuiltIn::SubgroupLocalInvocationId},
};

constexpr Named<Op> kRelations[] = {
    {"isequal", Op::OpFOrdEqual},
    {"isnotequal", Op::OpFUnordNotEqual},
    {"isgreater", Op::OpFOrdGreaterThan},
    {"isgreaterequal", Op::OpFOrdGreaterThanEqual},
    {"isless", Op::OpFOrdLessThan},
    {"islessequal", Op::OpFOrdLessThanEqual},
    {"islessgreater", Op::OpFOrdNotEqual},
    {"isfinite", Op::OpIsFinite},
    {"isinf", Op::OpIsInf},
    {"isnan", Op::OpIsNan},
    {"isnormal", Op::OpIsNormal},
    {"isordered", Op::OpOrdered},
    {"isunordered", Op::OpUnordered},
    {"signbit", Op::OpSignBitSet},
};

/// One operation for unsigned integers, signed ones and floats.
struct ByType {
  Op on_unsigned;
  Op on_signed = on_unsigned;
  Op on_float = on_unsigned;
};

constexpr Named<ByType> kAtomics[] = {
    {"add", {Op::OpAtomicIAdd, Op::OpAtomicIAdd, Op::OpAtomicFAddEXT}},
    {"sub", {Op::OpAtomicISub, Op::OpAtomicISub, Op::OpAtomicFAddEXT}},
    {"min", {Op::OpAtomicUMin, Op::OpAtomicSMin, Op::OpAtomicFMinEXT}},
    {"max", {Op::OpAtomicUMax, Op::OpAtomicSMax, Op::OpAtomicFMaxEXT}},
    {"and", {Op::OpAtomicAnd}},
    {"or", {Op::OpAtomicOr}},
    {"xor", {Op::OpAtomicXor}},
    {"inc", {Op::OpAtomicIIncrement}},
    {"dec", {Op::OpAtomicIDecrement}},
    {"xchg", {Op::OpAtomicExchange}},
    {"exchange", {Op::OpAtomicExchange}},
    {"load", {Op::OpAtomicLoad}},
    {"store", {Op::OpAtomicStore}},
    {"init", {Op::OpAtomicStore}},
    {"flag_test_and_set", {Op::OpAtomicFlagTestAndSet}},
    {"flag_clear", {Op::OpAtomicFlagClear}},
    {"cmpxchg", {Op::OpAtomicCompareExchange}},
    {"compare_exchange_strong", {Op::OpAtomicCompareExchangeWeak}},
    {"compare_exchange_weak", {Op::OpAtomicCompareExchangeWeak}},
};

constexpr Named<ByType> kCombinations[] = {
    {"add", {Op::OpGroupIAdd, Op::OpGroupIAdd, Op::OpGroupFAdd}},
    {"mul", {Op::OpGroupIMulKHR, Op::OpGroupIMulKHR, Op::OpGroupFMulKHR}},
    {"min", {Op::OpGroupUMin, Op::OpGroupSMin, Op::OpGroupFMin}},
    {"max", {Op::OpGroupUMax, Op::OpGroupSMax, Op::OpGroupFMax}},
    {"and", {Op::OpGroupBitwiseAndKHR}},
    {"or", {Op::OpGroupBitwiseOrKHR}},
    {"xor", {Op::OpGroupBitwiseXorKHR}},
};

/// The group functions whose operands are the scope and then the arguments as they are.
constexpr Named<Op> kPlainGroupFunctions[] = {
    {"broadcast_first", Op::OpGroupNonUniformBroadcastFirst},
    {"shuffle", Op::OpGroupNonUniformShuffle},
    {"shuffle_xor", Op::OpGroupNonUniformShuffleXor},
    {"shuffle_up", Op::OpGroupNonUniformShuffleUp},
    {"shuffle_down", Op::OpGroupNonUniformShuffleDown},
    {"elect", Op::OpGroupNonUniformElect},
    {"all_equal", Op::OpGroupNonUniformAllEqual},
};

/// Every assertion's first arguments are its text, its file and its line.
constexpr Named<Trap::Kind> kTraps[] = {
    {"__assert_fail", Trap::Kind::kAssertion},            // C and HIP
    {"__assertfail", Trap::Kind::kAssertion},             // CUDA
    {"__devicelib_assert_fail", Trap::Kind::kAssertion},  // SYCL
    {"abort", Trap::Kind::kTrap},
    {"__trap", Trap::Kind::kTrap},
    {"llvm.trap", Trap::Kind::kTrap},
    {"llvm.debugtrap", Trap::Kind::kTrap},
    {"llvm.ubsantrap", Trap::Kind::kTrap},
    // What CompileOpenCl makes of the built-ins that LLVM would drop.
    {"__clprintf2vk_trap", Trap::Kind::kTrap},
    {"__clprintf2vk_unreachable", Trap::Kind::kUnreachable},
};

std::string_view CalleeName(const ValueReader& reader, const Instruction& call) {
  const std::string_view name = reader.source().LinkName(call[3]);
  return name.empty() ? reader.source().Name(call[3]) : name;
}

class Import {
 public:
  Import(ValueReader& reader, const Instruction& call, std::string_view link_name)
      : reader_(reader),
        b_(reader.builder()),
        call_(call),
        name_(link_name),
        result_(reader.types().Get(call[1])) {
    // CompileOpenCl hides the built-ins that llvm-spirv or LLVM's back end would get wrong.
    Consume(link_name, "__clprintf2vk_builtin");
    if (Consume(link_name, "_Z")) {
      name_ = ConsumeName(link_name);
      is_signed_ = StartsSigned(link_name);
      is_mangled_ = true;
    }
  }

  std::optional<Values> Read() {
    std::string_view name = name_;
    if (Consume(name, "__spirv_")) return ReadSpirvName(name);
    for (const auto family :
         {&Import::ReadWorkItem, &Import::ReadSynchronization, &Import::ReadAtomicCall,
          &Import::ReadGroupCall, &Import::ReadConversionCall, &Import::ReadTest,
          &Import::ReadVectorAccess, &Import::ReadImageCall, &Import::ReadStd}) {
      if (std::optional<Values> result = (this->*family)(name)) return result;
    }
    return std::nullopt;
  }

 private:
  Id Argument(size_t index) const { return call_[4 + index]; }
  size_t argument_count() const { return call_.size() - 4; }
  Id Constant(auto value) { return reader_.Temporary(b_.U32(static_cast<uint64_t>(value))); }
  Id Truth(Id integer) { return reader_.Temporary(b_.Ne(reader_.Integer(integer), 0)); }

  Words WithArguments(Words operands) const {
    for (const Id id : call_.From(4)) operands.push_back(id);
    return operands;
  }

  /// Reads an instruction with the call's result type. OpenCL C's truth is 1 in a scalar and -1 in
  /// a vector.
  Values As(Op op, const Words& operands, std::optional<Id> type = {}) {
    bool has_result = false;
    bool has_type = false;
    spv::HasResultAndType(op, &has_result, &has_type);
    Words all = has_result ? Words{type.value_or(call_[1]), 0} : Words{};
    for (const uint32_t operand : operands) all.push_back(operand);
    Values result = reader_.Read(op, all);
    const uint32_t bits = result_.component().bits;
    for (Value& scalar : result) {
      if (scalar->bits == 1 && bits > 1 && bits <= 64)
        scalar = b_.Resize(scalar, bits, result.size() > 1);
    }
    return result;
  }

  Op Choose(const ByType& ops, const Type& type) const {
    if (type.component().kind == Kind::kFloat) return ops.on_float;
    return is_signed_ ? ops.on_signed : ops.on_unsigned;
  }

  std::optional<Values> ReadSpirvName(std::string_view name) {
    if (Consume(name, "BuiltIn")) return ReadWorkItem(name);
    for (uint32_t d = 0; d < 3; ++d) {
      const char suffix[] = {'_', "xyz"[d], 0};
      if (ConsumeSuffix(name, suffix)) return ReadWorkItemAt(name, b_.U32(d));
    }
    if (std::optional<Values> result = ReadWorkItem(name)) return result;
    const std::string_view modifiers = name;
    name = name.substr(0, name.find("_R"));
    if (Consume(name, "ocl_")) {
      if (!IsOpenclStdName(name)) return std::nullopt;
      Words operands = WithArguments({});
      if (name.ends_with("_r") && name.starts_with("vstore"))
        operands.back() = reader_.Constant(operands.back());
      return ReadAsOpenclStd(reader_, call_[1], name, operands);
    }
    const std::optional<Op> op = spirv::OpNamed("Op" + std::string(name));
    if (!op) return std::nullopt;
    if (*op >= Op::OpConvertFToU && *op <= Op::OpFConvert) {
      return Converted(modifiers, *op != Op::OpConvertUToF && *op != Op::OpUConvert,
                       *op != Op::OpConvertFToU && *op != Op::OpUConvert);
    }
    const bool is_group = name.starts_with("Group") || name.starts_with("Subgroup");
    const bool is_test = *op >= Op::OpAny && *op <= Op::OpFUnordGreaterThanEqual;
    if (!(is_group || is_test || name.starts_with("Atomic") || name.ends_with("Barrier") ||
          name.starts_with("Generic") || name.starts_with("Sat") || name.starts_with("Bit") ||
          name == "Dot")) {
      return std::nullopt;
    }
    Words operands = WithArguments({});
    const bool has_group_operation =
        (*op >= Op::OpGroupIAdd && *op <= Op::OpGroupSMax) ||
        *op == Op::OpGroupNonUniformBallotBitCount ||
        (*op >= Op::OpGroupNonUniformIAdd && *op <= Op::OpGroupNonUniformLogicalXor) ||
        (*op >= Op::OpGroupIMulKHR && *op <= Op::OpGroupLogicalXorKHR);
    if (has_group_operation) {
      const uint32_t operation = reader_.Constant(Argument(1));
      operands[1] = operation;
    }
    return As(*op, operands);
  }

  std::optional<Values> ReadWorkItem(std::string_view name) {
    if (Lookup(kWorkItemFunctions, name) == nullptr) return std::nullopt;
    return ReadWorkItemAt(
        name, argument_count() > 0 ? b_.Resize(reader_.Integer(Argument(0)), 32) : b_.U32(0));
  }

  std::optional<Values> ReadWorkItemAt(std::string_view name, Value dimension) {
    const BuiltIn* builtin = Lookup(kWorkItemFunctions, name);
    if (builtin == nullptr) return std::nullopt;
    const uint32_t bits = reader_.ShapeOf(result_, Kind::kInt).bits;
    const auto component = [&](uint32_t d) {
      return b_.Resize(ir::WorkItemValue(b_, *builtin, d), bits);
    };
    if (dimension->is_constant()) return Values{component(dimension->immediate)};
    return Values{b_.Pick(b_.Min(false, dimension, b_.U32(3)), PerComponent(4, component))};
  }

  /// SPIR-V's scope for the memory_scope at `position`, or `otherwise` if the call has none.
  Id ScopeArgument(size_t position, spv::Scope otherwise) {
    if (position >= argument_count()) return Constant(otherwise);
    constexpr spv::Scope kScopes[] = {spv::Scope::Invocation, spv::Scope::Workgroup,
                                      spv::Scope::Device, spv::Scope::CrossDevice,
                                      spv::Scope::Subgroup};
    const Values scopes =
        PerComponent(std::size(kScopes), [&](uint32_t i) { return b_.U32(Word(kScopes[i])); });
    return reader_.Temporary(b_.Pick(reader_.Integer(Argument(position)), scopes));
  }

  /// SPIR-V's semantics for the memory_order at `position`.
  Value OrderArgument(size_t position) {
    constexpr Semantics kOrders[] = {Semantics::MaskNone,       Semantics::Acquire,
                                     Semantics::Acquire,        Semantics::Release,
                                     Semantics::AcquireRelease, Semantics::SequentiallyConsistent};
    const Values orders =
        PerComponent(std::size(kOrders), [&](uint32_t i) { return b_.U32(Word(kOrders[i])); });
    return b_.Pick(reader_.Integer(Argument(position)), orders);
  }

  /// SPIR-V's semantics for a barrier's cl_mem_fence_flags. Without any it orders both spaces.
  Id FlagsArgument() {
    constexpr std::pair<uint32_t, Semantics> kFlags[] = {{1, Semantics::WorkgroupMemory},
                                                         {2, Semantics::CrossWorkgroupMemory},
                                                         {4, Semantics::ImageMemory}};
    if (argument_count() == 0)
      return Constant(Word(Semantics::AcquireRelease) | ir::kLocalAndGlobal);
    Value flags = reader_.Integer(Argument(0));
    Value semantics = b_.U32(Word(Semantics::AcquireRelease));
    for (const auto& [flag, space] : kFlags)
      semantics = b_.Or(semantics,
                        b_.Select(b_.Ne(b_.And(flags, flag), 0), b_.U32(Word(space)), b_.U32(0)));
    return reader_.Temporary(semantics);
  }

  std::optional<Values> ReadSynchronization(std::string_view name) {
    const Id group = Constant(spv::Scope::Workgroup);
    const Id everything =
        Constant(Word(Semantics::AcquireRelease) | Word(Semantics::CrossWorkgroupMemory));
    if (name == "barrier" || name == "work_group_barrier" || name == "__syncthreads") {
      return As(Op::OpControlBarrier,
                {group, ScopeArgument(1, spv::Scope::Workgroup), FlagsArgument()});
    }
    if (name == "sub_group_barrier") {
      return As(Op::OpControlBarrier, {Constant(spv::Scope::Subgroup),
                                       ScopeArgument(1, spv::Scope::Subgroup), FlagsArgument()});
    }
    if (name == "mem_fence" || name == "read_mem_fence" || name == "write_mem_fence" ||
        name == "atomic_work_item_fence") {
      return As(Op::OpMemoryBarrier, {ScopeArgument(2, spv::Scope::Workgroup), everything});
    }
    if (name == "wait_group_events") return As(Op::OpGroupWaitEvents, WithArguments({group}));
    if (name == "async_work_group_strided_copy")
      return As(Op::OpGroupAsyncCopy, WithArguments({group}));
    if (name == "async_work_group_copy") {
      return As(Op::OpGroupAsyncCopy,
                {group, Argument(0), Argument(1), Argument(2), Constant(1), Argument(3)});
    }
    if (name == "get_fence") {
      // OpenCL C's flags are SPIR-V's semantics for local and global memory, shifted down.
      Value semantics = As(Op::OpGenericPtrMemSemantics, {Argument(0)})[0];
      return Values{b_.LShr(semantics, 8)};
    }
    if (name == "__to_global" || name == "__to_local" || name == "__to_private") {
      return As(Op::OpGenericCastToPtrExplicit, {Argument(0)});
    }
    return std::nullopt;
  }

  std::optional<Values> ReadAtomicCall(std::string_view name) {
    if (!Consume(name, "atomic_") && !Consume(name, "atom_")) return std::nullopt;
    const bool is_explicit = ConsumeSuffix(name, "_explicit");
    const bool is_fetch = Consume(name, "fetch_");
    const ByType* ops = Lookup(kAtomics, name);
    if (ops == nullptr) return std::nullopt;
    const Op op = Choose(*ops, result_);
    const bool is_expecting = op == Op::OpAtomicCompareExchangeWeak;
    const bool has_value = op != Op::OpAtomicLoad && op != Op::OpAtomicIIncrement &&
                           op != Op::OpAtomicIDecrement && !name.starts_with("flag");
    // OpenCL 1.2's atomics are relaxed, and C11's are sequentially consistent unless they say more.
    const bool is_ordered = is_fetch || name.size() > 7 || name == "load" || name == "store";
    Value order = b_.U32(is_ordered ? Word(Semantics::SequentiallyConsistent) : 0);
    Id scope = Constant(spv::Scope::Device);
    if (is_explicit) {
      size_t position = is_expecting ? 3 : has_value ? 2 : 1;
      order = OrderArgument(position++);
      if (is_expecting) order = b_.Or(order, OrderArgument(position++));
      scope = ScopeArgument(position, spv::Scope::Device);
    }
    const Id semantics = reader_.Temporary(order);
    Words operands{Argument(0), scope, semantics};
    if (is_expecting) return ReadExpectingExchange(operands);
    if (op == Op::OpAtomicCompareExchange) {
      return As(op, {operands[0], operands[1], semantics, semantics, Argument(2), Argument(1)});
    }
    if (has_value) operands.push_back(Argument(1));
    if (name == "sub" && op == Op::OpAtomicFAddEXT) {
      operands.back() = reader_.Temporary(result_, As(Op::OpFNegate, {Argument(1)}));
    }
    return As(op, operands);
  }

  /// C11's form, which reads the expected value through a pointer and writes back what it found.
  Values ReadExpectingExchange(const Words& head) {
    const Type& type = reader_.TypeOf(Argument(2));
    const Id expected =
        reader_.Temporary(type, reader_.Read(Op::OpLoad, {type.id, 0, Argument(1)}));
    const Values found = As(Op::OpAtomicCompareExchange,
                            {head[0], head[1], head[2], head[2], Argument(2), expected}, type.id);
    As(Op::OpStore, {Argument(1), reader_.Temporary(type, found)});
    return {b_.Resize(b_.Eq(found[0], reader_.Get(expected).scalars[0]),
                      std::clamp(result_.bits, 1U, 64U))};
  }

  std::optional<Values> ReadGroupCall(std::string_view name) {
    const bool is_work_group = Consume(name, "work_group_");
    if (!is_work_group && !Consume(name, "sub_group_")) return std::nullopt;
    Consume(name, "non_uniform_");
    const Id scope = Constant(is_work_group ? spv::Scope::Workgroup : spv::Scope::Subgroup);
    if (const Op* op = Lookup(kPlainGroupFunctions, name)) return As(*op, WithArguments({scope}));
    if (name == "all" || name == "any" || name == "ballot") {
      const Op op = name == "all"   ? Op::OpGroupAll
                    : name == "any" ? Op::OpGroupAny
                                    : Op::OpGroupNonUniformBallot;
      return As(op, {scope, Truth(Argument(0))});
    }
    if (name == "broadcast") {
      const Values id = PerComponent(std::clamp<size_t>(argument_count(), 2, 4) - 1,
                                     [&](uint32_t d) { return reader_.Integer(Argument(d + 1)); });
      Value index = ir::LocalIndexOf(b_, id);
      return As(Op::OpGroupBroadcast, {scope, Argument(0), reader_.Temporary(index)});
    }
    constexpr std::string_view kOperations[] = {"reduce_", "scan_inclusive_", "scan_exclusive_"};
    for (uint32_t operation = 0; operation < std::size(kOperations); ++operation) {
      if (!Consume(name, kOperations[operation])) continue;
      if (const ByType* ops = Lookup(kCombinations, name)) {
        return As(Choose(*ops, result_), {scope, operation, Argument(0)});
      }
    }
    return std::nullopt;
  }

  std::optional<Values> ReadConversionCall(std::string_view name) {
    if (!Consume(name, "convert_")) return std::nullopt;
    return Converted(name, is_signed_, !name.starts_with('u'));
  }

  /// `name` may end in _sat and then in a rounding mode.
  Values Converted(std::string_view name, bool from_signed, bool to_signed) {
    const Type& from = reader_.TypeOf(Argument(0));
    const auto number = [&](const Type& type) {
      return reader_.ShapeOf(type,
                             type.component().kind == Kind::kFloat ? Kind::kFloat : Kind::kInt);
    };
    const Conversion conversion{.from = number(from),
                                .from_signed = from_signed,
                                .to = number(result_),
                                .to_signed = to_signed,
                                .rounding = ConsumeRounding(name),
                                .saturates = name.ends_with("_sat")};
    const Values& x = reader_.Get(Argument(0)).scalars;
    return PerComponent(x.size(), [&](uint32_t i) { return Convert(b_, x[i], conversion); });
  }

  std::optional<Values> ReadTest(std::string_view name) {
    if (const Op* op = Lookup(kRelations, name)) return As(*op, WithArguments({}));
    if (name == "dot") return As(Op::OpDot, WithArguments({}));
    if (name != "any" && name != "all") return std::nullopt;
    const Values& x =
        reader_.Get(Argument(0), reader_.ShapeOf(reader_.TypeOf(Argument(0)), Kind::kInt));
    Value signs = x[0];
    for (Value component : x)
      signs = name == "all" ? b_.And(signs, component) : b_.Or(signs, component);
    return Values{b_.Resize(b_.SLt(signs, 0), reader_.ShapeOf(result_, Kind::kInt).bits)};
  }

  std::optional<Values> ReadVectorAccess(std::string_view name) {
    if (!name.starts_with("vload") && !name.starts_with("vstore")) return std::nullopt;
    const std::optional<ir::Rounding> rounding = ConsumeRounding(name);
    Words operands = WithArguments({});
    if (rounding) operands.push_back(Word(*rounding));
    const std::string_view stem = name.substr(0, name.find_first_of("0123456789"));
    const std::string full = fmt::format("{}n{}", stem, rounding ? "_r" : "");
    if (!IsOpenclStdName(full)) return std::nullopt;
    return ReadAsOpenclStd(reader_, call_[1], full, operands);
  }

  std::optional<Values> ReadImageCall(std::string_view name) {
    return ReadImportedImageCall(reader_, call_, name);
  }

  std::optional<Values> ReadStd(std::string_view name) {
    const bool is_float = result_.component().kind == Kind::kFloat;
    std::vector<std::string> spellings{std::string(name)};
    if (is_float) {
      spellings.push_back(fmt::format("f{}_common", name));
      spellings.push_back(fmt::format("f{}", name));
      // C's names for float, such as sinf.
      if (!is_mangled_ && ConsumeSuffix(name, "f")) spellings.emplace_back(name);
    } else {
      spellings.push_back(fmt::format("{}_{}", is_signed_ || !is_mangled_ ? 's' : 'u', name));
    }
    const auto spelling = std::ranges::find_if(spellings, IsOpenclStdName);
    if (spelling == spellings.end()) return std::nullopt;
    Words operands = WithArguments({});
    if (name == "min" || name == "max" || name == "clamp") {
      for (Id& id : operands) {
        const Values& scalars = reader_.Get(id).scalars;
        if (scalars.size() == 1)
          id = reader_.Temporary(result_, Values(result_.component_count(), scalars[0]));
      }
    }
    return ReadAsOpenclStd(reader_, call_[1], *spelling, operands);
  }

  ValueReader& reader_;
  ir::Builder& b_;
  const Instruction& call_;
  std::string_view name_;
  const Type& result_;
  bool is_mangled_ = false;
  bool is_signed_ = false;
};

}  // namespace

bool ReadTrap(ValueReader& reader, const Instruction& call, bool is_import) {
  if (reader.types().Get(call[1]).kind != Kind::kVoid) return false;
  std::string_view name = CalleeName(reader, call);
  if (Consume(name, "_Z")) {
    Consume(name, "L");
    name = ConsumeName(name);
  }
  const Trap::Kind* kind = Lookup(kTraps, name);
  // A library's own assertion writes to buffers that only its runtime reads, so ours replaces it.
  if (kind == nullptr || (!is_import && *kind != Trap::Kind::kAssertion)) return false;
  ir::Builder& b = reader.builder();
  Values operands;
  if (*kind == Trap::Kind::kAssertion) {
    if (call.size() < 7 || reader.TypeOf(call[4]).kind != Kind::kPointer ||
        reader.TypeOf(call[5]).kind != Kind::kPointer ||
        reader.TypeOf(call[6]).kind != Kind::kInt) {
      return false;
    }
    operands = {reader.Pointer(call[4]), reader.Pointer(call[5]),
                b.Resize(reader.Integer(call[6]), 32)};
  }
  b.Emit({.op = ir::Op::kUnreachable, .immediate = static_cast<uint64_t>(*kind)}, operands);
  // Nothing leads to the rest of the block.
  b.Start(b.function().NewBlock());
  return true;
}

Values ReadImportedCall(ValueReader& reader, const Instruction& call) {
  const std::string_view name = CalleeName(reader, call);
  // CompileOpenCl adds these calls only to hold the optimizer back.
  if (name == "__clprintf2vk_keep") return {};
  if (name == "__clprintf2vk_hide") return {reader.Pointer(call[4])};
  if (std::optional<Values> result = Import(reader, call, name).Read()) return std::move(*result);
  Fail(ErrorCode::kUnsupported,
       "unresolved import: '{}' is neither defined in this module nor a built-in\n"
       "  note: define it in the same source, or name its module too; a C99 `inline` "
       "function needs `static` too",
       name);
}

}  // namespace clprintf2vk::reader
