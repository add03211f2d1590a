#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include "files/records.hpp"
#include "files/zipped_xml.hpp"

namespace oddsmith::files {

struct Sheet {
  std::string name;
  std::string part;
  bool hidden = false;
};

struct CellPlace {
  std::size_t line = 0;    ///< from 1
  std::size_t column = 0;  ///< from 0
};

struct MergedCells {
  CellPlace first;
  CellPlace last;
};

/// An xlsx file. Cells come as a CSV file would spell them, in full precision and with ISO dates.
class Workbook {
 public:
  /// Takes each row that is not empty, without its empty cells at the end. False ends the reading.
  using RowVisitor = std::function<bool(Row& row)>;

  /// Numbers are spelled with `decimal`.
  Workbook(Input input, char decimal);

  const std::vector<Sheet>& sheets() const { return sheets_; }
  /// Returns the merged cells, which a sheet lists after its rows.
  std::vector<MergedCells> read(const Sheet& sheet, const RowVisitor& visit) const;

 private:
  class SheetListener;

  ZippedXml archive_;
  char decimal_;
  bool from_1904_ = false;
  std::vector<Sheet> sheets_;
  std::vector<std::string> shared_strings_;
  std::vector<bool> date_styles_;
};

}  // namespace oddsmith::files
