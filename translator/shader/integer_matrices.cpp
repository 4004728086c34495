#include "translator/shader/integer_matrices.h"

#include <algorithm>
#include <map>
#include <optional>
#include <tuple>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "clprintf2vk/fail.h"
#include "translator/spirv/annotations.h"
#include "translator/spirv/code.h"

namespace clprintf2vk {
namespace {

using spirv::Append;
using spirv::Code;
using spirv::Id;
using spirv::Instruction;
using spirv::Section;
using spirv::Word;
using spirv::Words;
using spv::Decoration;
using spv::Op;
using spv::StorageClass;

constexpr int kMaxTypeDepth = 64;
/// Of scalars, for all the loads and stores of whole matrices, and of what holds them.
constexpr uint64_t kMaxCopiedParts = 1 << 20;
constexpr uint32_t kMaxSide = 4;

struct MatrixLayout {
  uint32_t stride = 0;
  bool is_row_major = false;
};

/// A type of the input, and the one that stands for it in a buffer.
struct StoredType {
  Id original = 0;
  Id stored = 0;
};

/// A pointer into a buffer that has such a matrix.
struct Pointer {
  StorageClass storage{};
  StoredType type{};
  Id id = 0;
  /// For a pointer into the matrix that the members above describe: a column, and perhaps a row.
  Words indexes{};
};

bool IsBuffer(StorageClass storage) {
  return storage == StorageClass::Uniform || storage == StorageClass::StorageBuffer ||
         storage == StorageClass::PushConstant;
}

bool IsMatrixLayout(Decoration decoration) {
  return decoration == Decoration::RowMajor || decoration == Decoration::ColMajor ||
         decoration == Decoration::MatrixStride;
}

class MatrixReplacer {
 public:
  explicit MatrixReplacer(spirv::Editor& module)
      : module_(module), index_(module), annotations_(index_) {}

  void Run() {
    FindHolders();
    if (holders_.empty()) return;
    spirv::EraseIf(module_[Section::kDecorations], [&](const Instruction& inst) {
      return inst.op() == Op::OpMemberDecorate && IsMatrixLayout(Decoration(inst[3])) &&
             IsMatrixOrArray(index_.Definition(inst[1])[2 + inst[2]]);
    });
    RewriteGlobals();
    // At the start, because nothing may follow an OpModuleProcessed in its section.
    for (const auto& [section, words] : added_)
      module_[section].insert(module_[section].begin(), words.begin(), words.end());
    Words functions;
    Code code(module_, functions);
    for (const Instruction& inst : index_[Section::kFunctions]) {
      if (!Rewrite(code, inst)) Append(functions, inst.op(), inst.From(1));
    }
    module_[Section::kFunctions] = std::move(functions);
  }

 private:
  static bool IsArray(const Instruction& type) {
    return type.op() == Op::OpTypeArray || type.op() == Op::OpTypeRuntimeArray;
  }
  bool IsMatrix(Id type) const {
    return holders_.contains(type) && index_.Definition(type).op() == Op::OpTypeMatrix;
  }
  bool IsMatrixOrArray(Id type) const { return without_structs_.contains(type); }
  const Instruction& ColumnOf(Id matrix) const {
    return index_.Definition(index_.Definition(matrix)[2]);
  }

  void FindHolders() {
    const auto holds = [&](Id type) { return holders_.contains(type); };
    for (const Instruction& type : index_[Section::kGlobals]) {
      const bool is_matrix = type.op() == Op::OpTypeMatrix &&
                             index_.Definition(ColumnOf(type[1])[2]).op() != Op::OpTypeFloat;
      if (is_matrix && std::max(type[3], ColumnOf(type[1])[3]) > kMaxSide)
        Fail(ErrorCode::kInvalidModule, "malformed module: a matrix is larger than 4x4");
      if (is_matrix || (IsArray(type) && IsMatrixOrArray(type[2])))
        without_structs_.insert(type[1]);
      if (is_matrix || (IsArray(type) && holds(type[2])) ||
          (type.op() == Op::OpTypeStruct && std::ranges::any_of(type.From(2), holds)))
        holders_.insert(type[1]);
    }
  }

