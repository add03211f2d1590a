#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "oddsmith/table.hpp"
#include "table/arrow_abi.hpp"

namespace oddsmith {

/// The field that an Arrow column becomes: `unread` for lists, binary data and the like. It has
/// labels only where the schema itself lists them.
Field arrow_field(const ArrowSchema& schema);

struct ArrowColumn {
  Values values;
  /// A category's codes, which are never Arrow's own, and its labels as Arrow spells them.
  std::int32_t* codes = nullptr;
  std::vector<std::string> labels;
  /// Owns the values where they had to be converted. Otherwise they lie in the array.
  std::shared_ptr<void> converted;
};

enum class ArrowReading {
  typed,
  /// A category whatever the type, with whole numbers and decimals spelled in full.
  labels,
  /// The same, but faster, as a label may be listed more than once.
  repeated_labels,
};

/// Rows `first` to `first + rows - 1` of an array whose field is not `unread`.
ArrowColumn read_arrow_column(const ArrowSchema& schema, const ArrowArray& array, std::size_t first,
                              std::size_t rows, ArrowReading reading = ArrowReading::typed);

}  // namespace oddsmith
