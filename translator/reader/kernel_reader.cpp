#include "translator/reader/kernel_reader.h"

#include <algorithm>

#include "clprintf2vk/fail.h"
#include "translator/ir/image_access.h"
#include "translator/ir/launch.h"
#include "translator/reader/generators.h"
#include "translator/reader/images.h"
#include "translator/reader/instructions.h"
#include "translator/reader/struct_layout.h"
#include "translator/reader/unset_values.h"

namespace clprintf2vk::reader {
namespace {

using ir::Builder;
using Kind = Type::Kind;

constexpr uint32_t kMaxArgumentBytes = 1 << 16;
/// A larger argument cannot be in the push constants, and a load for each of its words would take
/// a driver seconds to compile.
constexpr uint32_t kMaxUnrolledArgumentBytes = 256;
constexpr uint32_t kLocalArgumentAlign = 16;

/// llvm-spirv's entry points are wrappers, and the names of the parameters are on the function
/// that they call.
Id NamedFunction(const SourceModule& source, Id entry) {
  const std::span<const Instruction> body = source.Body(entry);
  const auto call = std::ranges::find(body, spv::Op::OpFunctionCall, &Instruction::op);
  if (call == body.end() || body.end() - call != 2) return entry;
  return source.Definition((*call)[3])[4] == body[0][4] ? (*call)[3] : entry;
}

std::vector<const Instruction*> ParametersOf(const SourceModule& source, Id function) {
  std::vector<const Instruction*> parameters;
  for (const Instruction& inst : source.Body(function)) {
    if (inst.op() == spv::Op::OpFunctionParameter) parameters.push_back(&inst);
  }
  return parameters;
}

class KernelReader {
 public:
  KernelReader(ModuleReader& module, std::string_view name, Kernel& kernel)
      : module_(module), kernel_(kernel), b_(*module.module().NewFunction(std::string(name))) {
    kernel.name = name;
    kernel.pointer_bits = module.module().pointer_bits;
    b_.Start(b_.function().NewBlock());
  }

  ir::Function* Read(Id entry) {
    ir::Function* callee = module_.FunctionOf(entry);
    const Values arguments = ReadSignature(entry);
    for (ir::Variable* variable : module_.PrivateVariablesOf(entry)) InitializePrivate(variable);
    b_.Call(callee, arguments);
    b_.Return();
    return &b_.function();
  }

  /// Returns the scalars of the arguments.
  Values ReadSignature(Id entry) {
    const SourceModule& source = module_.source();
    const std::vector<const Instruction*> parameters = ParametersOf(source, entry);
    const std::vector<const Instruction*> named =
        ParametersOf(source, NamedFunction(source, entry));
    if (source.is_shader()) ReadDescriptors(parameters.size());
    const std::vector<DeclaredNumber> declared =
        module_.hints().DeclaredNumbers(kernel_.name, parameters.size());
    Values arguments;
    for (size_t i = 0; i < parameters.size(); ++i) {
      std::string_view name = source.Name((*parameters[i])[2]);
      if (name.empty() && i < named.size()) name = source.Name((*named[i])[2]);
      for (Value scalar : ReadParameter(*parameters[i], name, declared[i]))
        arguments.push_back(scalar);
    }
    ReadRequiredSizes(entry);
    return arguments;
  }

 private:
  void ReadDescriptors(size_t parameter_count) {
    if (parameter_count != 0)
      Fail(ErrorCode::kInvalidModule, "malformed module: a shader's entry point has parameters");
    kernel_.is_shader = true;
    for (const Id id : module_.source().descriptors()) {
      const ir::Variable* variable = module_.VariableOf(id);
      if (!variable->descriptor) FailImageInShader();
      const auto [set, binding, kind] = *variable->descriptor;
      const bool is_uniform = kind == ir::Variable::Descriptor::Kind::kUniform;
      kernel_.parameters.push_back(
          {.kind = is_uniform ? Parameter::Kind::kUniformBuffer : Parameter::Kind::kStorageBuffer,
           .name = variable->name,
           .type = is_uniform ? "uniform" : "buffer",
           .set = set,
           .binding = binding});
    }
    const auto place = [](const Parameter& parameter) {
      return std::pair(parameter.set, parameter.binding);
    };
    std::ranges::sort(kernel_.parameters, {}, place);
    if (std::ranges::adjacent_find(kernel_.parameters, {}, place) != kernel_.parameters.end()) {
      Fail(
          ErrorCode::kUnsupported,
          "two buffers share a binding, which is not supported in a shader that builds its strings "
          "in memory");
    }
  }

