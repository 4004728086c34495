#include "runner/compile/run_glslang.h"

#include <glslang/Public/ResourceLimits.h>
#include <glslang/Public/ShaderLang.h>
#include <glslang/SPIRV/GlslangToSpv.h>

#include <filesystem>
#include <list>
#include <optional>

#include "clprintf2vk/fail.h"
#include "runner/compile/ascii_mask.h"
#include "runner/compile/compiler_output.h"
#include "runner/compile/hlsl_matrices.h"

namespace clprintf2vk {
namespace {

namespace fs = std::filesystem;

constexpr int kDefaultVersion = 450;
constexpr size_t kMaxIncludeDepth = 200;

/// Looks beside the including file for #include "name", and then in the -I folders.
class Includer : public glslang::TShader::Includer {
 public:
  Includer(const std::vector<std::string>& folders, AsciiMask& mask)
      : folders_(folders), mask_(mask) {}

  IncludeResult* includeLocal(const char* name, const char* includer, size_t depth) override {
    return Open(fs::path(mask_.Unmask(includer)).parent_path() / mask_.Unmask(name), depth);
  }

  IncludeResult* includeSystem(const char* name, const char*, size_t depth) override {
    for (const std::string& folder : folders_) {
      if (IncludeResult* found = Open(fs::path(folder) / mask_.Unmask(name), depth)) return found;
    }
    return nullptr;
  }

  void releaseInclude(IncludeResult*) override {}

  std::string Prerequisites() const {
    std::string text;
    for (const IncludeResult& result : results_)
      text += " " + EscapeForMake(mask_.Unmask(result.headerName));
    return text;
  }

 private:
  IncludeResult* Open(const fs::path& path, size_t depth) {
    std::error_code ignored;
    if (depth > kMaxIncludeDepth || !fs::is_regular_file(path, ignored)) return nullptr;
    try {
      const std::string& text = texts_.emplace_back(mask_.MaskSource(ReadSource(path)));
      return &results_.emplace_back(mask_.Mask(path.native()), text.data(), text.size(), nullptr);
    } catch (const Error& error) {
      // glslang is built without exceptions. It shows the text of a nameless result as the cause.
      const std::string& cause = texts_.emplace_back(error.what());
      return &results_.emplace_back("", cause.data(), cause.size(), nullptr);
    }
  }

  const std::vector<std::string>& folders_;
  AsciiMask& mask_;
  std::list<std::string> texts_;
  std::list<IncludeResult> results_;
};

std::string Preamble(Language language, const SourceOptions& options) {
  std::string preamble;
  if (language == Language::kGlsl) preamble = "#extension GL_GOOGLE_include_directive : enable\n";
  for (const std::string& define : options.defines) {
    const size_t equals = define.find('=');
    preamble += fmt::format("#define {} {}\n", define.substr(0, equals),
                            equals == std::string::npos ? "1" : define.substr(equals + 1));
  }
  for (const std::string& file : options.forced_includes)
    preamble += fmt::format("#include \"{}\"\n", file);
  return preamble;
}

[[noreturn]] void FailWithLog(std::string_view log) {
  Fail(ErrorCode::kInvalidSource, "the shader does not compile\n{}",
       log.substr(0, log.find_last_not_of(" \n") + 1));
}

/// A shader that is set up for one pass of glslang, with all the text that it points to.
class Job {
 public:
  Job(const ShaderText& source, const SourceOptions& options)
      : options_(options),
        is_hlsl_(source.language == Language::kHlsl),
        text_(mask_.MaskSource(source.text)),
        path_(mask_.Mask(source.path)),
        preamble_(mask_.MaskSource(Preamble(source.language, options))),
        includer_(options.include_folders, mask_) {
    [[maybe_unused]] static const bool initialized = glslang::InitializeProcess();
    shader_.setStringsWithLengthsAndNames(&text_start_, &text_size_, &path_start_, 1);
    shader_.setPreamble(preamble_.c_str());
    shader_.setEnvInput(is_hlsl_ ? glslang::EShSourceHlsl : glslang::EShSourceGlsl, EShLangCompute,
                        glslang::EShClientVulkan, 100);
    shader_.setEnvClient(glslang::EShClientVulkan, glslang::EShTargetVulkan_1_2);
    // glslang 12 declares HLSL's buffers with BufferBlock, which SPIR-V 1.4 removed.
    shader_.setEnvTarget(glslang::EShTargetSpv,
                         is_hlsl_ ? glslang::EShTargetSpv_1_3 : glslang::EShTargetSpv_1_5);
    if (is_hlsl_) {
      shader_.setEntryPoint(source.entry.c_str());
      // In HLSL the element type of an RWTexture says nothing of its format.
      shader_.setNoStorageFormat(true);
      AddRule(EShMsgReadHlsl);
    }
    if (options.hide_warnings) AddRule(EShMsgSuppressWarnings);
  }

