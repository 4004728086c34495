#include <glslang/Public/ResourceLimits.h>
#include <glslang/Public/ShaderLang.h>
#include <glslang/SPIRV/GlslangToSpv.h>

#include <filesystem>
#include <list>

#include "clprintf2vk/fail.h"
#include "runner/compile/ascii_mask.h"
#include "runner/compile/compiler_output.h"
#include "runner/compile/source.h"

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

std::string Preamble(const std::vector<std::string>& defines) {
  std::string preamble = "#extension GL_GOOGLE_include_directive : enable\n";
  for (const std::string& define : defines) {
    const size_t equals = define.find('=');
    preamble += fmt::format("#define {} {}\n", define.substr(0, equals),
                            equals == std::string::npos ? "1" : define.substr(equals + 1));
  }
  return preamble;
}

[[noreturn]] void FailWithLog(std::string_view log) {
  Fail(ErrorCode::kInvalidSource, "the shader does not compile\n{}",
       log.substr(0, log.find_last_not_of(" \n") + 1));
}

}  // namespace

LoadedModule CompileGlsl(std::string_view text, const std::string& path,
                         const SourceOptions& options) {
  [[maybe_unused]] static const bool initialized = glslang::InitializeProcess();

  AsciiMask mask;
  const std::string masked_text = mask.MaskSource(text);
  const std::string masked_path = mask.Mask(path);
  const char* data = masked_text.data();
  const char* name = masked_path.c_str();
  const int size = static_cast<int>(masked_text.size());
  const std::string preamble = mask.MaskSource(Preamble(options.defines));
  glslang::TShader shader(EShLangCompute);
  shader.setStringsWithLengthsAndNames(&data, &size, &name, 1);
  shader.setPreamble(preamble.c_str());
  shader.setEnvInput(glslang::EShSourceGlsl, EShLangCompute, glslang::EShClientVulkan, 100);
  shader.setEnvClient(glslang::EShClientVulkan, glslang::EShTargetVulkan_1_2);
  shader.setEnvTarget(glslang::EShTargetSpv, glslang::EShTargetSpv_1_5);

  const auto rules = static_cast<EShMessages>(EShMsgSpvRules | EShMsgVulkanRules);
  Includer includer(options.include_folders, mask);
  if (!shader.parse(GetDefaultResources(), kDefaultVersion, false, rules, includer)) {
    FailWithLog(mask.Unmask(shader.getInfoLog()));
  }
  glslang::TProgram program;
  program.addShader(&shader);
  if (!program.link(rules)) FailWithLog(mask.Unmask(program.getInfoLog()));

  glslang::SpvOptions spirv_options;
  spirv_options.generateDebugInfo = true;
  LoadedModule module{{}, mask.Unmask(shader.getInfoLog()), includer.Prerequisites()};
  glslang::GlslangToSpv(*program.getIntermediate(EShLangCompute), module.words, &spirv_options);
  RequireShortConstants(module.words);
  ReplaceStrings(module.words, [&](std::string_view masked) { return mask.Unmask(masked); });
  return module;
}

}  // namespace clprintf2vk
