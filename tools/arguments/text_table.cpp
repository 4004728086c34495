#include "tools/arguments/text_table.h"

#include <algorithm>
#include <array>
#include <bit>
#include <map>
#include <optional>
#include <span>

#include "clprintf2vk/fail.h"
#include "tools/arguments/match_columns.h"
#include "tools/arguments/missing_value.h"

namespace clprintf2vk {
namespace {

using Cells = std::vector<std::string_view>;
constexpr size_t kNowhere = std::string_view::npos;
/// How many rows are read with every check, before the rest may take the quick path.
constexpr size_t kRowsExamined = 100;

// What a byte can mean in a line. The first four are the separators, strongest first.
enum Mark : uint8_t {
  kSemicolon = 1,
  kComma = 2,
  kTab = 4,
  kSpace = 8,
  kQuote = 16,
  kHash = 32,
  kEnd = 64,
  kPadding = 128
};

constexpr auto kMarks = [] {
  std::array<uint8_t, 256> marks{};
  marks[';'] = kSemicolon;
  marks[','] = kComma;
  marks['\t'] = kTab | kPadding;
  marks[' '] = kSpace | kPadding;
  marks['"'] = kQuote | kPadding;
  marks['#'] = kHash;
  marks['\n'] = marks['\r'] = kEnd;
  // Brackets come with printed lists, and Ctrl-Z ends files from old Windows programs.
  for (const char c : {'\'', '[', ']', '\f', '\x1A'}) marks[c] = kPadding;
  return marks;
}();

uint8_t MarkOf(char c) { return kMarks[static_cast<unsigned char>(c)]; }
bool IsDigit(char c) { return c >= '0' && c <= '9'; }
bool AllDigits(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, IsDigit);
}

std::string_view Trim(std::string_view cell) {
  // No-break and zero-width spaces, curly quotes, and the byte-order marks of joined files.
  constexpr std::string_view kWidePadding[] = {"\u00A0", "\u200B", "\u201C", "\u201D", "\uFEFF"};
  for (size_t before = kNowhere; cell.size() != before;) {
    while (!cell.empty() && (MarkOf(cell.front()) & kPadding) != 0) cell.remove_prefix(1);
    while (!cell.empty() && (MarkOf(cell.back()) & kPadding) != 0) cell.remove_suffix(1);
    if (cell.empty() || ((cell.front() | cell.back()) & 0x80) == 0) break;
    before = cell.size();
    for (const std::string_view padding : kWidePadding) {
      if (cell.starts_with(padding)) cell.remove_prefix(padding.size());
      if (cell.ends_with(padding)) cell.remove_suffix(padding.size());
    }
  }
  return cell;
}

/// Splits at each of the marks in `separators` that is not in quotes.
void SplitCells(std::string_view line, uint8_t separators, Cells& cells) {
  cells.clear();
  bool quoted = false;
  size_t start = 0;
  for (size_t i = 0; i < line.size(); ++i) {
    const uint8_t mark = MarkOf(line[i]);
    if ((mark & kQuote) != 0) quoted = !quoted;
    if ((mark & separators) == 0 || quoted) continue;
    cells.push_back(Trim(line.substr(start, i - start)));
    start = i + 1;
  }
  cells.push_back(Trim(line.substr(start)));
  if ((separators & kSpace) != 0) std::erase(cells, std::string_view());
}

/// Whether a cell is plainly text, and not a number, a mistyped number or a missing one.
bool IsWord(std::string_view cell) {
  if (cell.empty() || IsNumber(cell) || IsMissingValue(cell)) return false;
  // Full-width digits, U+FF10 to U+FF19.
  if (cell >= "\uFF10" && cell < "\uFF1A") return false;
  const auto first = static_cast<unsigned char>(cell[0]);
  return std::isalpha(first) != 0 || (first >= 0x80 && !IsDigit(cell.back())) ||
         std::ranges::none_of(cell, IsDigit);
}

/// Whether a cell is nothing but a pair of quotes, which is how a program writes a missing value.
bool HasQuotedEmptyCell(std::string_view row) {
  constexpr uint8_t kSeparators = kSemicolon | kComma | kTab | kSpace;
  const auto is_edge = [&](size_t at) {
    return at >= row.size() || (MarkOf(row[at]) & kSeparators) != 0;
  };
  for (size_t open = row.find_first_of("\"'"); open != kNowhere;) {
    const size_t close = row.find(row[open], open + 1);
    if (close == kNowhere) return false;
    if (Trim(row.substr(open, close - open)).empty() && is_edge(open - 1) && is_edge(close + 1))
      return true;
    open = row.find_first_of("\"'", close + 1);
  }
  return false;
}

/// Whether the text has a comma between digits, or a space before a group of three.
bool HasMarkInsideNumber(std::string_view text) {
  for (size_t i = 1; i + 1 < text.size(); ++i) {
    if (!IsDigit(text[i - 1]) || !IsDigit(text[i + 1])) continue;
    if (text[i] == ',') return true;
    const size_t group_end = std::min(text.find_first_not_of("0123456789", i + 1), text.size());
    if (text[i] == ' ' && group_end == i + 4) return true;
  }
  return false;
}

/// A name as a cell that a spreadsheet, and the reader above, take for text.
std::string HeadingCell(const std::string& name) {
  const bool starts_with_letter =
      !name.empty() && (std::isalpha(static_cast<unsigned char>(name[0])) != 0 || name[0] == '_' ||
                        (name[0] & 0x80) != 0);
  std::string cell = starts_with_letter && IsWord(name) ? name : "_" + name;
  std::ranges::replace_if(cell, [](char c) { return (MarkOf(c) & ~kPadding) != 0; }, '_');
  return cell;
}

/// What Trim leaves of that cell, which takes a last bracket for padding.
std::string NameInHeading(const std::string& name) { return std::string(Trim(HeadingCell(name))); }

class TableReader {
 public:
  TableReader(std::string_view name, const Array& model, const WarningCallback& warn)
      : name_(name), warn_(warn), array_(model.EmptyCopy()), columns_(model.layout().columns) {}

