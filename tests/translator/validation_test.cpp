// Validation in pieces, against SPIRV-Tools on the whole module.

#include <fmt/core.h>

#include "runner/compile/source.h"
#include "tests/translator/mutation.h"
#include "tests/translator/pass_fixture.h"
#include "translator/validation/control_flow.h"
#include "translator/validation/piece_cutter.h"

namespace clprintf2vk::test {
namespace {

using spirv::Id;
using spv::Op;
using testing::HasSubstr;
using testing::Optional;

constexpr std::string_view kShader = R"(
    OpCapability Shader
    OpMemoryModel Logical GLSL450
    OpEntryPoint GLCompute %a "a" %push %shared
    OpEntryPoint GLCompute %b "b" %other
    OpExecutionMode %a LocalSize 1 1 1
    OpExecutionMode %b LocalSize 1 1 1
    OpDecorate %block Block
    OpMemberDecorate %block 0 Offset 0
    %void = OpTypeVoid
    %uint = OpTypeInt 32 0
    %float = OpTypeFloat 32
    %zero = OpConstant %uint 0
    %block = OpTypeStruct %uint
    %to_block = OpTypePointer PushConstant %block
    %to_field = OpTypePointer PushConstant %uint
    %to_shared = OpTypePointer Workgroup %uint
    %push = OpVariable %to_block PushConstant
    %other = OpVariable %to_block PushConstant
    %shared = OpVariable %to_shared Workgroup
    %function = OpTypeFunction %void
    %a = OpFunction %void None %function
    %a_top = OpLabel
    %field = OpAccessChain %to_field %push %zero
    %x = OpLoad %uint %field
    %y = OpIAdd %uint %x %x
    OpStore %shared %y
    OpReturn
    OpFunctionEnd
    %b = OpFunction %void None %function
    %b_top = OpLabel
    %z = OpConvertUToF %float %zero
    OpReturn
    OpFunctionEnd)";

spirv::Words ShaderWith(
    std::initializer_list<std::pair<std::string_view, std::string_view>> edits) {
  std::string text(kShader);
  for (const auto& [old, with] : edits) text.replace(text.find(old), old.size(), with);
  return Assemble(text);
}

TEST(PiecesTest, AFaultThatSpansPiecesIsFound) {
  ASSERT_TRUE(PassesInPieces(ShaderWith({}), 1));
  const std::pair<spirv::Words, const char*> faulty[] = {
      {ShaderWith({{"\"b\"", "\"a\""}}), "same name"},
      {ShaderWith({{"OpConvertUToF %float %zero", "OpConvertUToF %float %y"}}),
       "does not dominate"},
      {ShaderWith({{"%x %x", "%x %z"}}), "has not been defined"},
      {ShaderWith({{"OpIAdd %uint", "OpFAdd %float"}}), "FAdd"},
      {ShaderWith({{" %push %shared", " %push"}}), "not listed as an interface"},
      {ShaderWith({{"%zero =", "%again = OpTypeFloat 32\n%zero ="}}), "Duplicate"},
      {ShaderWith({{"%block =", "%unused = OpConstantNull %void\n%block ="}}), "null"},
      {ShaderWith({{"%z =", "%call = OpFunctionCall %void %a\n%z ="}}), "OpEntryPoint"},
      {ShaderWith({{"OpExecutionMode %b LocalSize 1 1 1", ""},
                   {"%void =", "OpExecutionMode %b LocalSize 1 1 1\n%void ="}}),
       "layout"},
      {ShaderWith({{" %push %shared", " %push %shared %other"},
                   {"OpStore", "%second = OpAccessChain %to_field %other %zero\nOpStore"}}),
       "push constant"},
  };
  for (const auto& [module, cause] : faulty) {
    EXPECT_THAT(validation::FindViolationInWhole(module), Optional(HasSubstr(cause)));
    EXPECT_FALSE(validation::IsValidInPieces(module, 1)) << cause;
  }
}

// Flattening hides all of these from SPIRV-Tools.
TEST(PiecesTest, AFaultInTheControlFlowIsFound) {
  constexpr std::string_view kBranches = R"(
    %is_zero = OpIEqual %bool %y %zero
    OpSelectionMerge %end None
    OpSwitch %y %last 1 %first 2 %second
    %first = OpLabel
    OpBranchConditional %is_zero %second %end
    %second = OpLabel
    OpBranch %end
    %last = OpLabel
    OpBranch %end
    %end = OpLabel
    %phi = OpPhi %uint %x %first %zero %second %y %last
    OpReturn)";
  const auto with = [&](std::string_view old, std::string_view fault) {
    return ShaderWith(
        {{"OpReturn", kBranches}, {"%block =", "%bool = OpTypeBool\n%block ="}, {old, fault}});
  };
  ASSERT_TRUE(PassesInPieces(with("", ""), 1));
  for (const auto& [old, fault] : std::initializer_list<std::pair<const char*, const char*>>{
           {"1 %first 2 %second", "2 %second 1 %first"},
           {"OpBranchConditional %is_zero", "OpBranchConditional %y"},
           {"%y %last\n", "%is_zero %last\n"},
           {"%y %last\n", "%a %last\n"},
           {"%y %last\n", "%y %first\n"},
           {"%phi =", "%before = OpNot %uint %x\n%phi ="},
           {"OpReturn", "OpReturnValue %phi"},
       }) {
    const spirv::Words module = with(old, fault);
    EXPECT_NE(validation::FindViolationInWhole(module), std::nullopt) << fault;
    EXPECT_FALSE(validation::IsValidInPieces(module, 1)) << fault;
  }
}