  Values ReadParameter(const Instruction& inst, std::string_view name,
                       const DeclaredNumber& number) {
    TypeTable& types = module_.types();
    const SourceModule& source = module_.source();
    const bool is_unsigned =
        number.is_unsigned ||
        source.Decoration(inst[2], spv::Decoration::FuncParamAttr,
                          spirv::Word(spv::FunctionParameterAttribute::Zext)) != nullptr;
    const Type& declared = types.Get(inst[1]);
    const bool is_by_value = IsByValue(source, inst[2]);
    const Type& type = is_by_value ? types.PointeeOf(declared) : declared;
    const auto index = static_cast<uint32_t>(kernel_.parameters.size());
    const std::optional<Id> pointee = module_.hints().StatedPointee(kernel_.name, index);
    Type stated = type;
    stated.pointee = pointee.value_or(type.pointee);
    Parameter& parameter = kernel_.parameters.emplace_back(
        Parameter{.name = std::string(name), .type = types.Describe(stated, is_unsigned)});

    if (declared.kind == Kind::kImage) {
      parameter.kind = Parameter::Kind::kImage;
      parameter.spec_id = ir::ParameterSpecId(b_.module(), index);
      parameter.image = type.image;
      Place(parameter, sizeof(uint64_t) + sizeof(uint32_t) * type.image.coordinates(),
            sizeof(uint64_t));
      return {b_.Const(ir::kHandleBits, ir::ImageHandle(index))};
    }
    if (declared.kind == Kind::kSampler) {
      parameter.kind = Parameter::Kind::kSampler;
      parameter.spec_id = ir::ParameterSpecId(b_.module(), index);
      return {b_.Resize(b_.function().Leaf(ir::Op::kSpecConstant, 32, parameter.spec_id),
                        ir::kHandleBits)};
    }
    if (type.kind == Kind::kPointer && type.space() == ir::Space::kLocal) {
      parameter.kind = Parameter::Kind::kLocal;
      parameter.spec_id = ir::ParameterSpecId(b_.module(), index);
      return {b_.Address(b_.module().NewVariable(
          {.name = parameter.name,
           .space = ir::Space::kLocal,
           .align = kLocalArgumentAlign,
           .dynamic_sizes = {{parameter.spec_id}},
           .parameter = index,
           .has_vectors = b_.module().tracks_unset && MayPointToVectors(module_, type)}))};
    }
    // A buffer is passed by its whole device address, even to a 32-bit module.
    const Type address{.kind = Kind::kInt, .bits = 64, .size = 8, .align = 8, .scalar_count = 1};
    const Type& passed = type.kind == Kind::kPointer && !is_by_value ? address : type;
    Value staged = Stage(parameter, passed);
    const Instruction* alignment = source.Decoration(inst[2], spv::Decoration::Alignment);
    const uint64_t align = alignment != nullptr ? (*alignment)[3] : 1;
    if (type.kind == Kind::kPointer && !(is_by_value && type.is_32_bit_pointer())) {
      parameter.kind = Parameter::Kind::kBuffer;
      DescribePointee(parameter, stated, pointee.has_value(), align, number, is_unsigned);
    } else {
      parameter.padding = module_.hints().PaddingOf(type, align);
      parameter.fields = FieldsOf(type, is_unsigned);
      std::erase_if(parameter.fields, [&](const Field& field) {
        return std::ranges::binary_search(parameter.padding, field.offset);
      });
      if (type.kind == Kind::kStruct && !module_.hints().MembersOf(type).empty()) {
        if (auto layout = LayoutOf(type, align, types, module_.hints()))
          parameter.members = std::move(layout->members);
      }
    }
    return is_by_value ? Values{staged}
                       : LoadValue(b_, staged, passed, {ir::Space::kPrivate, passed.align});
  }

  /// Where LLVM's pointers have no types, a pointer to anything may come as one to bytes, or from
  /// the back end as one to whatever the kernel first takes through it. Unless the source's type
  /// `is_stated`, a greater alignment than the pointee's gives that away, and makes it "void*".
  void DescribePointee(Parameter& parameter, const Type& pointer, bool is_stated, uint64_t align,
                       const DeclaredNumber& number, bool is_unsigned) {
    TypeTable& types = module_.types();
    const auto rename = [&](const std::string& pointee) {
      parameter.type.replace(parameter.type.rfind(' ') + 1, std::string::npos, pointee + "*");
    };
    if (pointer.pointee == 0) return;
    const Type& pointee = types.PointeeOf(pointer);
    const Type* element = &pointee;
    while (element->element != nullptr) element = element->element;
    if (element->kind == Kind::kStruct)
      parameter.pointee = LayoutOf(*element, align, types, module_.hints());
    if (element->kind != Kind::kInt && element->kind != Kind::kFloat) return;
    parameter.fields = FieldsOf(*element, is_unsigned);
    if (is_stated) return;

    const bool has_bytes = element->kind == Kind::kInt && element->bits == 8;
    if (has_bytes && number.bits > 8) {
      const Type declared{.kind = number.kind, .bits = number.bits, .scalar_count = 1};
      parameter.fields = FieldsOf(declared, is_unsigned);
      rename(types.Describe(declared, is_unsigned));
    }
    const bool is_guess = has_bytes || module_.source().generator() == kLlvmBackEnd;
    if (!is_guess || align <= std::max(pointee.align, number.bits / 8)) return;
    rename("void");
    if (parameter.fields.front().bits == 8) parameter.fields.clear();
  }