  Array Read(std::string_view text) && {
    for (size_t start = 0; start < text.size();) {
      if (const size_t taken = ReadPlainRows(text.substr(start)); taken != 0) {
        start += taken;
        continue;
      }
      uint8_t marks = 0;
      size_t end = start;
      for (; end < text.size() && MarkOf(text[end]) != kEnd; ++end) marks |= MarkOf(text[end]);
      line_ = {line_.number + 1, text.substr(start, end - start)};
      ReadLine(marks);
      start = end + (text.substr(end).starts_with("\r\n") ? 2 : 1);
    }
    if (array_.bytes.empty()) {
      if (mixed_headings_.empty())
        Fail(ErrorCode::kInvalidData, "{} holds no row of numbers", name_);
      FailMixed(mixed_headings_.front());
    }
    if (array_.record) CheckRecords();
    if (doubt_about_order_) warn_(*doubt_about_order_);
    CheckSingleColumn();
    CheckGroupingPoints();
    for (const Heading& heading : mixed_headings_) {
      warn_(fmt::format("{}:{}: {} was taken as a title, and its numbers were not read", name_,
                        heading.line.number, Quoted(heading.line.text)));
    }
    return std::move(array_);
  }

 private:
  struct Line {
    size_t number = 0;
    std::string_view text;
  };
  struct Heading {
    Line line;
    std::string_view word;
  };
  /// What suggests that a column's points part thousands, as in 7 and 2.000.
  struct Points {
    bool all_fit = true;  ///< Each number is below 1000, with no decimals or with three.
    bool has_whole = false;
    Heading padded;  ///< The first with a zero at its end, which 7 shows is not there for neatness.
  };
  /// Which of a row's cells hold values.
  struct Layout {
    size_t values = 0;
    size_t first = 0;
    Line line;
  };

  [[noreturn]] void FailAt(const Line& line, std::string_view message) const {
    Fail(ErrorCode::kInvalidData, "{}:{}: {}", name_, line.number, message);
  }

  [[noreturn]] void FailAmbiguous(const Line& line, std::string_view text) const {
    FailAt(line, Quoted(text) +
                     " is ambiguous: it may hold a decimal comma, a thousands separator or several "
                     "values\n  note: save numbers with a decimal point and no grouping, and part "
                     "values with semicolons");
  }

  [[noreturn]] void FailMixed(const Heading& heading) const {
    FailAt(heading.line, Quoted(heading.word) +
                             " is not a number, but others in its row are\n"
                             "  note: start a heading with #, and leave out columns of labels");
  }

  [[noreturn]] void FailMissing(const Line& line) const {
    FailAt(line, "a cell is empty\n  note: fill it in, with nan if the value is unknown");
  }