TEST(PiecesTest, TheyStaySmallAndAddUpToTheModule) {
  KernelText text;
  for (int i = 0; i < 2000; ++i) {
    text.body += fmt::format(R"(
      %x{0} = OpLoad %uint %out
      %c{0} = OpIEqual %bool %x{0} %n
      OpBranchConditional %c{0} %then{0} %after{0}
      %then{0} = OpLabel
      OpStore %out %uint_1
      OpBranch %after{0}
      %after{0} = OpLabel)",
                             i);
  }
  const spirv::Words module = Translate(AssembleKernel(text)).module;
  constexpr size_t kPieceWords = 1000;
  ASSERT_TRUE(validation::IsValidInPieces(module, kPieceWords));
  validation::PieceCutter cutter(module, kPieceWords);
  size_t total = 0;
  for (spirv::Words piece; cutter.Next(piece); total += piece.size()) {
    EXPECT_LT(piece.size(), 2 * kPieceWords);
  }
  EXPECT_GT(total, module.size() / 3);
  EXPECT_LT(total, 2 * module.size());
}

TEST(PiecesTest, AMutantThatPassesIsValid) {
  std::minstd_rand random(6);
  int passed = 0;
  int failed = 0;
  for (const spirv::Words& input : CorpusModules(2500)) {
    const spirv::Words original = Translate(input).module;
    for (int trial = 0; trial < 20; ++trial) {
      spirv::Words mutant = original;
      MutateModule(mutant, random);
      ++(PassesInPieces(mutant, 1 + random() % 400) ? passed : failed);
    }
  }
  EXPECT_GT(passed, 50);
  EXPECT_GT(failed, 50);
}

/// A function of arbitrary blocks. Each makes a value from another's, and may start with a phi.
class Graph {
 public:
  void Edit(std::minstd_rand& random) {
    const auto any = [&] { return blocks_[random() % blocks_.size()].name; };
    const size_t at = random() % blocks_.size();
    Block& block = blocks_[at];
    switch (random() % 12) {
      case 0: block.merge = {}; break;
      case 1: block.merge = {any()}; break;
      case 2: block.merge = {any(), any()}; break;
      case 3: block.targets.resize(random() % 6, any()); break;
      case 4: block.is_switch = !block.is_switch; break;
      case 5: block.operand = any(); break;
      case 6: std::swap(block, blocks_[random() % blocks_.size()]); break;
      case 7: block.phi = PhiFor(block.name, random); break;
      case 8: Wrap(at, random); break;
      default:
        if (!block.targets.empty()) block.targets[random() % block.targets.size()] = any();
    }
  }

