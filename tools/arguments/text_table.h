#pragma once

#include "tools/arguments/array.h"

namespace clprintf2vk {

/// Reads the numbers of a text file row by row, as spreadsheets, scripts and people save them.
///
/// Cells are parted by semicolons, commas, tabs or spaces and may be quoted. Blank rows, # comments
/// and the titles and headings above the first row of numbers are passed over. A missing value, or
/// a comma or space that could lie inside a number, is an Error that starts with `name` and the
/// line. The elements are like those of `model`, and numbers fill a record's columns in order,
/// or as a heading names them.
Array ParseTextTable(std::string_view text, std::string_view name, const Array& model,
                     const WarningCallback& warn);

/// One value to a line, or for an array of several dimensions, one row. Records have a line each,
/// under the names of their columns.
std::string FormatTextTable(const Array& array, char separator);

}  // namespace clprintf2vk