  /// The bulk of a large file: rows of bare decimal numbers, laid out like the one before, about
  /// which there is nothing more to check. Returns how many bytes it has read.
  size_t ReadPlainRows(std::string_view text) {
    if (plain_width_ == 0) return 0;
    const char separator = ";,\t "[std::countr_zero(separator_)];
    const size_t bytes = array_.type.bytes();
    const size_t size = text.size();
    const size_t first = array_.bytes.size();
    size_t kept = first;
    for (std::string_view rest = text;; text = rest) {
      // Each value is stored as eight bytes, and the next one overwrites the surplus.
      const size_t room = kept + plain_width_ * bytes + sizeof(uint64_t);
      if (array_.bytes.size() < room) array_.bytes.resize(2 * room - first);
      size_t cell = 0;
      for (; cell < plain_width_; ++cell) {
        if (cell != 0) {
          if (!rest.starts_with(separator)) break;
          rest.remove_prefix(1);
        }
        while (rest.starts_with(' ')) rest.remove_prefix(1);
        const std::optional<uint64_t> bits = TakePlainNumber(rest, array_.type);
        if (!bits) break;
        std::memcpy(&array_.bytes[kept + cell * bytes], &*bits, sizeof *bits);
      }
      if (rest.starts_with('\r')) rest.remove_prefix(1);
      if (cell < plain_width_ || !rest.starts_with('\n')) break;
      rest.remove_prefix(1);
      kept += plain_width_ * bytes;
      ++line_.number;
    }
    array_.bytes.resize(kept);
    return size - text.size();
  }

  void ReadLine(uint8_t marks) {
    plain_width_ = 0;
    const std::string_view text = (marks & kHash) != 0 ? WithoutComment(line_.text) : line_.text;
    separator_ = SeparatorOf(text, marks);
    SplitCells(text, separator_, cells_);
    const bool is_blank = std::ranges::all_of(cells_, &std::string_view::empty);
    if (rows_ == 0 && is_blank && array_.record && text.size() < line_.text.size())
      FollowComment(line_.text.substr(text.size() + 1));
    if (rows_ == 0 && !is_blank && ReadHeading()) {
      quoted_empty_ = {};
      return;
    }
    if (quoted_empty_.number == 0 && (marks & kPadding) != 0 && HasQuotedEmptyCell(text))
      quoted_empty_ = line_;
    // Above the numbers, it may yet turn out to be a blank row between two headings.
    if (is_blank && (rows_ == 0 || quoted_empty_.number == 0)) return;
    if (quoted_empty_.number != 0) FailMissing(quoted_empty_);
    if (rows_ == 0) CheckHeadings();
    if (rows_ == 1) CheckRowNumbers();
    first_cell_ = cells_[0];
    const size_t before = array_.size();
    ReadRow(text);
    NoteWidth(array_.size() - before);
  }

  void NoteWidth(size_t values) {
    if (array_.record) return;
    if (rows_ == 1) array_.text_columns = values;
    if (values != array_.text_columns) array_.text_columns = 0;
  }

  /// A # starts a comment, unless it belongs to what a program writes in place of a number.
  std::string_view WithoutComment(std::string_view text) const {
    const size_t hash = text.find('#');
    const std::string_view before = text.substr(0, hash);
    Cells cells;
    SplitCells(text.substr(hash), kSemicolon | kComma | kTab | kSpace, cells);
    // The quote that closes this cell hides the separators after it.
    const std::string_view word = Trim(cells[0].substr(0, cells[0].find('"')));
    const auto rest = std::span(cells).subspan(1);
    const auto is_value = [](std::string_view cell) {
      return IsNumber(cell) || IsMissingValue(cell);
    };
    // Microsoft's C library writes 1.#INF and 1.#QNAN.
    if (word.starts_with("#N/A") || (before.ends_with("1.") && MayBeErrorValue(word))) return text;
    const bool is_prose =
        text.substr(hash + word.size()).starts_with(' ') && !rest.empty() && !is_value(rest[0]);
    if (is_prose) return before;
    if (IsErrorValue(word)) return text;
    const bool is_among_numbers =
        rows_ > 0 || !Trim(before).empty() || std::ranges::any_of(rest, IsNumber);
    // A column that is too narrow for its number shows as ####.
    const bool is_overflow =
        word.starts_with("####") && word.find_first_not_of('#') == kNowhere && !rest.empty();
    return is_among_numbers && (is_overflow || MayBeErrorValue(word)) ? text : before;
  }

