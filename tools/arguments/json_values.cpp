#include "tools/arguments/json_values.h"

#include <cctype>
#include <nlohmann/json.hpp>
#include <vector>

namespace clprintf2vk {

std::string FormatJsonValues(const Array& array) {
  const std::vector<Column> columns = array.layout().columns;
  std::vector<std::string> keys;  // What comes before each column's value.
  for (const Column& column : columns) {
    const std::string name =
        nlohmann::json(column.name).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
    keys.push_back(array.record ? (keys.empty() ? "{" : ",") + name + ":" : "");
  }
  std::string text = "[";
  std::string number;
  for (size_t i = 0, size = array.size(); i < size; ++i) {
    if (i != 0) text += ',';
    for (size_t c = 0; c < columns.size(); ++c) {
      number.clear();
      AppendNumber(number, array.Get(i, columns[c]), columns[c].type);
      const char* quote = std::isdigit(number.back()) != 0 ? "" : "\"";
      text.append(keys[c]).append(quote).append(number).append(quote);
    }
    if (array.record) text += '}';
  }
  return text + "]";
}

}  // namespace clprintf2vk
