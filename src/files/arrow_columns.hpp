#pragma once

#include <arrow/io/type_fwd.h>
#include <arrow/result.h>
#include <arrow/type_fwd.h>

#include <string>
#include <utility>
#include <vector>

#include "files/chunk.hpp"
#include "files/input.hpp"

// What Parquet and Arrow files share.

namespace oddsmith::files {

/// Turns Arrow's failures into refusals that name the file.
struct ArrowCheck {
  std::string name;
  std::string_view format;

  void operator()(const arrow::Status& status) const;
  template <class T>
  T operator()(arrow::Result<T> result) const {
    (*this)(result.status());
    return std::move(result).ValueUnsafe();
  }
};

std::shared_ptr<arrow::io::RandomAccessFile> arrow_file(Input& input, const ArrowCheck& check);

/// The column names. The index that pandas adds has none.
std::vector<std::string> column_names(const arrow::Schema& schema);
/// The field that the column becomes, without its name.
Field field_of(const arrow::Field& column);
/// Enters the column's type in its plan.
void describe_column(ColumnPlan& plan, const arrow::Field& column);

ChunkColumn chunk_column(const std::shared_ptr<arrow::Array>& array, const ColumnPlan& plan,
                         const MissingValues& missing);

}  // namespace oddsmith::files