  /// The strongest separator outside quotes. `marks` are those of the whole line.
  static uint8_t SeparatorOf(std::string_view text, uint8_t marks) {
    if ((marks & (kQuote | kHash)) != 0) {
      marks = 0;
      bool quoted = false;
      for (const char c : text) {
        if (c == '"') quoted = !quoted;
        if (!quoted) marks |= MarkOf(c);
      }
    }
    for (const Mark separator : {kSemicolon, kComma, kTab}) {
      if ((marks & separator) != 0) return separator;
    }
    return kSpace;
  }

  bool ReadHeading() {
    const auto word = std::ranges::find_if(cells_, IsWord);
    if (word == cells_.end()) return false;
    if (array_.record) FollowHeading(cells_, /*is_comment=*/false);
    heading_width_ = separator_ == kSpace ? 1 : cells_.size();
    const auto empty_cells = std::ranges::count(cells_, std::string_view());
    if (cells_[0].empty() && empty_cells == 1) heading_of_labels_ = line_;
    semicolons_or_tabs_ |= separator_ == kSemicolon && cells_.size() > 1 && !cells_[1].empty();
    if (std::ranges::any_of(cells_, IsNumber)) mixed_headings_.push_back({line_, *word});
    return true;
  }

  /// A heading with numbers that is as wide as the first row is more likely a row with a mistake.
  void CheckHeadings() {
    const auto filled = [](const Cells& cells) {
      return cells.size() - std::ranges::count(cells, std::string_view());
    };
    Cells cells;
    std::erase_if(mixed_headings_, [&](const Heading& heading) {
      if (separator_ == kSpace && filled(cells_) == 1) return false;
      SplitCells(heading.line.text, separator_, cells);
      if (std::ranges::none_of(cells, IsNumber)) return true;
      if (filled(cells) == filled(cells_)) FailMixed(heading);
      return false;
    });
  }

  /// pandas and R number the rows by default, in a first column that has no heading.
  void CheckRowNumbers() const {
    if (heading_of_labels_.number == 0 || cells_.size() != heading_width_) return;
    if (!AllDigits(first_cell_) || !AllDigits(cells_[0])) return;
    FailAt(heading_of_labels_,
           "the first column has no heading, so it may only number the rows\n"
           "  note: save with index=False in pandas or row.names=FALSE in R, or give it a heading");
  }

  NumberType NextType() const {
    if (array_.record && next_column_ == 0 && !array_.bytes.empty()) RefuseOddRow();
    return columns_[next_column_].type;
  }

  void RefuseOddRow() const {
    if (odd_row_.number != 0)
      FailAt(odd_row_, fmt::format("each row must hold the struct's {} scalars", columns_.size()));
  }

  bool has_floats() const {
    return std::ranges::any_of(columns_,
                               [](const Column& column) { return column.type.is_float(); });
  }

  void Append(uint64_t bits) {
    if (next_column_ == 0) array_.Resize(array_.size() + 1);
    array_.Set(array_.size() - 1, columns_[next_column_], bits);
    next_column_ = (next_column_ + 1) % columns_.size();
  }

  /// Puts a record's columns where a heading with a cell for each names them. A later one that
  /// names none gives units or the like, and a comment must name them all.
  void FollowHeading(Cells cells, bool is_comment) {
    std::erase(cells, std::string_view());
    if (cells.size() != columns_.size()) return;
    Record wanted = *array_.record;
    std::vector<std::string> names;
    names.reserve(wanted.columns.size());
    for (Column& column : wanted.columns) names.push_back(column.name = NameInHeading(column.name));
    const std::vector<ColumnMatch> matches = MatchNames({cells.begin(), cells.end()}, names);
    const bool has_name = std::ranges::any_of(matches, &ColumnMatch::is_by_name);
    if (!has_name && has_named_columns_) return;
    if (is_comment && !std::ranges::all_of(matches, &ColumnMatch::is_by_name)) return;
    has_named_columns_ = has_name;
    Record given = wanted;
    for (size_t i = 0; i < matches.size(); ++i) {
      const size_t cell = matches[i].given;
      columns_[cell] = array_.record->columns[i];
      given.columns[cell] = {std::string(cells[cell]), wanted.columns[i].type};
    }
    doubt_about_order_ = DoubtAboutOrder(name_, given, wanted);
  }

  /// NumPy's savetxt writes its heading as a comment.
  void FollowComment(std::string_view comment) {
    Cells cells;
    SplitCells(comment, kSemicolon | kComma | kTab | kSpace, cells);
    FollowHeading(std::move(cells), /*is_comment=*/true);
  }

