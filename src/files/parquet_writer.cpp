#include <arrow/io/interfaces.h>
#include <parquet/column_writer.h>
#include <parquet/file_writer.h>
#include <parquet/schema.h>

#include <cmath>

#include "base/parallel.hpp"
#include "files/memory.hpp"
#include "files/row_writer.hpp"

namespace oddsmith::files {
namespace {

/// A row group waits in memory until it is complete.
constexpr std::size_t values_per_group = 4 * megabyte;

class SinkStream final : public arrow::io::OutputStream {
 public:
  explicit SinkStream(ByteSink sink) : sink_(std::move(sink)) {}

  using OutputStream::Write;
  arrow::Status Write(const void* data, std::int64_t size) override {
    if (sink_) sink_({static_cast<const char*>(data), static_cast<std::size_t>(size)});
    size_ += size;
    return arrow::Status::OK();
  }
  arrow::Result<std::int64_t> Tell() const override { return size_; }
  /// Whatever is written afterwards is dropped.
  arrow::Status Close() override {
    sink_ = nullptr;
    return arrow::Status::OK();
  }
  bool closed() const override { return !sink_; }

 private:
  ByteSink sink_;
  std::int64_t size_ = 0;
};

parquet::schema::NodePtr node_of(const OutputColumn& column) {
  using parquet::LogicalType;
  using parquet::Repetition;
  using parquet::Type;
  using parquet::schema::PrimitiveNode;
  if (column.kind == OutputColumn::Kind::wholes)
    return PrimitiveNode::Make(column.name, Repetition::REQUIRED, Type::INT64);
  if (column.kind == OutputColumn::Kind::codes) {
    return PrimitiveNode::Make(column.name, Repetition::OPTIONAL, LogicalType::String(),
                               Type::BYTE_ARRAY);
  }
  return PrimitiveNode::Make(column.name, Repetition::OPTIONAL, Type::DOUBLE);
}

/// `value_at(row, value)` says whether the row has a value.
template <class Physical, class ValueAt>
void write_optional(parquet::ColumnWriter& writer, std::size_t rows, const ValueAt& value_at) {
  std::vector<std::int16_t> levels(rows);
  std::vector<typename Physical::c_type> values(rows);
  for (std::size_t row = 0, present = 0; row < rows; ++row) {
    levels[row] = value_at(row, values[present]) ? 1 : 0;
    present += levels[row];
  }
  static_cast<parquet::TypedColumnWriter<Physical>&>(writer).WriteBatch(rows, levels.data(),
                                                                        nullptr, values.data());
}

void write_column(parquet::ColumnWriter& writer, const OutputColumn& column, std::size_t rows) {
  if (column.kind == OutputColumn::Kind::wholes) {
    static_cast<parquet::Int64Writer&>(writer).WriteBatch(rows, nullptr, nullptr,
                                                          column.wholes.data());
  } else if (column.kind == OutputColumn::Kind::numbers) {
    write_optional<parquet::DoubleType>(writer, rows, [&](std::size_t row, double& value) {
      value = column.numbers[row];
      return !std::isnan(value);
    });
  } else {
    write_optional<parquet::ByteArrayType>(
        writer, rows, [&](std::size_t row, parquet::ByteArray& value) {
          if (column.codes[row] >= 0) value = std::string_view(column.labels[column.codes[row]]);
          return column.codes[row] >= 0;
        });
  }
}

class ParquetWriter final : public RowWriter {
 public:
  explicit ParquetWriter(ByteSink sink) : stream_(std::make_shared<SinkStream>(std::move(sink))) {}
  /// Parquet's writer would complete an abandoned file, which must not look whole in a pipe.
  ~ParquetWriter() override { std::ignore = stream_->Close(); }
  ParquetWriter(const ParquetWriter&) = delete;
  ParquetWriter& operator=(const ParquetWriter&) = delete;

  void write(std::span<const OutputColumn> columns, std::size_t rows) override {
    if (!file_) open(columns);
    if (rows == 0) return;
    if (!group_ || group_values_ >= values_per_group) {
      group_ = file_->AppendBufferedRowGroup();
      group_values_ = 0;
    }
    group_values_ += rows * columns.size();
    parallel_for(columns.size(), [&](std::size_t i) {
      write_column(*group_->column(static_cast<int>(i)), columns[i], rows);
    });
  }

  void finish() override {
    if (file_) file_->Close();
  }

 private:
  void open(std::span<const OutputColumn> columns) {
    parquet::WriterProperties::Builder properties;
    properties.disable_dictionary()->compression(parquet::Compression::SNAPPY);
    properties.set_size_statistics_level(parquet::SizeStatisticsLevel::None);
    parquet::schema::NodeVector nodes;
    for (const OutputColumn& column : columns) {
      nodes.push_back(node_of(column));
      // Only the row numbers are sorted, so only their ranges would spare a reader any work.
      if (column.kind != OutputColumn::Kind::wholes) properties.disable_statistics(column.name);
      if (column.few_labels) properties.enable_dictionary(column.name);
      // Probabilities in full precision do not compress.
      if (column.kind == OutputColumn::Kind::numbers)
        properties.compression(column.name, parquet::Compression::UNCOMPRESSED);
    }
    const auto root =
        parquet::schema::GroupNode::Make("schema", parquet::Repetition::REQUIRED, nodes);
    file_ = parquet::ParquetFileWriter::Open(
        stream_, std::static_pointer_cast<parquet::schema::GroupNode>(root), properties.build());
  }

  std::shared_ptr<SinkStream> stream_;
  std::unique_ptr<parquet::ParquetFileWriter> file_;
  parquet::RowGroupWriter* group_ = nullptr;
  std::size_t group_values_ = 0;
};

}  // namespace

std::unique_ptr<RowWriter> parquet_writer(ByteSink sink) {
  return std::make_unique<ParquetWriter>(std::move(sink));
}

}  // namespace oddsmith::files
