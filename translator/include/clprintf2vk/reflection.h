#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "clprintf2vk/image.h"

namespace clprintf2vk {

/// The version of a translated module's ABI, of its metadata and of reflection files.
inline constexpr uint32_t kFormatVersion = 2;

struct SourceLocation {
  std::string file;  ///< Empty when the module has no line information.
  uint32_t line = 0;
};

enum class ScalarKind { kInteger, kFloat, kBool, kPointer };

/// One scalar of a by-value argument. A bool takes one byte.
struct Field {
  ScalarKind kind = ScalarKind::kInteger;
  uint32_t bits = 32;
  uint32_t offset = 0;       ///< Bytes from the start of the argument.
  bool is_unsigned = false;  ///< Set only where the module tells; a kernel's integers have no sign.
};

/// A member of a struct or of a shader's uniform block. Offsets are from the start of that.
struct BlockMember {
  std::string name;
  std::string type;  ///< For people.
  uint32_t offset = 0;
  std::vector<Field> fields;  ///< Empty in a block that is very large, or has no fixed size.
};

/// The struct that a buffer holds an array of.
struct StructLayout {
  // A larger one is not described.
  static constexpr uint32_t kMaxScalars = 512;
  static constexpr uint32_t kMaxBytes = 1 << 16;

  uint32_t size = 0;                 ///< From one element to the next.
  std::vector<BlockMember> members;  ///< Only a shader's have names.
};

struct Parameter {
  enum class Kind {
    kValue,          ///< `size` bytes at `offset` in the argument block, made of `fields`.
    kBuffer,         ///< An 8-byte device address at `offset` in the argument block.
    kLocal,          ///< Local memory, whose size in bytes is the 32-bit constant `spec_id`.
    kStorageBuffer,  ///< A Shader module's descriptor at `set` and `binding`.
    kUniformBuffer,  ///< Likewise.
    /// A kernel's image. At `offset` in the argument block lie the device address of its texels,
    /// aligned to 16 bytes, and 32 bits for each of ImageType::Extents that fits in `size`. The
    /// constant `spec_id` is its ImageFormat::bits.
    kImage,
    kSampler,  ///< A kernel's sampler. The constant `spec_id` is its Sampler::bits.
    // A Shader module's descriptors at `set` and `binding`.
    kStorageImage,
    kTexture,          ///< Sampled through a separate sampler, or fetched from.
    kCombinedTexture,  ///< With a sampler of its own.
    kTextureSampler,
    kOtherResource,  ///< One that the runner cannot supply. `type` says what it is.
  };
  Kind kind = Kind::kValue;
  std::string name;  ///< May be empty.
  std::string type;  ///< For people, such as "global float*".
  uint32_t offset = 0;
  uint32_t size = 0;
  std::vector<Field> fields;  ///< For a buffer, the pointee's element if that is a plain number.
  uint32_t spec_id = 0;
  uint32_t set = 0;
  uint32_t binding = 0;
  /// The offsets of the bytes that the module declares as members, but that only pad a struct.
  std::vector<uint32_t> padding{};
  std::optional<ImageType> image{};  ///< Set for each kind of image and texture, and only those.
  /// A uniform block's. If they have fields, they lie within `size` bytes.
  std::vector<BlockMember> members{};
  std::optional<StructLayout> pointee{};  ///< A buffer's, if the module tells.

  bool is_sampler() const { return kind == Kind::kSampler || kind == Kind::kTextureSampler; }
  /// Whether it lies at `set` and `binding`.
  bool is_descriptor() const {
    return kind == Kind::kStorageBuffer || kind == Kind::kUniformBuffer ||
           kind >= Kind::kStorageImage;
  }
};

/// A value that the host writes into the push constants for each dispatch.
struct LaunchField {
  enum class Kind {
    kGlobalOffset,   ///< 64 bits, per dimension.
    kGlobalSize,     ///< 64 bits, per dimension.
    kGroupCount,     ///< 32 bits, per dimension: groups in the whole range, partial ones included.
    kGroupBase,      ///< 32 bits, per dimension: the id of this dispatch's first group.
    kWorkDim,        ///< 32 bits.
    kProgramData,    ///< The device address of the program-scope data, aligned to 4096 bytes.
    kArgumentBlock,  ///< The device address of the argument block, aligned to 16 bytes.
    kObjectTable,    ///< The device address of a checked module's table of global objects.
    kAddressMap,     ///< The device address of a 32-bit module's map; see address_map.h.
    kShadowTable,    ///< The device address of a checked kernel's table; see shadow.h.
  };
  Kind kind = Kind::kGlobalOffset;
  uint32_t dimension = 0;
  uint32_t offset = 0;
  uint32_t size = 0;
};

/// A 32-bit specialization constant that the host sets for each pipeline.
struct LaunchConstant {
  enum class Kind {
    kGroupItems,         ///< The product of the local sizes: Vulkan groups are one-dimensional.
    kLocalSize,          ///< Per dimension: the size of the groups that this pipeline runs.
    kEnqueuedLocalSize,  ///< Per dimension: the size of a full group.
    kDeviceFusesFma,     ///< 1 if the device's Fma rounds once. Optional: 0 is always right.
    kDeviceDoubles,      ///< The flags below that hold for the device. Optional likewise.
  };
  // These lie above any group's size, which a host that does not know this kind might pass.
  static constexpr uint32_t kDividesExactly = 1 << 16;   ///< Double / and sqrt round correctly.
  static constexpr uint32_t kKeepsSubnormals = 1 << 17;  ///< No double is flushed to zero.

