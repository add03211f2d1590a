#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace oddsmith::files {

/// One column of a piece of output. Its kind says which span holds its values.
struct OutputColumn {
  enum class Kind { wholes, numbers, codes };

  std::string name;
  Kind kind = Kind::codes;
  std::span<const std::int64_t> wholes;
  std::span<const double> numbers;      ///< NaN where there is none
  std::span<const std::int32_t> codes;  ///< negative where there is none
  std::span<const std::string> labels;
  /// Whether the same few labels come in every piece.
  bool few_labels = false;
};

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
