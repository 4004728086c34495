#include <cerrno>
#include <cstring>

#include "clprintf2vk/fail.h"
#include "clprintf2vk/translate.h"
#include "runner/compile/opencl_toolchain.h"
#include "runner/compile/source.h"
#include "runner/platform/subprocess.h"

namespace clprintf2vk {
namespace {

/// The extensions that optimized or atomic code needs, and that every supported version knows.
constexpr const char* kExtensions =
    "--spirv-ext=+SPV_KHR_bit_instructions,+SPV_EXT_shader_atomic_float_add,"
    "+SPV_EXT_shader_atomic_float_min_max";
/// LLVM's back end widens odd integers by itself, and llvm-spirv does not.
constexpr const char* kOddIntegers = ",+SPV_INTEL_arbitrary_precision_integers";
/// The back end can lose track of a format's address space, and then fails without this.
constexpr const char* kAnyFormat = ",+SPV_EXT_relaxed_printf_string_address_space";

struct Attempt {
  std::string optimization;
  bool lines = true;
};

struct Outcome {
  enum class Kind { kCompiled, kSourceIsWrong, kConversionFailed };
  Kind kind;
  std::string module;
  std::string log;
};

std::vector<std::string> ClangCommand(const OpenClToolchain& tools, const std::string& path,
                                      const SourceOptions& options, const Attempt& attempt) {
  std::vector<std::string> command{tools.clang, "-c", "-x", "cl", "-o", "-"};
  const auto add = [&](std::initializer_list<std::string> words) {
    command.insert(command.end(), words);
  };
  if (tools.llvm_spirv.empty()) {
    add({"--target=spirv64", "-fintegrated-objemitter", "-mllvm",
         std::string(kExtensions) + kAnyFormat});
  } else {
    add({"--target=spir64", "-emit-llvm"});
    if (tools.version == 15 || tools.version == 16) add({"-Xclang", "-no-opaque-pointers"});
    // Full debug information crashes llvm-spirv 15 on optimized code.
    if (attempt.lines) add({"-gline-tables-only"});
    // Mapping the folder to nothing leaves file names as the user spelled them.
    add({"-fdebug-compilation-dir=<here>", "-fdebug-prefix-map=<here>="});
  }
  add({"-cl-std=" + options.standard, "-O" + attempt.optimization, "-fno-discard-value-names",
       "-fno-crash-diagnostics"});
  // An OpenCL runtime defines this, and Clang alone does not.
  add({"-D__OPENCL_VERSION__=300"});
  // Vectorizers make operations that SPIR-V lacks, and the translator would only undo their work.
  add({"-fno-vectorize", "-fno-slp-vectorize"});
  // Under C99's rules a plain `inline` function has no body wherever Clang does not inline it.
  if (options.standard.find("++") == std::string::npos) add({"-fgnu89-inline"});
  for (const std::string& define : options.defines) add({"-D", define});
  for (const std::string& folder : options.include_folders) add({"-I", folder});
  for (const std::string& flag : options.cl_flags) add({flag});
  // Clang reads these names as an option and as a file of options.
  add({path.starts_with('-') || path.starts_with('@') ? "./" + path : path});
  return command;
}

Outcome CompileWithBackEnd(std::vector<std::string> command) {
  Subprocess::Result clang = Subprocess(command).Wait();
  if (clang.succeeded()) {
    return {Outcome::Kind::kCompiled, std::move(clang.output), std::move(clang.errors)};
  }
  command.emplace_back("-fsyntax-only");
  const bool source_is_right = Subprocess(command).Wait().succeeded();
  return {source_is_right ? Outcome::Kind::kConversionFailed : Outcome::Kind::kSourceIsWrong, "",
          std::move(clang.errors)};
}

Outcome CompileWithConverter(std::vector<std::string> command, const std::string& llvm_spirv) {
  // Both start at once, because loading LLVM takes most of their time.
  Pipe bitcode;
  Subprocess compiler(std::move(command), FileHandle(), std::move(bitcode.writer));
  Subprocess converter({llvm_spirv, std::string(kExtensions) + kOddIntegers, "-", "-o", "-"},
                       std::move(bitcode.reader));
  Subprocess::Result clang = compiler.Wait();
  if (!clang.succeeded()) return {Outcome::Kind::kSourceIsWrong, "", std::move(clang.errors)};
  Subprocess::Result converted = converter.Wait();
  if (!converted.succeeded()) {
    return {Outcome::Kind::kConversionFailed, "", clang.errors + converted.errors};
  }
  return {Outcome::Kind::kCompiled, std::move(converted.output), std::move(clang.errors)};
}

std::string ListPrerequisites(std::vector<std::string> command) {
  command.insert(command.end(), {"-MM", "-MT", "target"});
  const Subprocess::Result clang = Subprocess(std::move(command)).Wait();
  if (!clang.succeeded())
    Fail(ErrorCode::kInvalidSource, "cannot list the included files\n{}", clang.errors);
  const std::string list = clang.output.substr(clang.output.find(':') + 1);
  return list.substr(0, list.rfind('\n'));
}

}  // namespace

LoadedModule CompileOpenCl(const std::string& path, const SourceOptions& options) {
  if (access(path.c_str(), R_OK) != 0)
    Fail(ErrorCode::kSystem, "cannot read {}: {}", path, std::strerror(errno));
  const OpenClToolchain tools = FindOpenClToolchain();

  // The optimizer can make code that has no SPIR-V form. Plainer code means the same, and the
  // translator and the driver optimize it again.
  std::vector<Attempt> attempts{{options.optimization}};
  if (options.optimization != "0") attempts.push_back({"0"});
  if (!tools.llvm_spirv.empty()) attempts.push_back({"0", /*lines=*/false});

  Outcome outcome{};
  for (const Attempt& attempt : attempts) {
    const std::vector<std::string> command = ClangCommand(tools, path, options, attempt);
    outcome = tools.llvm_spirv.empty() ? CompileWithBackEnd(command)
                                       : CompileWithConverter(command, tools.llvm_spirv);
    if (outcome.kind == Outcome::Kind::kSourceIsWrong) break;
    if (outcome.kind == Outcome::Kind::kCompiled) {
      return {LoadWords(std::as_bytes(std::span(outcome.module))), std::move(outcome.log),
              options.list_prerequisites ? ListPrerequisites(command) : ""};
    }
  }
  if (outcome.log.empty())
    Fail(ErrorCode::kInvalidSource, "{} {} failed without a message", tools.clang,
         tools.llvm_spirv);
  if (outcome.log.ends_with('\n')) outcome.log.pop_back();
  Fail(ErrorCode::kInvalidSource, "{}\n{}",
       outcome.kind == Outcome::Kind::kSourceIsWrong
           ? "the kernel does not compile"
           : "the kernel compiles, but LLVM cannot turn it into SPIR-V",
       outcome.log);
}

}  // namespace clprintf2vk
