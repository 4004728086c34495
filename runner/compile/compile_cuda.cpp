#include "runner/compile/compile_cuda.h"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <future>
#include <iterator>
#include <list>
#include <span>

#include "clprintf2vk/cuda.h"
#include "clprintf2vk/fail.h"
#include "clprintf2vk/translate.h"
#include "runner/compile/clang_arguments.h"
#include "runner/compile/compile_cache.h"
#include "runner/compile/compiler_output.h"
#include "runner/compile/convert_bitcode.h"
#include "runner/compile/cuda_kernel_types.h"
#include "runner/compile/cuda_toolchain.h"
#include "runner/compile/describe_parameters.h"
#include "runner/compile/describe_pointees.h"
#include "runner/compile/elf_object.h"
#include "runner/compile/join_chevrons.h"
#include "runner/compile/linker.h"
#include "runner/compile/mend_cuda_ir.h"
#include "runner/compile/text_in_memory.h"
#include "runner/platform/attachments.h"
#include "runner/platform/subprocess.h"

namespace clprintf2vk {
namespace {

using Command = std::vector<std::string>;

constexpr uint64_t kMaxProgramBytes = uint64_t{2} << 30;
constexpr int kDeviceSideNiceness = 5;

constexpr const char* kAtomicExtensions =
    "--spirv-ext=+SPV_KHR_bit_instructions,+SPV_EXT_shader_atomic_float_add";

Command Joined(Command command, const Command& more) {
  std::ranges::copy(more, std::back_inserter(command));
  return command;
}

/// `command` ends in the source's path. `listing` is CompileCache::ListingOptions.
Subprocess::Result RunCompiler(Command command, const Command& listing) {
  const std::string path = command.back();
  const std::string source = ReadFile(path, kMaxProgramBytes);
  std::optional<TextInMemory> mended;
  if (const std::string joined = JoinChevrons(source); joined != source) {
    command.insert(command.end(), {"-Xclang", "-remap-file", "-Xclang",
                                   path + ";" + mended.emplace(joined).path()});
  }
  // Clang 22's driver does not pass -MD on to the device's side.
  for (const std::string& word :
       Command{"-sys-header-deps", "-MT", "target", "-dependency-file", listing.back()})
    command.insert(command.end(), {"-Xclang", word});
  Subprocess::Result result = Subprocess(std::move(command)).Wait();
  // Clang's count of its messages ends in the name of a GPU, and ours has none.
  constexpr std::string_view kNoName = " when compiling for .";
  if (const size_t at = result.errors.rfind(kNoName); at != std::string::npos)
    result.errors.replace(at, kNoName.size(), ".");
  if (!result.succeeded()) FailToCompileCuda(WithoutRemovalError(std::move(result.errors)));
  return result;
}

std::string Converted(Filter& filter, std::string_view input) {
  Subprocess::Result result = filter.Run(input);
  if (!result.succeeded()) {
    Fail(ErrorCode::kInvalidSource, "the file compiles, but LLVM cannot turn it into SPIR-V\n{}",
         result.errors);
  }
  return std::move(result.output);
}

Command PointerOptions(const OpenClToolchain& tools) {
  return tools.has_typed_pointers() ? Command{"-Xclang", "-no-opaque-pointers"} : Command{};
}

/// Device code is not optimized here: the translator and the driver do that, and so every access
/// reaches the checks, with its line.
Command DeviceCommand(const OpenClToolchain& tools, const std::string& path, Language language,
                      const SourceOptions& options) {
  return Joined(
      Joined(CudaCommand(tools, options, language), PointerOptions(tools)),
      {"--cuda-device-only", "--no-gpu-bundle-output", "-S", "-emit-llvm", "-O0", "-o", "-",
       "-fno-discard-value-names", "-ffp-contract=on", "-fno-threadsafe-statics",
       // LLVM's own back end imports no hidden function.
       "-fvisibility=default",
       // This keeps maths functions as calls, which the translator knows, and not as intrinsics.
       "-Xclang", "-fmath-errno",
       // The driver passes on no -g for this target. Mapping the folder to nothing leaves file
       // names as the user spelled them.
       "-Xclang", "-debug-info-kind=line-tables-only", "-fdebug-compilation-dir=<here>",
       "-fdebug-prefix-map=<here>=", AsPath(path)});
}

LoadedModule CompileDeviceCode(const OpenClToolchain& tools, const Command& command,
                               bool keeps_variables, const Command& listing) {
  const Command assemble = Joined({tools.clang, "--target=spirv64", "-w", "-fno-crash-diagnostics",
                                   "-x", "ir", "-", "-c", "-o", "-"},
                                  PointerOptions(tools));
  std::list<Filter> filters;
  if (tools.llvm_spirv.empty()) {
    filters.emplace_back(
        Joined(assemble, {"-fintegrated-objemitter", "-mllvm", kAtomicExtensions}));
  } else {
    filters.emplace_back(Joined(
        assemble, {"-emit-llvm", "-Xclang", "-disable-llvm-passes", "-fno-discard-value-names"}));
    filters.emplace_back(
        Command{tools.llvm_spirv,
                std::string(kAtomicExtensions) +
                    ",+SPV_INTEL_arbitrary_precision_integers,+SPV_INTEL_function_pointers",
                "-", "-o", "-"});
  }
  // The layouts take standard output.
  const TextInMemory code_file("");
  Command front_end = command;
  front_end.insert(front_end.end() - 1, {"-fno-temp-file", "-o", code_file.path()});
  front_end.insert(front_end.end() - 1, kDumpLayouts.begin(), kDumpLayouts.end());
  Subprocess::Result clang = RunCompiler(std::move(front_end), listing);
  std::string code = MendCudaIr(ReadFile(code_file.path(), kMaxProgramBytes), keeps_variables);
  // A program passes its own arguments.
  const bool lacks_pointees = !tools.has_typed_pointers() && !keeps_variables;
  const std::vector<KernelTypes> kernels = CudaKernelTypes(lacks_pointees ? code : "");
  for (Filter& filter : filters) code = Converted(filter, code);
  std::vector<uint32_t> words = LoadWords(std::as_bytes(std::span(code)));
  DescribeStructs(words, clang.output, /*wants_names=*/true);
  if (lacks_pointees) DescribePointees(words, kernels, command);
  AddStrings(words, std::vector{std::string(kCudaModuleMark)});
  return {std::move(words), std::move(clang.errors)};
}

bool IsHostSource(const std::string& path) {
  return std::ranges::count(std::initializer_list<std::string_view>{".c", ".cc", ".cpp", ".cxx"},
                            ExtensionOf(path)) != 0;
}

/// The object file for the host. Where Clang would put a CUDA file's kernels, it holds the index of
/// the program's attachment that has them.
Subprocess::Result CompileHostCode(const OpenClToolchain& tools, const std::string& path,
                                   const SourceOptions& options, uint32_t attachment,
                                   const Command& listing) {
  const Command output{"-c", "-fPIC", "-O" + options.optimization, "-o", "-", AsPath(path)};
  const Language language = LanguageOf(path, options.language);
  if (!IsCuda(language)) {
    Command command = PlainCommand(tools, options);
    if (ExtensionOf(path) != ".c") command.push_back(StandardOption(options));
    return RunCompiler(Joined(command, output), listing);
  }
  const TextInMemory embedded({reinterpret_cast<const char*>(&attachment), sizeof attachment});
  // The device's side gives the warnings of both.
  const Command host = Joined(CudaCommand(tools, options, language),
                              {"--cuda-host-only", "-w", "-ffp-contract=off", "-Xclang",
                               "-fcuda-include-gpubinary", "-Xclang", embedded.path()});
  return RunCompiler(Joined(host, output), listing);
}

/// The program without its kernels. It is empty if no file defines `main`.
CudaProgram BuildHostSide(const OpenClToolchain& tools, const std::vector<std::string>& paths,
                          const SourceOptions& options, const std::string& library,
                          const std::vector<Command>& listings) {
  Linker linker(tools.clang, library);
  CudaProgram program;
  bool has_main = false;
  for (uint32_t index = 0; index < paths.size(); ++index) {
    Subprocess::Result clang =
        CompileHostCode(tools, paths[index], options, index, listings[index]);
    program.diagnostics += clang.errors;
    has_main |= DefinesSymbol(clang.output, "main");
    // Clang registers a file's kernels after its globals are made, whose constructors may use them.
    SwapConstructors(clang.output, "__hip_module_ctor", "__cu_first_constructor");
    linker.Add(paths[index], clang.output);
  }
  if (has_main) program.executable = linker.Link();
  return program;
}

/// One module for each path. That of a host source is empty.
std::vector<LoadedModule> BuildDeviceSide(const OpenClToolchain& tools,
                                          const std::vector<std::string>& paths,
                                          const SourceOptions& options, CompileCache& cache) {
  std::vector<LoadedModule> modules(paths.size());
  for (size_t index = 0; index < paths.size(); ++index) {
    const Language language = LanguageOf(paths[index], options.language);
    if (!IsCuda(language)) continue;
    modules[index] = CompileDeviceCode(tools, DeviceCommand(tools, paths[index], language, options),
                                       true, cache.ListingOptions());
  }
  return modules;
}

/// The two sides need nothing of each other, so they are built at the same time.
CudaProgram BuildBothSides(const OpenClToolchain& tools, const std::vector<std::string>& paths,
                           const SourceOptions& options, const std::string& library,
                           CompileCache& cache) {
  std::vector<Command> host_listings(paths.size());
  for (Command& listing : host_listings) listing = cache.ListingOptions();
  std::future<CudaProgram> host_side = std::async(std::launch::async, [&] {
    return BuildHostSide(tools, paths, options, library, host_listings);
  });
  std::future<std::vector<LoadedModule>> device_side = std::async(std::launch::async, [&] {
    // The host's side takes longer, so this thread's programs give way to it.
    setpriority(PRIO_PROCESS, gettid(), getpriority(PRIO_PROCESS, gettid()) + kDeviceSideNiceness);
    return BuildDeviceSide(tools, paths, options, cache);
  });
  std::vector<std::string> modules;
  std::string diagnostics;
  for (const LoadedModule& module : device_side.get()) {
    modules.emplace_back(module.Bytes());
    diagnostics += module.diagnostics;
  }
  CudaProgram program = host_side.get();
  program.diagnostics.insert(0, diagnostics);
  if (!program.executable.empty()) Attach(program.executable, modules);
  return program;
}

}  // namespace

LoadedModule CompileCuda(const std::string& path, Language language, const SourceOptions& options) {
  RequireReadable(path);
  const OpenClToolchain tools = FindCudaToolchain();
  const Command command = DeviceCommand(tools, path, language, options);
  CompileCache cache({tools.clang, tools.llvm_spirv}, path, command);
  std::optional<LoadedModule> module = cache.FindModule();
  if (!module) {
    module = CompileDeviceCode(tools, command, false, cache.ListingOptions());
    cache.KeepModule(*module);
  }
  if (options.list_prerequisites) module->prerequisites = cache.Prerequisites();
  return std::move(*module);
}

bool AreCudaSources(const std::vector<std::string>& paths, const SourceOptions& options) {
  const auto is_cuda = [&](const std::string& path) {
    return IsCuda(LanguageOf(path, options.language));
  };
  return std::ranges::any_of(paths, is_cuda) &&
         std::ranges::all_of(
             paths, [&](const std::string& path) { return is_cuda(path) || IsHostSource(path); });
}

std::optional<CudaProgram> BuildCudaProgram(const std::vector<std::string>& paths,
                                            const SourceOptions& options) {
  std::ranges::for_each(paths, RequireReadable);
  const OpenClToolchain tools = FindCudaToolchain();
  const std::string library = FindCudaLibrary();
  const Command settings = CudaCommand(tools, options, LanguageOf(paths[0], options.language));
  CompileCache cache({tools.clang, tools.llvm_spirv, library}, paths[0],
                     Joined(Joined(settings, paths), {options.optimization, library}));
  CudaProgram program;
  if (const auto kept = cache.Find()) {
    program = {kept->at(0), kept->at(1)};
  } else {
    program = BuildBothSides(tools, paths, options, library, cache);
    cache.Keep({program.executable, program.diagnostics});
  }
  if (program.executable.empty()) return std::nullopt;
  return program;
}

}  // namespace clprintf2vk
