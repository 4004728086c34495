#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <functional>
#include <iterator>
#include <optional>

#include "clprintf2vk/fail.h"
#include "clprintf2vk/translate.h"
#include "runner/compile/clang_arguments.h"
#include "runner/compile/compile_cache.h"
#include "runner/compile/compile_in_steps.h"
#include "runner/compile/compiler_output.h"
#include "runner/compile/convert_bitcode.h"
#include "runner/compile/describe_parameters.h"
#include "runner/compile/describe_pointees.h"
#include "runner/compile/mend_for_back_end.h"
#include "runner/compile/opencl_prelude.h"
#include "runner/compile/opencl_toolchain.h"
#include "runner/compile/source.h"
#include "runner/compile/text_in_memory.h"
#include "runner/platform/subprocess.h"

namespace clprintf2vk {
namespace {

/// The extensions that optimized or atomic code needs, and that every supported version knows.
constexpr const char* kExtensions =
    "--spirv-ext=+SPV_KHR_bit_instructions,+SPV_EXT_shader_atomic_float_add,"
    "+SPV_EXT_shader_atomic_float_min_max,+SPV_INTEL_subgroups,+SPV_KHR_integer_dot_product";
/// LLVM 14 does not know this one.
constexpr const char* kRotations = ",+SPV_KHR_subgroup_rotate";
/// LLVM's back end widens odd integers by itself, and llvm-spirv does not.
constexpr const char* kOddIntegers = ",+SPV_INTEL_arbitrary_precision_integers";
/// The back end can lose track of a format's address space, and then fails without this.
constexpr const char* kAnyFormat = ",+SPV_EXT_relaxed_printf_string_address_space";
/// An array of more than 65,532 constants needs this one, whose name depends on LLVM's version.
constexpr const char* kLongArrays[] = {",+SPV_INTEL_long_composites",
                                       ",+SPV_INTEL_long_constant_composite"};

/// The OpenCL extensions and features that go when a Vulkan feature is missing.
struct Dependency {
  std::string_view feature;
  std::string_view extensions;  ///< As -cl-ext turns them off.
};
constexpr std::string_view kNoWideAtomics =
    "-cl_khr_int64_base_atomics,-cl_khr_int64_extended_atomics";
constexpr std::string_view kNoSubgroups =
    "-cl_khr_subgroups,-__opencl_c_subgroups,-cl_intel_subgroups,-cl_intel_subgroups_short";
constexpr Dependency kDependencies[] = {
    {"shaderFloat64", "-cl_khr_fp64,-__opencl_c_fp64"},
    {"shaderBufferInt64Atomics", kNoWideAtomics},
    {"shaderSharedInt64Atomics", kNoWideAtomics},
    {"VK_SUBGROUP_FEATURE_BASIC_BIT", kNoSubgroups},
    {"VK_SUBGROUP_FEATURE_VOTE_BIT", kNoSubgroups},
    {"VK_SUBGROUP_FEATURE_ARITHMETIC_BIT", kNoSubgroups},
    {"VK_SUBGROUP_FEATURE_BALLOT_BIT", kNoSubgroups},
    {"VK_SUBGROUP_FEATURE_SHUFFLE_BIT", kNoSubgroups},
};

/// One way to run Clang.
struct Recipe {
  enum class Debug { kNone, kLines, kVariables };
  std::string optimization;
  Debug debug = Debug::kLines;
  std::string further_extension{};
};

struct Compilation {
  enum class Kind { kCompiled, kSourceIsWrong, kConversionFailed };
  Kind kind;
  std::string module;
  std::string log;
  FrontEndFindings findings{};
};

std::string ExtensionsToRemove(const std::set<std::string, std::less<>>& missing) {
  std::set<std::string_view> lists;
  for (const Dependency& dependency : kDependencies) {
    if (missing.contains(dependency.feature)) lists.insert(dependency.extensions);
  }
  return fmt::to_string(fmt::join(lists, ","));
}

/// A macro that turns `builtin` into a call to an import, which the translator knows by its name.
/// Each call stays apart from the others, so that it keeps its line.
std::string AsImport(std::string_view builtin, std::string_view import) {
  return fmt::format(
      "-D{0}()=({{ __attribute__((noreturn, nomerge)) void {1}(void) __asm__(\"{1}\"); {1}(); }})",
      builtin, import);
}

const char* BackEndTarget(const SourceOptions& options) {
  return options.has_32_bit_addresses ? "--target=spirv32" : "--target=spirv64";
}

std::vector<std::string> ClangCommand(const OpenClToolchain& tools, const std::string& path,
                                      const SourceOptions& options, const Recipe& recipe) {
  std::vector<std::string> command{tools.clang, "-c", "-x", "cl", "-o", "-"};
  const auto add = [&](std::initializer_list<std::string> words) {
    command.insert(command.end(), words);
  };
  if (tools.llvm_spirv.empty()) {
    std::erase(command, "-c");
    add({BackEndTarget(options), "-S", "-emit-llvm"});
  } else {
    add({options.has_32_bit_addresses ? "--target=spir" : "--target=spir64", "-emit-llvm"});
    if (tools.version > 14 && tools.has_typed_pointers()) add({"-Xclang", "-no-opaque-pointers"});
    // Full debug information crashes llvm-spirv 15 on optimized code.
    if (recipe.debug == Recipe::Debug::kLines) add({"-gline-tables-only"});
    if (recipe.debug == Recipe::Debug::kVariables) add({"-g"});
    // Mapping the folder to nothing leaves file names as the user spelled them.
    add({"-fdebug-compilation-dir=<here>", "-fdebug-prefix-map=<here>="});
  }
  add({"-cl-std=" + options.standard, "-O" + recipe.optimization, "-fno-discard-value-names",
       "-fno-crash-diagnostics"});
  // An OpenCL runtime defines this, and Clang alone does not.
  add({"-D__OPENCL_VERSION__=300"});
  // Vectorizers make operations that SPIR-V lacks, and the translator would only undo their work.
  add({"-fno-vectorize", "-fno-slp-vectorize"});
  // A function that is not inlined has no body if it is `inline` under C99's rules, or `extern
  // inline` under GNU's. The translator inlines every call anyway.
  if (!IsCppStandard(options.standard))
    command.insert(command.end(), kWithoutInline.begin(), kWithoutInline.end());
  // What the checks report must reach them. llvm-spirv drops a trap, and the optimizer drops the
  // paths to an unreachable point, to an endless loop and to an access through null.
  add({AsImport("__builtin_trap", "__clprintf2vk_trap"),
       AsImport("__builtin_debugtrap", "__clprintf2vk_trap"),
       AsImport("__builtin_unreachable", "__clprintf2vk_unreachable"), "-fno-finite-loops",
       "-fno-delete-null-pointer-checks"});
  if (options.for_checks) {
    // Unrolled, a loop that overruns a private array is seen to, and the bad lap is dropped. An
    // access that two branches have in common is merged into one with no line.
    add({"-fno-unroll-loops", "-mllvm", "-simplifycfg-hoist-common=false", "-mllvm",
         "-simplifycfg-sink-common=false"});
    // The bad lap is also lost from a loop that becomes one copy or fill, or is run while
    // compiling.
    add({"-mllvm", "-disable-loop-idiom-all", "-mllvm", "-scalar-evolution-max-iterations=0"});
  }
  if (DependsOnFeatures(options.missing_features))
    add({"-Xclang", "-cl-ext=" + ExtensionsToRemove(options.missing_features)});
  AddPreprocessorOptions(command, options);
  for (const std::string& flag : options.cl_flags) add({flag});
  add({AsPath(path)});
  return command;
}

/// Runs Clang.
using ClangRun = std::function<Subprocess::Result()>;

Compilation RunAndConvert(const ClangRun& run,
                          const std::function<Subprocess::Result(const std::string&)>& convert) {
  Subprocess::Result clang = run();
  if (!clang.succeeded()) return {Compilation::Kind::kSourceIsWrong, "", std::move(clang.errors)};
  Subprocess::Result converted = convert(clang.output);
  if (!converted.succeeded())
    return {Compilation::Kind::kConversionFailed, "", clang.errors + converted.errors};
  return {Compilation::Kind::kCompiled, std::move(converted.output), std::move(clang.errors)};
}

Compilation CompileWithBackEnd(const SourceOptions& options, const ClangRun& run,
                               const OpenClToolchain& tools, const Recipe& recipe) {
  Filter back_end({tools.clang, BackEndTarget(options), "-w", "-fno-crash-diagnostics",
                   "-fno-discard-value-names", "-fintegrated-objemitter", "-Xclang",
                   "-disable-llvm-passes", "-mllvm",
                   std::string(kExtensions) + kRotations + kAnyFormat + recipe.further_extension,
                   "-x", "ir", "-", "-c", "-o", "-"});
  return RunAndConvert(run,
                       [&](const std::string& code) { return back_end.Run(MendForBackEnd(code)); });
}

Compilation CompileWithConverter(const std::vector<std::string>& command, const ClangRun& run,
                                 const OpenClToolchain& tools, const Recipe& recipe) {
  const std::vector<std::string> convert{tools.llvm_spirv,
                                         std::string(kExtensions) +
                                             (tools.version > 14 ? kRotations : "") + kOddIntegers +
                                             recipe.further_extension,
                                         "--preserve-ocl-kernel-arg-type-metadata-through-string",
                                         "-",
                                         "-o",
                                         "-"};
  Filter converter(convert);
  return RunAndConvert(run, [&](const std::string& bitcode) {
    return ConvertBitcode(bitcode, converter, command, convert);
  });
}

Compilation Compile(const OpenClToolchain& tools, const std::string& path,
                    const SourceOptions& options, Recipe recipe, CompileCache& cache) {
  const auto attempt = [&] {
    const std::vector<std::string> command = ClangCommand(tools, path, options, recipe);
    FrontEndFindings findings;
    const bool keeps_arrays = options.for_checks && recipe.optimization != "0";
    const auto run = [&]() {
      return CompileInSteps(command, cache.ListingOptions(), options, keeps_arrays, findings);
    };
    Compilation compilation = tools.llvm_spirv.empty()
                                  ? CompileWithBackEnd(options, run, tools, recipe)
                                  : CompileWithConverter(command, run, tools, recipe);
    compilation.findings = std::move(findings);
    return compilation;
  };
  Compilation first = attempt();
  const bool has_long_array = first.log.find("InvalidWordCount") != std::string::npos ||
                              first.log.find("SPV_INTEL_long_") != std::string::npos;
  if (first.kind != Compilation::Kind::kConversionFailed || !has_long_array) return first;
  for (const char* extension : kLongArrays) {
    recipe.further_extension = extension;
    if (Compilation again = attempt(); again.kind == Compilation::Kind::kCompiled) return again;
  }
  return first;
}

LoadedModule CompileAfterPrelude(const std::string& path, const SourceOptions& given,
                                 bool keeps_refused_features) {
  RequireReadable(path);
  const OpenClToolchain tools = FindOpenClToolchain();
  const TextInMemory prelude(OpenClPrelude(keeps_refused_features));
  SourceOptions options = given;
  options.forced_includes.insert(options.forced_includes.begin(), prelude.path());

  // The optimizer can make code that has no SPIR-V form. Plainer code means the same, and the
  // translator and the driver optimize it again.
  std::vector<Recipe> recipes{{options.optimization}};
  if (options.optimization != "0") recipes.push_back({"0"});
  if (!tools.llvm_spirv.empty()) recipes.push_back({"0", Recipe::Debug::kNone});
  // A variable is unset again each time that a loop passes its declaration, which only this shows.
  if (!tools.llvm_spirv.empty() && options.for_checks && options.optimization == "0")
    recipes.insert(recipes.begin(), {"0", Recipe::Debug::kVariables});

  std::vector<std::string> settings = ClangCommand(tools, path, options, recipes[0]);
  settings.push_back(fmt::format("{} {} {}", options.resolve_parameter_types,
                                 options.name_struct_members, options.for_linking));
  CompileCache cache({tools.clang, tools.llvm_spirv}, path, settings);
  const auto with_prerequisites = [&](LoadedModule module) {
    if (options.list_prerequisites) module.prerequisites = cache.Prerequisites();
    return module;
  };
  std::optional<LoadedModule> kept = cache.FindModule();
  if (!kept && !options.only_kernel.empty()) kept = cache.FindModule(options.only_kernel);
  if (kept) return with_prerequisites(std::move(*kept));

  Compilation compilation{};
  for (const Recipe& recipe : recipes) {
    compilation = Compile(tools, path, options, recipe, cache);
    if (compilation.kind == Compilation::Kind::kSourceIsWrong) break;
    // The optimizer drops an access at a constant index past an array's end, which Clang warns of.
    if (options.for_checks && recipe.optimization != "0" &&
        compilation.log.find("[-Warray-bounds]") != std::string::npos)
      continue;
    if (compilation.kind == Compilation::Kind::kCompiled) {
      const std::vector<std::string> command = ClangCommand(tools, path, options, recipe);
      std::vector<uint32_t> words = LoadWords(std::as_bytes(std::span(compilation.module)));
      DescribeStructs(words, compilation.findings.struct_layouts, options.name_struct_members);
      const bool lacks_pointees = options.name_struct_members && !tools.has_typed_pointers();
      if (options.resolve_parameter_types || lacks_pointees) {
        const std::vector<KernelTypes> kernels =
            DescribeParameterTypes(words, compilation.findings.llvm_text);
        if (lacks_pointees) DescribePointees(words, kernels, command);
      }
      if (options.for_linking && !IsCppStandard(options.standard))
        MarkInlineFunctions(words, command);
      LoadedModule module{std::move(words), std::move(compilation.log)};
      cache.KeepModule(module,
                       compilation.findings.emptied_other_kernels ? options.only_kernel : "");
      return with_prerequisites(std::move(module));
    }
  }
  // Source that uses an extension without testing its macro may still have kernels that the device
  // can run, and for the others the runner names the feature.
  const bool lacks_name = compilation.log.find("undeclared") != std::string::npos ||
                          compilation.log.find("no matching function") != std::string::npos;
  if (DependsOnFeatures(options.missing_features) || (lacks_name && !keeps_refused_features)) {
    SourceOptions with_everything = given;
    with_everything.missing_features.clear();
    return CompileAfterPrelude(path, with_everything, true);
  }
  if (compilation.log.empty())
    Fail(ErrorCode::kInvalidSource, "{} {} failed without a message", tools.clang,
         tools.llvm_spirv);
  if (compilation.log.ends_with('\n')) compilation.log.pop_back();
  Fail(ErrorCode::kInvalidSource, "{}\n{}",
       compilation.kind == Compilation::Kind::kSourceIsWrong
           ? "the kernel does not compile"
           : "the kernel compiles, but LLVM cannot turn it into SPIR-V",
       compilation.log);
}

}  // namespace

bool HasExtension(const std::set<std::string, std::less<>>& missing, std::string_view name) {
  return (ExtensionsToRemove(missing) + ",").find(fmt::format("-{},", name)) == std::string::npos;
}

bool DependsOnFeatures(const std::set<std::string, std::less<>>& missing) {
  return !ExtensionsToRemove(missing).empty();
}

LoadedModule CompileOpenCl(const std::string& path, const SourceOptions& options) {
  return CompileAfterPrelude(path, options, false);
}

}  // namespace clprintf2vk
