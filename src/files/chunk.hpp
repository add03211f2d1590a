#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "files/cell.hpp"
#include "files/records.hpp"
#include "files/tally.hpp"
#include "oddsmith/table.hpp"
#include "table/label_index.hpp"

namespace oddsmith::files {

/// What the file says of a column's type.
enum class Origin {
  cells,  ///< nothing: the values decide
  text,   ///< that it is text, which may yet hold dates or numbers
  typed,  ///< all that is needed
};

/// How one column is to be read.
struct ColumnPlan {
  std::size_t column = 0;  ///< its place among the file's columns
  Need need = Need::any_type;
  Origin origin = Origin::cells;
  /// Its labels are those whose order the file gives beforehand.
  Field field;
  char decimal = '.';
  /// Whether each row may have a label of its own, which spares comparing them.
  bool repeat_labels = false;

  bool is_category() const { return field.type == ColumnType::category; }
};

struct ChunkColumn {
  Values values;
  /// A category's codes, and its labels as the file spells them.
  std::int32_t* codes = nullptr;
  std::vector<std::string> labels;
  Tally tally;  ///< of cells read as numbers
  std::shared_ptr<const void> owner;
};

/// From this row on, rows stand on consecutive lines from this one.
struct LineMark {
  std::size_t row = 0;
  std::size_t line = 0;
};

/// Consecutive rows as a file gives them, with one column for each plan.
struct Chunk {
  std::size_t rows = 0;
  std::vector<ChunkColumn> columns;
  std::vector<LineMark> lines;
  std::size_t empty_rows = 0;
  std::size_t repeated_headers = 0;
  std::string note;
};

/// The rows of a chunk: enough for the engine's full speed, and at most about 16 MB of numbers. It
/// depends on the file alone, so that no option changes the order of a sum.
std::size_t chunk_rows(std::size_t columns);

/// Fills one column of a chunk.
class ColumnBuilder {
 public:
  static std::size_t bytes(const ColumnPlan& plan, std::size_t capacity);

  ColumnBuilder(const ColumnPlan& plan, const MissingValues& missing, std::shared_ptr<char> memory);

  void add(std::span<const std::string_view> cells);
  void add(std::string_view cell) { add({&cell, 1}); }
  /// Adds a value that the file stores as a number; NaN is missing.
  void add(double number);
  ChunkColumn finish() &&;

 private:
  void add_numbers(std::span<const std::string_view> cells);
  double read_slowly(std::string_view cell, std::size_t row);
  bool is_settled() const;

  const ColumnPlan& plan_;
  const MissingValues& missing_;
  std::shared_ptr<char> memory_;
  std::size_t rows_ = 0;
  LabelIndex index_;
  ChunkColumn column_;
};

/// Fills a chunk of at most `capacity` rows, in one block of memory.
class ChunkBuilder {
 public:
  ChunkBuilder(std::span<const ColumnPlan> plans, const MissingValues& missing,
               std::size_t capacity);

  ColumnBuilder& column(std::size_t plan) { return columns_[plan]; }
  /// Counts rows whose values have been added. They stand on consecutive lines, unless `line` is 0.
  void count_rows(std::size_t rows, std::size_t line = 0);
  /// Whether the row is empty or repeats the header, which is then counted.
  bool skips(const Row& row, const Row& header);
  /// Adds a row of cells, which may end early.
  void add_row(std::span<const std::string> cells, std::size_t line);
  Chunk& chunk() { return chunk_; }
  Chunk finish() &&;

 private:
  std::span<const ColumnPlan> plans_;
  std::vector<ColumnBuilder> columns_;
  Chunk chunk_;
};

}  // namespace oddsmith::files