  std::string Preprocess() {
    std::string text;
    if (!shader_.preprocess(GetDefaultResources(), kDefaultVersion, ENoProfile, false, false,
                            rules_, &text, includer_)) {
      FailWithLog(mask_.Unmask(shader_.getInfoLog()));
    }
    return text;
  }

  /// Returns the warnings.
  std::string ParseAndLink() {
    const bool parsed =
        shader_.parse(GetDefaultResources(), kDefaultVersion, false, rules_, includer_);
    std::string diagnostics = mask_.Unmask(shader_.getInfoLog());
    if (!parsed) FailWithLog(diagnostics);
    if (options_.warnings_are_errors && diagnostics.find("WARNING:") != std::string::npos)
      FailWithLog(diagnostics + "  note: -Werror makes a warning an error");
    program_.addShader(&shader_);
    if (is_hlsl_) AddRule(EShMsgAST);
    if (!program_.link(rules_)) FailWithLog(mask_.Unmask(program_.getInfoLog()));
    return diagnostics;
  }

  /// Of linked HLSL, without the functions that nothing calls. Empty for GLSL.
  std::string SyntaxTree() { return program_.getInfoDebugLog(); }

  LoadedModule Generate(std::string diagnostics) {
    LoadedModule module{{}, std::move(diagnostics), includer_.Prerequisites()};
    glslang::SpvOptions spirv_options;
    spirv_options.generateDebugInfo = true;
    glslang::GlslangToSpv(*program_.getIntermediate(EShLangCompute), module.words, &spirv_options);
    RequireShortConstants(module.words);
    ReplaceStrings(module.words, [&](std::string_view masked) { return mask_.Unmask(masked); });
    return module;
  }

 private:
  void AddRule(EShMessages rule) { rules_ = static_cast<EShMessages>(rules_ | rule); }

  const SourceOptions& options_;
  bool is_hlsl_;
  AsciiMask mask_;
  std::string text_;
  std::string path_;
  std::string preamble_;
  const char* text_start_ = text_.data();
  const char* path_start_ = path_.c_str();
  int text_size_ = static_cast<int>(text_.size());
  Includer includer_;
  EShMessages rules_ = static_cast<EShMessages>(EShMsgSpvRules | EShMsgVulkanRules);
  glslang::TShader shader_{EShLangCompute};
  glslang::TProgram program_;
};

/// Nothing if it does not compile.
std::string SyntaxTreeWith(std::string define, const ShaderText& source, SourceOptions options) {
  options.defines.push_back(std::move(define));
  options.warnings_are_errors = false;
  Job job(source, options);
  try {
    job.ParseAndLink();
  } catch (const Error&) {
    return "";
  }
  return job.SyntaxTree();
}

}  // namespace

LoadedModule RunGlslang(const ShaderText& source, const SourceOptions& options) {
  // Two jobs cannot overlap, because glslang keeps one allocator for each thread.
  std::optional<Job> job(std::in_place, source, options);
  std::string diagnostics = job->ParseAndLink();
  const std::string tree = job->SyntaxTree();
  RefuseFaultyMatrixOperations(tree);
  LoadedModule module = job->Generate(std::move(diagnostics));
  job.reset();
  RefuseStarBetweenMatrices(
      tree, [&](std::string define) { return SyntaxTreeWith(std::move(define), source, options); });
  return module;
}

std::string PreprocessShader(const ShaderText& source, const SourceOptions& options) {
  return Job(source, options).Preprocess();
}

LoadedModule CompileGlsl(std::string_view text, const std::string& path,
                         const SourceOptions& options) {
  return RunGlslang({Language::kGlsl, text, path}, options);
}

}  // namespace clprintf2vk