  /// Gives the argument its place in the block.
  void Place(Parameter& parameter, uint64_t size, uint32_t align) {
    const uint64_t offset = ir::AlignUp(kernel_.argument_block_size, std::min(align, 8U));
    const uint64_t end = offset + ir::AlignUp(size, 4);
    if (end > kMaxArgumentBytes) {
      Fail(
          ErrorCode::kLimitExceeded,
          "the arguments take more than the limit of {} bytes\n  note: pass large ones in a buffer",
          kMaxArgumentBytes);
    }
    parameter.offset = static_cast<uint32_t>(offset);
    parameter.size = static_cast<uint32_t>(size);
    kernel_.argument_block_size = static_cast<uint32_t>(end);
  }

  /// Places the argument, and copies its words to a private variable.
  Value Stage(Parameter& parameter, const Type& type) {
    Place(parameter, type.size, type.align);
    const uint64_t offset = parameter.offset;
    const uint64_t size = ir::AlignUp(type.size, 4);
    Value staged = b_.Address(b_.module().NewVariable(
        {.name = parameter.name, .size = size, .align = std::max(type.align, 4U)}));
    if (size > kMaxUnrolledArgumentBytes) {
      Value source = b_.PtrAdd(ir::ReadLaunchField(b_, LaunchField::Kind::kArgumentBlock), offset);
      b_.For(b_.U64(0), b_.U64(size), b_.U64(4), [&](Value at) {
        b_.Store(b_.PtrAdd(staged, at), b_.LoadInvariant(b_.PtrAdd(source, at), 32),
                 {ir::Space::kPrivate, 4});
      });
      return staged;
    }
    for (uint64_t at = 0; at < size; at += 4) {
      b_.Store(b_.PtrAdd(staged, at), b_.function().Leaf(ir::Op::kArgumentWord, 32, offset + at),
               {ir::Space::kPrivate, 4});
    }
    return staged;
  }

  void InitializePrivate(ir::Variable* variable) {
    ir::Variable image = *variable;
    image.space = ir::Space::kGlobal;
    image.is_constant = true;
    b_.Copy(b_.Address(variable), {ir::Space::kPrivate, variable->align},
            b_.Address(b_.module().NewVariable(std::move(image))),
            {ir::Space::kGlobal, variable->align}, b_.U64(variable->size));
  }

  void ReadRequiredSizes(Id entry) {
    const SourceModule& source = module_.source();
    if (const Instruction* mode = source.ExecutionMode(entry, spv::ExecutionMode::LocalSize)) {
      kernel_.required_local_size = {(*mode)[3], (*mode)[4], (*mode)[5]};
    }
    const Instruction* ids = source.group_size_constant();
    if (ids == nullptr) ids = source.ExecutionMode(entry, spv::ExecutionMode::LocalSizeId);
    if (ids != nullptr) {
      const auto size = [&](size_t i) {
        return static_cast<uint32_t>(module_.Evaluate((*ids)[i]));
      };
      kernel_.required_local_size = {size(3), size(4), size(5)};
    }
    if (kernel_.required_local_size && std::ranges::min(*kernel_.required_local_size) == 0) {
      Fail(ErrorCode::kInvalidModule, "malformed module: the required work-group size is zero");
    }
    // The built-in that sizes one shader's groups at run time would size them all.
    const auto has_size = [&](const EntryPoint& other) {
      return source.group_size_constant() != nullptr ||
             source.ExecutionMode(other.function, spv::ExecutionMode::LocalSize) != nullptr ||
             source.ExecutionMode(other.function, spv::ExecutionMode::LocalSizeId) != nullptr;
    };
    if (source.is_shader() && kernel_.required_local_size &&
        !std::ranges::all_of(source.entry_points(), has_size)) {
      Fail(ErrorCode::kUnsupported,
           "either every shader of a module must state its work-group size, or none");
    }
    if (const Instruction* mode = source.ExecutionMode(entry, spv::ExecutionMode::SubgroupSize)) {
      kernel_.required_subgroup_size = (*mode)[3];
    }
  }

  ModuleReader& module_;
  Kernel& kernel_;
  Builder b_;
};

}  // namespace

ir::Function* ReadKernel(ModuleReader& module, const EntryPoint& entry, Kernel& kernel) {
  return KernelReader(module, entry.name, kernel).Read(entry.function);
}

void ReadSignature(ModuleReader& module, const EntryPoint& entry, Kernel& kernel) {
  KernelReader(module, entry.name, kernel).ReadSignature(entry.function);
}

}  // namespace clprintf2vk::reader
