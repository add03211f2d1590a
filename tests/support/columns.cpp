#include "support/columns.hpp"

#include <stdexcept>

#include "table/values.hpp"

namespace oddsmith::testing {

std::vector<double> numbers(const Table& table, std::string_view name) {
  const std::size_t column = table.find(name);
  const ColumnType type = table.fields()[column].type;
  if (type == ColumnType::category || type == ColumnType::unread) {
    throw std::logic_error("Not numbers: " + std::string(name));
  }
  std::vector<double> all;
  for (std::size_t i = 0; i < table.batches(); ++i) {
    const auto batch = table.batch(i);
    std::vector<double> scratch(batch->rows);
    const double* values = read_numbers(batch->columns[column], 0, batch->rows, scratch.data());
    all.insert(all.end(), values, values + batch->rows);
  }
  return all;
}

std::vector<std::string> labels(const Table& table, std::string_view name) {
  const std::size_t column = table.identifier(name);
  const Field& field = table.fields()[column];
  if (field.type != ColumnType::category) throw std::logic_error("Not labels: " + field.name);
  std::vector<std::string> all;
  for (std::size_t i = 0; i < table.batches(); ++i) {
    const auto batch = table.batch(i);
    std::vector<std::int32_t> scratch(batch->rows);
    const std::int32_t* codes = read_codes(batch->columns[column], 0, batch->rows, scratch.data());
    for (const std::int32_t code : std::span(codes, batch->rows)) {
      all.push_back(code < 0 ? missing_label : field.labels.at(code));
    }
  }
  return all;
}

}  // namespace oddsmith::testing