  void RewriteGlobals() {
    // An array's length must precede it.
    const Id word = module_.UintType();
    Append(globals_, Op::OpTypeInt, {word, 32, 0});
    for (const Instruction& global : index_[Section::kGlobals]) {
      if (global.result() == word) continue;
      Words operands(global.From(1).begin(), global.From(1).end());
      const bool is_matrix = global.op() == Op::OpTypeMatrix && IsMatrix(global[1]);
      if (is_matrix) {
        operands[2] = module_.NewId();
        Append(globals_, Op::OpConstant, {word, operands[2], global[3]});
      } else if (global.op() == Op::OpVariable && IsBuffer(StorageClass(global[3]))) {
        const Id block = index_.PointeeOf(global[2]).result();
        if (holders_.contains(block)) {
          const Id stored = InBuffer(block, {}, 0);
          pointers_[global[2]] = {StorageClass(global[3]), {block, stored}, global[2]};
          operands[0] = Declare(Op::OpTypePointer, {global[3], stored});
        }
      }
      Append(globals_, is_matrix ? Op::OpTypeArray : global.op(), operands);
    }
    module_[Section::kGlobals] = std::move(globals_);
  }

  Id Declare(Op op, Words operands) {
    const Id id = module_.NewId();
    operands.insert(operands.begin(), id);
    Append(globals_, op, operands);
    return id;
  }

  /// The type that stands for `id` in a buffer.
  Id InBuffer(Id id, MatrixLayout layout, int depth) {
    if (!holders_.contains(id)) return id;
    if (depth > kMaxTypeDepth)
      Fail(ErrorCode::kLimitExceeded, "types nest deeper than the limit of {}", kMaxTypeDepth);
    Id& stored = stored_types_[{id, layout.stride, layout.is_row_major}];
    if (stored != 0) return stored;
    if (IsMatrix(id)) return stored = Flatten(id, layout);
    const Instruction& type = index_.Definition(id);
    Words parts(type.From(2).begin(), type.From(2).end());
    if (IsArray(type)) parts[0] = InBuffer(parts[0], layout, depth + 1);
    for (uint32_t member = 0; !IsArray(type) && member < parts.size(); ++member) {
      const auto value = [&](Decoration decoration) {
        return annotations_.MemberDecorationValue(id, member, decoration);
      };
      const MatrixLayout own{value(Decoration::MatrixStride).value_or(0),
                             value(Decoration::RowMajor).has_value()};
      parts[member] = InBuffer(parts[member], own, depth + 1);
    }
    stored = Declare(type.op(), parts);
    stored_parts_[stored] = std::move(parts);
    CopyAnnotations(id, stored);
    return stored;
  }

  Id Flatten(Id matrix, MatrixLayout layout) {
    const Instruction& scalar = index_.Definition(ColumnOf(matrix)[2]);
    const uint32_t columns = index_.Definition(matrix)[3];
    const uint32_t rows = ColumnOf(matrix)[3];
    const uint32_t size = scalar[2] / 8;
    const Id flat = Declare(Op::OpTypeStruct, Words(size_t{columns} * rows, scalar[1]));
    for (uint32_t member = 0; member < columns * rows; ++member) {
      const uint32_t column = member / rows;
      const uint32_t row = member % rows;
      const uint32_t offset = layout.is_row_major ? row * layout.stride + column * size
                                                  : column * layout.stride + row * size;
      Append(added_[Section::kDecorations], Op::OpMemberDecorate,
             {flat, member, Word(Decoration::Offset), offset});
    }
    // HLSL's rows are glslang's columns.
    Words name{flat};
    spirv::AppendString(name,
                        fmt::format("{}{}x{}", scalar[3] != 0 ? "int" : "uint", columns, rows));
    Append(added_[Section::kNames], Op::OpName, name);
    return flat;
  }

  void CopyAnnotations(Id from, Id to) {
    for (const Section section : {Section::kNames, Section::kDecorations}) {
      for (const Instruction& inst : spirv::SplitInstructions(module_[section])) {
        if (inst[1] != from || inst.op() == Op::OpModuleProcessed) continue;
        Words operands(inst.From(1).begin(), inst.From(1).end());
        operands[0] = to;
        Append(added_[section], inst.op(), operands);
      }
    }
  }

