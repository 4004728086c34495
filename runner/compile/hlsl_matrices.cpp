#include "runner/compile/hlsl_matrices.h"

#include <algorithm>
#include <vector>

#include "clprintf2vk/fail.h"
#include "runner/compile/take_line.h"

namespace clprintf2vk {
namespace {

constexpr size_t kNowhere = std::string_view::npos;

/// How the names of the operations start, in glslang's words.
constexpr std::string_view kArithmetic[] = {
    "add",     "subtract", "divide",       "mod",       "Negate",     "Pre-",      "Post-",
    "Bitwise", "bitwise",  "inclusive-or", "exclusive", "and second", "or second", "left",
    "right",   "logical-", "Absolute",     "min",       "max",        "clamp",     "Convert"};

/// The tree has one operation for `*` and for `mul`, so a macro puts this before each `mul`.
constexpr std::string_view kMark = "1987654321";

/// From text such as "0:4      add ( temp 2X2 matrix of int)". Its first operand is the next node.
struct Node {
  std::string_view line;
  std::string_view operation;
  std::string_view type;

  bool is_matrix() const { return type.find(" matrix of ") != kNowhere; }
  bool is_product() const {
    return is_matrix() && (operation == "matrix-multiply" || operation.starts_with("matrix mult "));
  }
};

std::vector<Node> NodesOf(std::string_view tree) {
  std::vector<Node> nodes;
  while (!tree.empty()) {
    std::string_view text = TakeLine(tree);
    const std::string_view place = text.substr(0, text.find(' '));
    text.remove_prefix(std::min(text.find_first_not_of(' ', place.size()), text.size()));
    if (const size_t open = text.find(" ("); open != kNowhere && !text.starts_with('"'))
      nodes.push_back({place.substr(place.find(':') + 1), text.substr(0, open), text.substr(open)});
  }
  return nodes;
}

bool IsIntegerMatrixArithmetic(const Node& node) {
  const auto is_real = [](std::string_view text) {
    return text.find("float") != kNowhere || text.find("double") != kNowhere;
  };
  const auto starts = [&](std::string_view start) { return node.operation.starts_with(start); };
  if (!node.is_matrix()) return false;
  if (starts("Convert ") && !is_real(node.operation.substr(0, node.operation.find(" to "))))
    return true;
  return !is_real(node.type) && std::ranges::any_of(kArithmetic, starts);
}

[[noreturn]] void Refuse(const Node& node, std::string_view what) {
  Fail(ErrorCode::kUnsupported, "line {} {}\n  note: work on one row at a time", node.line, what);
}

}  // namespace

void RefuseFaultyMatrixOperations(std::string_view tree) {
  const std::vector<Node> nodes = NodesOf(tree);
  for (size_t i = 0; i < nodes.size(); ++i) {
    if (IsIntegerMatrixArithmetic(nodes[i]))
      Refuse(nodes[i], "computes with a whole matrix of integers or bools, which Vulkan lacks");
    if (i > 0 && nodes[i - 1].operation.starts_with("Compare ") && nodes[i].is_matrix())
      Refuse(nodes[i - 1], "compares whole matrices, which glslang cannot do");
  }
}

void RefuseStarBetweenMatrices(std::string_view tree,
                               const std::function<std::string(std::string)>& tree_with) {
  if (std::ranges::none_of(NodesOf(tree), &Node::is_product)) return;
  const std::string marked_tree = tree_with(fmt::format("mul(a,b)=({}, mul(a, b))", kMark));
  const std::vector<Node> marked = NodesOf(marked_tree);
  for (size_t i = 1; i < marked.size(); ++i) {
    if (marked[i].is_product() && marked[i - 1].operation != kMark)
      Refuse(marked[i], "has '*' between matrices, which glslang would take for mul()");
  }
}

}  // namespace clprintf2vk