  /// One record may lie in several rows, and one row may hold several records. Otherwise each row
  /// is a record, or the file has a column too many or too few.
  void CheckRecords() const {
    if (rows_ > 1 && array_.size() > 1) RefuseOddRow();
    if (next_column_ != 0) {
      Fail(ErrorCode::kInvalidData, "{} ends after {} of a struct's {} scalars", name_,
           next_column_, columns_.size());
    }
  }

  void ReadRow(std::string_view text) {
    Layout layout{0, 0, line_};
    bool after_gap = false;
    for (const std::string_view& cell : cells_) {
      if (cell.empty()) {
        after_gap = layout.values > 0;
        continue;
      }
      // Several tabs in a row may only be lining up columns.
      if (after_gap && separator_ != kTab) FailMissing(line_);
      if (layout.values++ == 0) layout.first = &cell - cells_.data();
      const Number number = ParseNumber(cell, NextType());
      if (number) {
        Append(number.bits);
      } else {
        ReadOddCell(cell, text);
      }
    }
    CheckLayout(layout);
    if (odd_row_.number == 0 && layout.values != columns_.size()) odd_row_ = line_;
    NoteColumns();
    if (rows_ < kRowsExamined) NotePoints();
    ++rows_;
    const bool may_be_pairs = separator_ == kComma && cells_.size() == 2 &&
                              (semicolons_or_tabs_ || (could_be_one_column_ && heading_width_ < 2));
    if (rows_ >= kRowsExamined && layout.values == cells_.size() && !may_be_pairs && !array_.record)
      plain_width_ = cells_.size();
  }

  /// A cell that is not one number may hold several, parted by a weaker separator.
  void ReadOddCell(std::string_view cell, std::string_view row) {
    Cells parts;
    SplitCells(cell, kComma | kTab | kSpace, parts);
    if (parts.size() > 1 && HasMarkInsideNumber(separator_ == kComma ? row : cell)) {
      FailAmbiguous(line_, separator_ == kComma ? row : cell);
    }
    if (parts.empty()) parts.push_back(cell);
    for (const std::string_view part : parts) {
      const Number number = ParseNumber(part, NextType());
      if (part.starts_with('#')) {
        FailAt(
            line_,
            Quoted(part) +
                " is not a number\n  note: if it is a spreadsheet's error, fill the cell in, with "
                "nan if the value is unknown\n  note: if it is a comment, put a space after the #");
      }
      if (!number) FailAt(line_, Explain(number.problem, part, NextType()));
      Append(number.bits);
    }
  }

  /// Rows may differ in length, but those of one length must leave the same cells empty.
  void CheckLayout(const Layout& layout) {
    const Layout& first = layouts_.try_emplace(cells_.size(), layout).first->second;
    if (first.values < layout.values) FailMissing(first.line);
    if (first.values != layout.values || first.first != layout.first) FailMissing(line_);
  }

  /// Gathers what CheckSingleColumn needs.
  void NoteColumns() {
    semicolons_or_tabs_ |= separator_ == kSemicolon || (separator_ == kTab && cells_.size() > 1);
    const std::string_view whole = cells_[0].substr(cells_[0].starts_with('-') ? 1 : 0);
    if (cells_.size() == 1) {
      could_be_one_column_ &= AllDigits(whole);
      ++lone_values_;
      ends_with_lone_value_ = true;
      return;
    }
    ends_with_lone_value_ = false;
    if (!could_be_one_column_ && !semicolons_or_tabs_ && rows_ > 0) return;

    const bool is_pair = separator_ == kComma && cells_.size() == 2 && AllDigits(whole) &&
                         AllDigits(cells_[1]) && HasMarkInsideNumber(line_.text);
    could_be_one_column_ &= is_pair;
    if (!is_pair) return;
    if (first_pair_.number == 0) first_pair_ = line_;
    all_thousands_ &= cells_[1].size() == 3 && whole.size() <= 3;
    odd_zeros_ |= (cells_[1].size() > 1 && cells_[1][0] == '0') || cells_[0] == "-0";
  }

  void NotePoints() {
    points_.resize(std::max(points_.size(), cells_.size()));
    for (size_t column = 0; column < cells_.size(); ++column) {
      const std::string_view cell = cells_[column].substr(cells_[column].starts_with('-') ? 1 : 0);
      const std::string_view whole = cell.substr(0, cell.find('.'));
      const std::string_view rest = cell.substr(whole.size());
      const bool is_grouped =
          rest.size() == 4 && AllDigits(rest.substr(1)) && !whole.starts_with('0');
      Points& points = points_[column];
      points.all_fit &= AllDigits(whole) && whole.size() <= 3 && (rest.empty() || is_grouped);
      points.has_whole |= rest.empty();
      if (points.padded.word.empty() && rest.ends_with('0'))
        points.padded = {line_, cells_[column]};
    }
  }