  Kind kind = Kind::kGroupItems;
  uint32_t dimension = 0;
  uint32_t spec_id = 0;
};

/// One of the input's own specialization constants. In a translated kernel it takes 8 bytes if it
/// has more than 32 bits, and otherwise 4, zero-extended.
struct SpecConstant {
  uint32_t id = 0;
  std::string name;
  ScalarKind kind = ScalarKind::kInteger;
  uint32_t bits = 32;
  uint64_t value = 0;        ///< The default's bits.
  bool frozen = false;       ///< It sizes an array or initializes a variable, so `value` is final.
  bool is_unsigned = false;  ///< As in Field.
};

/// A program-scope variable. It occupies `size` bytes at `offset` in the program-scope data.
struct ProgramVariable {
  /// Eight bytes at `offset` in this variable hold the address of variable `target` plus `addend`.
  struct Relocation {
    uint64_t offset = 0;
    uint32_t target = 0;
    int64_t addend = 0;
  };
  std::string name;
  uint64_t offset = 0;
  uint64_t size = 0;
  std::vector<uint8_t> initializer;  ///< The leading bytes; the rest are zero.
  std::vector<Relocation> relocations;
};

/// How one printf operand is stored in a record.
struct PrintOperand {
  enum class Kind {
    kInteger,          ///< Per component one word, zero-extended, or two above 32 bits.
    kFloat,            ///< Likewise, with the bits of a half, float or double.
    kPointer,          ///< Two words.
    kKnownString,      ///< One of `strings`: a word with its index, or no word if there is one.
    kCopiedString,     ///< A length word. The bytes follow the record's fixed part.
    kPointerOrString,  ///< Under a copied format: a kPointer, then a kCopiedString.
  };
  Kind kind = Kind::kInteger;
  uint32_t bits = 32;
  uint32_t components = 1;
  std::vector<std::optional<std::string>> strings;  ///< No value stands for a null pointer.
};

/// One printf call with one format.
struct PrintSite {
  enum class Dialect {
    kC,     ///< OpenCL C's printf with C99's additions.
    kGlsl,  ///< GLSL's debugPrintfEXT.
  };
  Dialect dialect = Dialect::kC;
  std::optional<std::string> format;  ///< No value if the kernel builds it at run time.
  std::vector<PrintOperand> operands;
  std::string kernel;
  SourceLocation location;
};

/// A private or local variable that a checked kernel may name in a fault.
struct CheckedVariable {
  std::string name;
  uint64_t size = 0;
  std::optional<uint32_t> parameter;  ///< Set for a local argument, whose size the host chose.
};

/// A memory access that a checked kernel tests.
struct CheckedAccess {
  bool writes = false;
  uint32_t size = 0;
  SourceLocation location;
};

/// A read or write of an image that a checked kernel tests.
struct CheckedImageAccess {
  /// What is wrong if the test fails.
  enum class Fault {
    kOutside,  ///< The coordinates lie outside the image.
    kFormat,   ///< Its format has other texels than the call takes.
    kSampler,  ///< The sampler's modes are undefined for such a call.
  };
  Fault fault = Fault::kOutside;
  bool writes = false;
  uint32_t parameter = 0;
  SourceLocation location;
};

/// A place that only TranslateOptions::check_all tests, or that a report names as its second.
struct CheckedPlace {
  enum class Kind {
    // Accesses that may race.
    kRead,
    kWrite,
    kAtomic,
    kBarrier,  ///< Or anything else that the whole group must reach.
    kReturn,
    // A shader's accesses through an index. The detail has it, and above it the length.
    kIndexRead,
    kIndexWrite,
    // Uses of a value that may be undefined.
    kUnsetStore,
    kUnsetAtomic,
    kUnsetGroup,
    kUnsetBranch,
    kUnsetAddress,
    kUnsetPrint,
    // Where such a value comes from.
    kUnsetDeclared,  ///< The declaration of a variable that lives in registers.
    kUnsetPrivate,   ///< A read of private memory.
    kUnsetLocal,
    kDivision,
    kLaneIndex,  ///< An index into a vector of `size` components.
    kMisalignedRead,
    kMisalignedWrite,
  };
  Kind kind = Kind::kRead;
  SourceLocation location;
  uint32_t size = 0;                ///< Of an access, in bytes.
  uint32_t align = 0;               ///< What a misaligned access needs.
  std::string name{};               ///< Of the variable or function, if the report needs one.
  std::optional<uint32_t> image{};  ///< The parameter, for an access of an image.
};

/// The shadow memory that a kernel needs under TranslateOptions::check_all; see shadow.h.
struct Shadow {
  /// Each group needs this, and `local_argument_factor` for each byte of its local arguments.
  uint64_t group_bytes = 0;
  uint32_t local_argument_factor = 0;
  /// What each `granule` bytes of the objects below need, and each texel of the images.
  uint32_t cell_bytes = 0;
  uint32_t granule = 1;
  std::vector<uint32_t> written_pointers{};  ///< Their offsets in the argument block.
  bool writes_variables = false;             ///< Program-scope ones.
  bool writes_anywhere = false;
  std::vector<uint32_t> written_images{};  ///< Parameters.
  bool tracks_releases = false;
  /// For each parameter, if the kernel reaches buffers only straight through those. Then its uses
  /// decide a buffer's granule, and a parameter's `spec_id` takes them; see shadow.h.
  std::vector<uint32_t> buffer_uses{};
};

/// A place where a work-item cannot go on, and reports a fault.
struct Trap {
  enum class Kind { kUnreachable, kTrap, kAssertion, kEndlessLoop };
  Kind kind = Kind::kUnreachable;
  SourceLocation location;
  /// The conditions and files of the assertions that fail here. An optimizer may have merged some.
  std::vector<std::string> strings;
};

/// Two parameters of a shader that it may sample with. A combined texture is both.
struct Sampling {
  uint32_t texture = 0;
  uint32_t sampler = 0;
  /// It gathers, projects or adds an offset, which Vulkan allows only with normalized coordinates.
  bool needs_normalized = false;
};

struct Kernel {
  std::string name;
  /// A Shader module's entry point, which keeps its own descriptors and work-group shape. Its
  /// only launch constants are kLocalSize, where it takes its size from specialization constants.
  bool is_shader = false;
  std::vector<Parameter> parameters;

