#include "runner/compile/compile_cuda.h"

#include <elf.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <filesystem>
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
#include "runner/compile/cuda_toolchain.h"
#include "runner/compile/join_chevrons.h"
#include "runner/compile/mend_cuda_ir.h"
#include "runner/compile/text_in_memory.h"
#include "runner/platform/subprocess.h"

namespace clprintf2vk {
namespace {

using Command = std::vector<std::string>;

constexpr uint64_t kMaxProgramBytes = uint64_t{2} << 30;

constexpr const char* kAtomicExtensions =
    "--spirv-ext=+SPV_KHR_bit_instructions,+SPV_EXT_shader_atomic_float_add";

Command Joined(Command command, const Command& more) {
  std::ranges::copy(more, std::back_inserter(command));
  return command;
}

void RequireReadable(const std::string& path) {
  if (access(path.c_str(), R_OK) != 0)
    Fail(ErrorCode::kSystem, "cannot read {}: {}", path, std::strerror(errno));
}

/// `command` ends in the source's path.
Subprocess::Result RunCompiler(Command command, CompileCache& cache) {
  const std::string path = command.back();
  const std::string source = ReadFile(path, kMaxProgramBytes);
  std::optional<TextInMemory> mended;
  if (const std::string joined = JoinChevrons(source); joined != source) {
    command.insert(command.end(), {"-Xclang", "-remap-file", "-Xclang",
                                   path + ";" + mended.emplace(joined).path()});
  }
  // Clang 22's driver does not pass -MD on to the device's side.
  if (const Command listing = cache.ListingOptions(); !listing.empty()) {
    for (const std::string& word :
         Command{"-sys-header-deps", "-MT", "target", "-dependency-file", listing.back()})
      command.insert(command.end(), {"-Xclang", word});
  }
  Subprocess::Result result = Subprocess(std::move(command)).Wait();
  // Clang's count of its messages ends in the name of a GPU, and ours has none.
  constexpr std::string_view kNoName = " when compiling for .";
  if (const size_t at = result.errors.rfind(kNoName); at != std::string::npos)
    result.errors.replace(at, kNoName.size(), ".");
  if (!result.succeeded()) FailToCompileCuda(std::move(result.errors));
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
  return tools.version <= 16 ? Command{"-Xclang", "-no-opaque-pointers"} : Command{};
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
                               bool keeps_variables, CompileCache& cache) {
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
  Subprocess::Result clang = RunCompiler(command, cache);
  std::string code = MendCudaIr(clang.output, keeps_variables);
  for (Filter& filter : filters) code = Converted(filter, code);
  std::vector<uint32_t> words = LoadWords(std::as_bytes(std::span(code)));
  AddStrings(words, std::vector{std::string(kCudaModuleMark)});
  return {std::move(words), std::move(clang.errors)};
}

template <typename T>
std::string BytesOf(std::span<const T> values) {
  return {reinterpret_cast<const char*>(values.data()), values.size_bytes()};
}

template <typename T>
T ReadAt(std::string_view bytes, size_t offset) {
  T value{};
  bytes.copy(reinterpret_cast<char*>(&value), sizeof value, offset);
  return value;
}

bool DefinesMain(std::string_view object) {
  const auto header = ReadAt<Elf64_Ehdr>(object, 0);
  const auto section = [&](size_t index) {
    return ReadAt<Elf64_Shdr>(object, header.e_shoff + index * sizeof(Elf64_Shdr));
  };
  for (size_t index = 0; index < header.e_shnum; ++index) {
    const Elf64_Shdr table = section(index);
    if (table.sh_type != SHT_SYMTAB) continue;
    const std::string_view names = object.substr(section(table.sh_link).sh_offset);
    for (size_t at = 0; at < table.sh_size; at += sizeof(Elf64_Sym)) {
      const auto symbol = ReadAt<Elf64_Sym>(object, table.sh_offset + at);
      const std::string_view name = names.substr(symbol.st_name);
      if (symbol.st_shndx != SHN_UNDEF && name.substr(0, name.find('\0')) == "main") return true;
    }
  }
  return false;
}

bool IsHostSource(const std::string& path) {
  return std::ranges::count(std::initializer_list<std::string_view>{".c", ".cc", ".cpp", ".cxx"},
                            ExtensionOf(path)) != 0;
}

/// The object file for the host. That of a CUDA file holds its module, after a count of its words.
std::string CompileObject(const OpenClToolchain& tools, const std::string& path,
                          const SourceOptions& options, CompileCache& cache,
                          std::string& diagnostics) {
  const Command output{"-c", "-fPIC", "-O" + options.optimization, "-o", "-", AsPath(path)};
  const Language language = LanguageOf(path, options.language);
  if (!IsCuda(language)) {
    Command command = PlainCommand(tools, options);
    if (ExtensionOf(path) != ".c") command.push_back(StandardOption(options));
    Subprocess::Result clang = RunCompiler(Joined(command, output), cache);
    diagnostics += clang.errors;
    return std::move(clang.output);
  }
  LoadedModule module =
      CompileDeviceCode(tools, DeviceCommand(tools, path, language, options), true, cache);
  diagnostics += module.diagnostics;
  module.words.insert(module.words.begin(), static_cast<uint32_t>(module.words.size()));
  const TextInMemory embedded(BytesOf<uint32_t>(module.words));
  // The device's side has given the warnings of both.
  const Command host = Joined(CudaCommand(tools, options, language),
                              {"--cuda-host-only", "-w", "-ffp-contract=off", "-Xclang",
                               "-fcuda-include-gpubinary", "-Xclang", embedded.path()});
  return RunCompiler(Joined(host, output), cache).output;
}

std::string LinkProgram(const OpenClToolchain& tools, const std::list<TextInMemory>& objects,
                        const std::string& library) {
  const TextInMemory program("");
  Command command{tools.clang, "--driver-mode=g++", "-pthread", "-o", program.path()};
  for (const TextInMemory& object : objects) command.push_back(object.path());
  const std::string folder = std::filesystem::path(library).parent_path();
  const Subprocess::Result linker =
      Subprocess(Joined(command, {library, "-Xlinker", "-rpath", "-Xlinker", folder})).Wait();
  if (!linker.succeeded()) {
    // Clang's own lines only say that the linker failed.
    const std::string log = linker.errors.substr(0, linker.errors.find("error: unable to remove"));
    Fail(ErrorCode::kInvalidSource,
         "the program does not link\n{}  note: name all of its source files",
         log.substr(0, log.rfind('\n') + 1));
  }
  return ReadFile(program.path(), kMaxProgramBytes);
}

}  // namespace

LoadedModule CompileCuda(const std::string& path, Language language, const SourceOptions& options) {
  RequireReadable(path);
  const OpenClToolchain tools = FindCudaToolchain();
  const Command command = DeviceCommand(tools, path, language, options);
  CompileCache cache({tools.clang, tools.llvm_spirv}, path, command);
  LoadedModule module;
  if (const auto kept = cache.Find()) {
    module = {LoadWords(std::as_bytes(std::span(kept->at(0)))), kept->at(1)};
  } else {
    module = CompileDeviceCode(tools, command, false, cache);
    cache.Keep({BytesOf<uint32_t>(module.words), module.diagnostics});
  }
  if (options.list_prerequisites) module.prerequisites = ListPrerequisites(command);
  return module;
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
    std::list<TextInMemory> objects;
    bool has_main = false;
    for (const std::string& path : paths) {
      const std::string object = CompileObject(tools, path, options, cache, program.diagnostics);
      has_main |= DefinesMain(object);
      objects.emplace_back(object);
    }
    if (has_main) program.executable = LinkProgram(tools, objects, library);
    cache.Keep({program.executable, program.diagnostics});
  }
  if (program.executable.empty()) return std::nullopt;
  return program;
}

}  // namespace clprintf2vk