  void CheckGroupingPoints() const {
    const auto points = std::ranges::find_if(points_, [](const Points& column) {
      return column.all_fit && column.has_whole && !column.padded.word.empty();
    });
    if (points == points_.end()) return;
    const auto& [line, cell] = points->padded;
    if (!has_floats()) FailAmbiguous(line, cell);
    warn_(fmt::format(
        "{}:{}: the point in {} was read as a decimal point, not as a thousands separator", name_,
        line.number, Quoted(cell)));
  }

  /// "1,5" is two values, unless the rest of the file suggests that it is one.
  void CheckSingleColumn() const {
    if (first_pair_.number == 0) return;
    if (semicolons_or_tabs_) FailAmbiguous(first_pair_, first_pair_.text);
    const bool is_float = has_floats();
    if (!could_be_one_column_ || heading_width_ > 1) return;
    const bool ragged = lone_values_ > (ends_with_lone_value_ ? 1 : 0);
    if (odd_zeros_ || ragged || (heading_width_ == 1 && (is_float || all_thousands_))) {
      FailAmbiguous(first_pair_, first_pair_.text);
    }
    if (is_float && rows_ > 1) {
      warn_(fmt::format("{}:{}: {} was read as two values, not as one with a decimal comma", name_,
                        first_pair_.number, Quoted(first_pair_.text)));
    }
  }

  std::string_view name_;
  const WarningCallback& warn_;
  Array array_;
  std::vector<Column> columns_;
  bool has_named_columns_ = false;
  std::optional<std::string> doubt_about_order_;
  size_t next_column_ = 0;
  Line odd_row_;  ///< The first that has not one value for each column.

  Line line_;
  uint8_t separator_ = kSpace;
  Cells cells_;
  size_t rows_ = 0;         ///< Not counting those that ReadPlainRows took.
  size_t plain_width_ = 0;  ///< The cells of a row that ReadPlainRows may take, or 0.

  Line quoted_empty_;                    ///< The first with such a cell, since the last heading.
  Line heading_of_labels_;               ///< One that names every column but the first.
  std::string_view first_cell_;          ///< Of the last row.
  size_t heading_width_ = 0;             ///< Cells in the last heading.
  std::vector<Heading> mixed_headings_;  ///< Those that hold numbers too.
  std::map<size_t, Layout> layouts_;     ///< The first row with each number of cells.

  std::vector<Points> points_;  ///< By column.
  Line first_pair_;             ///< The first row that is just two whole numbers and a comma.
  bool could_be_one_column_ = true;
  bool semicolons_or_tabs_ = false;
  bool all_thousands_ = true;
  bool odd_zeros_ = false;
  size_t lone_values_ = 0;
  bool ends_with_lone_value_ = false;
};

std::string FormatRecords(const Array& array, const std::vector<Column>& columns, char separator) {
  std::string text;
  for (const Column& column : columns) text += HeadingCell(column.name) + separator;
  text.back() = '\n';
  for (size_t i = 0, size = array.size(); i < size; ++i) {
    for (const Column& column : columns) {
      AppendNumber(text, array.Get(i, column), column.type);
      text += separator;
    }
    text.back() = '\n';
  }
  return text;
}

}  // namespace

Array ParseTextTable(std::string_view text, std::string_view name, const Array& model,
                     const WarningCallback& warn) {
  if (text.find('\0') != kNowhere) {
    Fail(ErrorCode::kInvalidData,
         "{} is not text: it holds zero bytes\n  note: save it as UTF-8, or name raw data .bin",
         name);
  }
  return TableReader(name, model, warn).Read(text);
}

std::string FormatTextTable(const Array& array, char separator) {
  if (array.record) return FormatRecords(array, array.record->columns, separator);
  const size_t columns = array.shape.size() > 1 ? array.shape.back() : 1;
  std::string text;
  for (size_t i = 0, column = 0; i < array.size(); ++i) {
    AppendNumber(text, array[i], array.type);
    if (++column == columns) column = 0;
    text += column == 0 ? '\n' : separator;
  }
  return text;
}

}  // namespace clprintf2vk