  StoredType PartOf(StoredType type, uint64_t part) const {
    const Instruction& original = index_.Definition(type.original);
    if (original.op() != Op::OpTypeStruct) part = 0;
    const Id inner = original[2 + part];
    return {inner, stored_parts_.at(type.stored)[part]};
  }

  /// Returns whether it has replaced `inst`.
  bool Rewrite(Code& code, const Instruction& inst) {
    switch (inst.op()) {
      case Op::OpAccessChain:
      case Op::OpInBoundsAccessChain: return pointers_.contains(inst[3]) && Chain(code, inst);
      case Op::OpLoad:
        if (!pointers_.contains(inst[3])) return false;
        code.Effect(Op::OpCopyObject, {inst[1], inst[2], Load(code, pointers_.at(inst[3]))});
        return true;
      case Op::OpStore:
        if (!pointers_.contains(inst[1])) return false;
        Write(code, pointers_.at(inst[1]), inst[2]);
        return true;
      case Op::OpTranspose:
      case Op::OpMatrixTimesScalar:
      case Op::OpMatrixTimesVector:
      case Op::OpMatrixTimesMatrix:
      case Op::OpVectorTimesMatrix:
        if (!IsMatrix(index_.Definition(inst[inst.op() == Op::OpVectorTimesMatrix ? 4 : 3]).type()))
          return false;
        Fail(ErrorCode::kUnsupported,
             "Vulkan cannot multiply or transpose a matrix of integers\n  note: work on its rows");
      default: return false;
    }
  }

  /// A chain that leads away from all such matrices stays as it is.
  bool Chain(Code& code, const Instruction& chain) {
    Pointer pointer = pointers_.at(chain[3]);
    Words operands{pointer.id};
    for (const Id index : chain.From(4)) {
      if (IsMatrix(pointer.type.original)) {
        pointer.indexes.push_back(index);
        continue;
      }
      pointer.type = PartOf(pointer.type, index_.ConstantValue(index).value_or(0));
      if (pointer.type.stored == pointer.type.original) return false;
      operands.push_back(index);
    }
    const Id type = module_.PointerType(pointer.storage, pointer.type.stored);
    if (pointer.indexes.empty()) {
      pointer.id = chain[2];
      operands.insert(operands.begin(), {type, pointer.id});
      Append(code.words(), chain.op(), operands);
    } else {
      pointer.id = code.Value(chain.op(), type, operands);
    }
    pointers_[chain[2]] = std::move(pointer);
    return true;
  }

  Id Load(Code& code, const Pointer& pointer) {
    const Id matrix = pointer.type.original;
    Id value =
        FromStored(code, code.Value(Op::OpLoad, pointer.type.stored, {pointer.id}), pointer.type);
    if (pointer.indexes.empty()) return value;
    const Instruction& column = ColumnOf(matrix);
    const Id wanted = pointer.indexes[0];
    const Instruction& index_type = index_.TypeOf(wanted);
    const Id whole = value;
    value = code.Value(Op::OpCompositeExtract, column[1], {whole, 0});
    for (uint32_t i = 1; i < index_.Definition(matrix)[3]; ++i) {
      const Id number = module_.Constant(index_type[1], index_type[2], i);
      const Id is_wanted = code.Value(
          Op::OpCompositeConstruct, module_.Type(Op::OpTypeVector, {module_.BoolType(), column[3]}),
          Words(column[3], code.Bool(Op::OpIEqual, {wanted, number})));
      const Id candidate = code.Value(Op::OpCompositeExtract, column[1], {whole, i});
      value = code.Value(Op::OpSelect, column[1], {is_wanted, candidate, value});
    }
    if (pointer.indexes.size() == 1) return value;
    return code.Value(Op::OpVectorExtractDynamic, column[2], {value, pointer.indexes[1]});
  }