  uint32_t push_constant_size = 0;
  std::vector<LaunchField> launch_fields;
  std::vector<LaunchConstant> launch_constants;
  uint32_t argument_block_size = 0;
  /// Where the argument block starts in the push constants. Without a value it lies in a buffer,
  /// whose address is the kArgumentBlock field.
  std::optional<uint32_t> argument_block_offset;

  std::optional<std::array<uint32_t, 3>> required_local_size;
  std::optional<uint32_t> required_subgroup_size;
  uint64_t local_memory_size = 0;      ///< Bytes, without local arguments.
  uint32_t local_memory_per_item = 0;  ///< Further bytes for each work-item of a group.
  /// Vulkan's names for the features and subgroup operations that the kernel needs, such as
  /// "shaderFloat64" and "VK_SUBGROUP_FEATURE_VOTE_BIT".
  std::vector<std::string> features;

  std::vector<CheckedVariable> checked_variables;
  std::vector<CheckedAccess> checked_accesses;
  /// Of size_t, and of a pointer in memory or in a by-value argument. A buffer argument has 64.
  uint32_t pointer_bits = 64;

  std::vector<Trap> traps;  ///< A kernel that is not checked may have some too.
  std::vector<CheckedImageAccess> checked_image_accesses{};
  std::vector<Sampling> samplings;
  std::vector<CheckedPlace> checked_places{};
  std::optional<Shadow> shadow{};
  /// The host also binds this many words, from the start of the program's data, as a texel buffer
  /// at set 0 and binding 0. Only a module that was translated for one device asks for that.
  std::optional<uint32_t> table_words{};
};

/// A kernel of the input that could not be translated.
struct RefusedKernel {
  std::string name;
  std::string reason;
};

/// Everything that a host program needs to run a translated module.
struct Reflection {
  std::vector<Kernel> kernels;
  std::vector<RefusedKernel> refused;
  std::vector<SpecConstant> spec_constants;
  std::vector<ProgramVariable> program_variables;
  uint64_t program_data_size = 0;
  std::vector<PrintSite> sites;
  bool checked = false;      ///< Made with TranslateOptions::check_bounds.
  bool checked_all = false;  ///< Made with TranslateOptions::check_all. A shader has only this.
};

/// The text of a reflection file.
std::string ToJson(const Reflection& reflection);
/// Reads such text and range-checks it. Throws Error if it is damaged or of a newer version.
Reflection FromJson(std::string_view text);

/// The reflection stored in a translated module, or no value for any other module.
std::optional<Reflection> ReadReflection(std::span<const uint32_t> module);

}  // namespace clprintf2vk
