#include <array>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "design/encoding_json.hpp"
#include "design/frame.hpp"
#include "oddsmith/error.hpp"
#include "oddsmith/fit.hpp"

namespace oddsmith {
namespace {

Table small_table() {
  using Numbers = std::vector<double>;
  using Labels = std::vector<std::string>;
  static constexpr std::array<std::uint8_t, 8> flags{0, 1, 1, 0, 0, 1, 0, 1};
  static constexpr std::array<std::int8_t, 8> days{0, 1, -1, 0, 1, 1, 0, 1};
  Table table;
  table.add("y", Numbers{0, 1, 1, 0, 1, 0, 0, 1})
      .add("x", Numbers{0.5, 2, NAN, 4, 8, 16, 3, 1e9})
      .add("n", Numbers{3, 1, 0, 2, 5, 1, 4, 2})
      .add("나이", Numbers{-1, 0, 7, 7, 30, 41, 52, 63})
      .add("g", Labels{"a", "b", "c", "a", "", "b", "c", "a"})
      .add("a b", Labels{"Yes", "yes", "no", "no", "yes", "no", "yes", "no"})
      .add({.name = "p", .type = ColumnType::boolean}, {flags.data(), Storage::uint8}, 8)
      .add({.name = "d",
            .type = ColumnType::category,
            .labels = {"2024-01-31", "2024-03-01"},
            .dates = true},
           {days.data(), Storage::int8}, 8);
  return table;
}

/// Every usable row must have finite numbers and known levels.
void check_rows(const Frame& frame) {
  Frame::Reader reader(frame);
  const Block& block = reader.read(*frame.table().batch(0), 0, frame.table().rows());
  for (std::size_t row = 0; row < block.rows; ++row) {
    if (block.status && block.status[row] != RowStatus::ok) continue;
    for (const double* column : block.numbers) {
      if (!std::isfinite(column[row])) std::abort();
    }
    for (const Variable& variable : frame.encoding()->variables) {
      if (!variable.is_factor()) continue;
      const std::int32_t code = block.codes[variable.position][row];
      if (code < 0 || code >= std::ssize(variable.levels)) std::abort();
    }
  }
}

void try_formula(std::string_view text, const Table& table) {
  nlohmann::ordered_json saved;
  try {
    columns_needed(text, table.names());
    const Frame frame = Frame::learn(text, table, {}, Screening::full);
    check_rows(frame);
    saved = encoding_to_json(*frame.encoding());
  } catch (const InputError&) {
    return;
  }
  // What was learned must load and apply, so an error here is a finding.
  const auto loaded = std::make_shared<const Encoding>(encoding_from_json(saved));
  if (encoding_to_json(*loaded) != saved) std::abort();
  check_rows(Frame::for_evaluation(loaded, table, {}));
}

}  // namespace
}  // namespace oddsmith

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const oddsmith::Table table = oddsmith::small_table();
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  oddsmith::try_formula(text, table);
  try {
    oddsmith::try_formula("y ~ scale(x) + g", table.where(text));
  } catch (const oddsmith::InputError&) {
    return 0;
  }
  return 0;
}
