#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "present/prediction_columns.hpp"

namespace oddsmith::files {

/// Writes pieces, all with the same columns, in some format.
class RowWriter {
 public:
  virtual ~RowWriter() = default;

  virtual void write(std::span<const OutputColumn> columns, std::size_t rows) = 0;
  virtual void finish() {}
};

using ByteSink = std::function<void(std::string_view bytes)>;

/// `codec` is Arrow's name for a compression, or empty.
std::unique_ptr<RowWriter> csv_writer(ByteSink sink, char delimiter, const std::string& codec);
std::unique_ptr<RowWriter> parquet_writer(ByteSink sink);

}  // namespace oddsmith::files