  spirv::Words Module() const {
    spirv::Editor module;
    module.Capability(spv::Capability::Shader);
    const Id number = module.Uint(0);
    const Id flag = module.Bool(true);
    const Id type = module.Type(Op::OpTypeFunction, {module.VoidType()});
    const Id function = module.NewId();
    const Id first = module.bound();
    for (size_t i = 0; i < 3 * blocks_.size(); ++i) module.NewId();
    const auto label = [&](uint32_t name) { return first + 3 * name; };
    const auto value = [&](uint32_t name) { return name == kConstant ? number : label(name) + 1; };
    spirv::Append(module[spirv::Section::kMemoryModel], Op::OpMemoryModel, {0, 1});
    spirv::Append(module[spirv::Section::kEntryPoints], Op::OpEntryPoint, {5, function, 'k'});
    spirv::Append(module[spirv::Section::kExecutionModes], Op::OpExecutionMode,
                  {function, 17, 1, 1, 1});
    spirv::Words& code = module[spirv::Section::kFunctions];
    spirv::Append(code, Op::OpFunction, {module.VoidType(), function, 0, type});
    for (const Block& block : blocks_) {
      spirv::Append(code, Op::OpLabel, {label(block.name)});
      spirv::Words words{module.UintType(), value(block.name) + 1};
      for (const auto& [from, parent] : block.phi)
        words.insert(words.end(), {value(from), label(parent)});
      if (!block.phi.empty()) spirv::Append(code, Op::OpPhi, words);
      spirv::Append(code, Op::OpNot, {module.UintType(), value(block.name), value(block.operand)});
      words.clear();
      for (const uint32_t name : block.merge) words.push_back(label(name));
      words.push_back(0);
      if (words.size() > 1)
        spirv::Append(code, words.size() == 2 ? Op::OpSelectionMerge : Op::OpLoopMerge, words);
      const size_t count = block.targets.size();
      const Op op = count == 0                     ? Op::OpReturn
                    : block.is_switch || count > 2 ? Op::OpSwitch
                    : count == 1                   ? Op::OpBranch
                                                   : Op::OpBranchConditional;
      words.assign(op == Op::OpReturn || op == Op::OpBranch ? 0 : 1,
                   op == Op::OpSwitch ? number : flag);
      for (uint32_t i = 0; i < count; ++i) {
        if (op == Op::OpSwitch && i > 0) words.push_back(i);
        words.push_back(label(block.targets[i]));
      }
      spirv::Append(code, op, words);
    }
    spirv::Append(code, Op::OpFunctionEnd, {});
    return module.Assemble();
  }

 private:
  static constexpr uint32_t kConstant = 1000;
  static constexpr size_t kMaxBlocks = 14;

  struct Block {
    uint32_t name = 0;
    std::vector<uint32_t> targets;
    std::vector<uint32_t> merge;  ///< A selection's block, or a loop's two.
    bool is_switch = false;
    uint32_t operand = kConstant;
    std::vector<std::pair<uint32_t, uint32_t>> phi;
  };

  std::vector<std::pair<uint32_t, uint32_t>> PhiFor(uint32_t name, std::minstd_rand& random) const {
    std::vector<std::pair<uint32_t, uint32_t>> phi;
    for (const Block& from : blocks_) {
      if (std::ranges::count(from.targets, name) == 0 || random() % 8 == 0) continue;
      phi.emplace_back(random() % 2 == 0 ? from.name : random() % blocks_.size(), from.name);
    }
    return phi;
  }

  /// Puts a new loop, selection or switch between a block and its branch.
  void Wrap(size_t at, std::minstd_rand& random) {
    if (blocks_.size() > kMaxBlocks) return;
    const auto head = static_cast<uint32_t>(blocks_.size());
    const uint32_t body = head + 1;
    const uint32_t tail = head + 2;
    const uint32_t end = head + 3;
    const Block rest{end, std::exchange(blocks_[at].targets, {head}),
                     std::exchange(blocks_[at].merge, {}),
                     std::exchange(blocks_[at].is_switch, false)};
    const std::vector<Block> constructs[] = {
        {{head, {body, end}, {end, tail}}, {body, {tail}}, {tail, {head}}, rest},
        {{head, {body, tail}, {end}}, {body, {end}}, {tail, {end}}, rest},
        {{head, {end, body, tail}, {end}}, {body, {tail}}, {tail, {end}}, rest}};
    const std::vector<Block>& added = constructs[random() % std::size(constructs)];
    blocks_.insert(blocks_.begin() + static_cast<ptrdiff_t>(at) + 1, added.begin(), added.end());
  }

  std::vector<Block> blocks_{1};
};

// A random walk over the accepted graphs keeps close to where they end.
TEST(PlainControlFlowTest, EveryAcceptedGraphIsValid) {
  std::minstd_rand random(6);
  int accepted = 0;
  int refused = 0;
  for (int walk = 0; walk < 60; ++walk) {
    Graph graph;
    for (int step = 0; step < 300; ++step) {
      Graph next = graph;
      for (auto edits = 1 + random() % 2; edits > 0; --edits) next.Edit(random);
      const spirv::Words module = next.Module();
      const spirv::ModuleIndex index(module);
      if (!validation::HasPlainControlFlow(index, spirv::Uses(index), index.functions()[0])) {
        ++refused;
        continue;
      }
      ASSERT_EQ(validation::FindViolationInWhole(module), std::nullopt) << Disassemble(module);
      graph = std::move(next);
      ++accepted;
    }
  }
  EXPECT_GT(accepted, 2000);
  EXPECT_GT(refused, 2000);
}

}  // namespace
}  // namespace clprintf2vk::test