  void Write(Code& code, const Pointer& pointer, Id value) {
    if (pointer.indexes.empty()) return code.Store(pointer.id, ToStored(code, value, pointer.type));
    const Instruction& column = ColumnOf(pointer.type.original);
    const auto constant = [&](Id index) {
      if (const std::optional<uint64_t> known = index_.ConstantValue(index)) return *known;
      Fail(ErrorCode::kUnsupported,
           "a matrix of integers in a buffer cannot be written at a run-time index\n"
           "  note: change a copy, and store that whole");
    };
    const auto store = [&](uint64_t row, Id scalar) {
      const Id member = code.Constant(constant(pointer.indexes[0]) * column[3] + row);
      const Id type = module_.PointerType(pointer.storage, column[2]);
      code.Store(code.Value(Op::OpAccessChain, type, {pointer.id, member}), scalar);
    };
    if (pointer.indexes.size() > 1) return store(constant(pointer.indexes[1]), value);
    for (uint32_t row = 0; row < column[3]; ++row)
      store(row, code.Value(Op::OpCompositeExtract, column[2], {value, row}));
  }

  Id FromStored(Code& code, Id value, StoredType type) {
    if (!IsMatrix(type.original)) return Convert(code, value, type, false);
    const Instruction& column = ColumnOf(type.original);
    Words columns;
    for (uint32_t i = 0; i < index_.Definition(type.original)[3]; ++i) {
      Words scalars;
      for (uint32_t row = 0; row < column[3]; ++row)
        scalars.push_back(Extract(code, column[2], {value, i * column[3] + row}));
      columns.push_back(code.Value(Op::OpCompositeConstruct, column[1], scalars));
    }
    return code.Value(Op::OpCompositeConstruct, type.original, columns);
  }

  Id ToStored(Code& code, Id value, StoredType type) {
    if (!IsMatrix(type.original)) return Convert(code, value, type, true);
    const Instruction& column = ColumnOf(type.original);
    Words scalars;
    for (uint32_t i = 0; i < index_.Definition(type.original)[3] * column[3]; ++i)
      scalars.push_back(Extract(code, column[2], {value, i / column[3], i % column[3]}));
    return code.Value(Op::OpCompositeConstruct, type.stored, scalars);
  }

  /// Converts each part of a struct or an array.
  Id Convert(Code& code, Id value, StoredType type, bool to_stored) {
    if (type.stored == type.original) return value;
    const Instruction& whole = index_.Definition(type.original);
    const std::optional<uint64_t> count =
        IsArray(whole) ? index_.ConstantValue(whole[3]) : whole.size() - 2;
    if (!count) {
      Fail(ErrorCode::kUnsupported,
           "an array of integer matrices cannot be copied whole if its length is not a constant");
    }
    Words parts;
    for (uint32_t i = 0; i < *count; ++i) {
      const StoredType inner = PartOf(type, i);
      const Id part = Extract(code, to_stored ? inner.original : inner.stored, {value, i});
      parts.push_back(to_stored ? ToStored(code, part, inner) : FromStored(code, part, inner));
    }
    return code.Value(Op::OpCompositeConstruct, to_stored ? type.stored : type.original, parts);
  }

  Id Extract(Code& code, Id type, std::initializer_list<uint32_t> operands) {
    if (++copied_parts_ > kMaxCopiedParts) {
      Fail(ErrorCode::kLimitExceeded, "copies of integer matrices pass the limit of {} scalars",
           kMaxCopiedParts);
    }
    return code.Value(Op::OpCompositeExtract, type, operands);
  }

  spirv::Editor& module_;
  const spirv::ModuleIndex index_;
  const spirv::Annotations annotations_;
  std::unordered_set<Id> holders_;          ///< The matrices, and every type that holds one.
  std::unordered_set<Id> without_structs_;  ///< The matrices, and arrays of them.
  std::map<std::tuple<Id, uint32_t, bool>, Id> stored_types_;
  std::unordered_map<Id, Words> stored_parts_;
  std::unordered_map<Id, Pointer> pointers_;
  Words globals_;
  std::map<Section, Words> added_;  ///< Names and decorations of the new types.
  uint64_t copied_parts_ = 0;
};

}  // namespace

void ReplaceIntegerMatrices(spirv::Editor& module) { MatrixReplacer(module).Run(); }

}  // namespace clprintf2vk
