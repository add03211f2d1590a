#include <arrow/util/compression.h>
#include <fmt/compile.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "base/parallel.hpp"
#include "base/spreadsheet.hpp"
#include "files/row_writer.hpp"
#include "oddsmith/error.hpp"

namespace oddsmith::files {
namespace {

constexpr std::size_t rows_per_task = 4096;

template <class T>
T checked(arrow::Result<T> result) {
  if (!result.ok()) throw Error("Cannot compress the output: " + result.status().message());
  return std::move(result).ValueUnsafe();
}

/// In the fewest digits that give the same number back.
template <class Number>
void append_number(std::string& text, Number number) {
  std::array<char, 32> digits{};
  text.append(digits.data(),
              fmt::format_to(digits.data(), FMT_COMPILE("{}"), number) - digits.data());
}

class CsvWriter final : public RowWriter {
 public:
  CsvWriter(ByteSink sink, char delimiter, std::string codec)
      : sink_(std::move(sink)), delimiter_(delimiter), codec_(std::move(codec)) {}

  void write(std::span<const OutputColumn> columns, std::size_t rows) override {
    if (!std::exchange(started_, true)) write_header(columns);
    parts_.resize((rows + rows_per_task - 1) / rows_per_task);
    parallel_for(parts_.size(), [&](std::size_t part) {
      // A string of the task's own keeps threads from writing to the same cache line.
      std::string text = std::move(parts_[part]);
      text.clear();
      const std::size_t first = part * rows_per_task;
      for (std::size_t row = first; row < std::min(rows, first + rows_per_task); ++row) {
        append_row(text, columns, row);
      }
      parts_[part] = packed(std::move(text));
    });
    for (const std::string& part : parts_) sink_(part);
  }

 private:
  void write_header(std::span<const OutputColumn> columns) {
    std::string text;
    for (const OutputColumn& column : columns) text += csv_cell(column.name) + delimiter_;
    text.back() = '\n';
    sink_(packed(std::move(text)));
  }

  void append_row(std::string& text, std::span<const OutputColumn> columns, std::size_t row) const {
    for (const OutputColumn& column : columns) {
      if (column.kind == OutputColumn::Kind::wholes) {
        append_number(text, column.wholes[row]);
      } else if (column.kind == OutputColumn::Kind::numbers) {
        if (!std::isnan(column.numbers[row])) append_number(text, column.numbers[row]);
      } else if (column.codes[row] >= 0) {
        append_csv_cell(text, column.labels[column.codes[row]]);
      }
      text += delimiter_;
    }
    text.back() = '\n';
  }

  /// Both gzip and zstd files may be a series of parts, so each thread compresses its own.
  std::string packed(std::string text) const {
    if (codec_.empty()) return text;
    using arrow::util::Codec;
    const auto codec = checked(Codec::Create(checked(Codec::GetCompressionType(codec_)), 1));
    const auto* bytes = reinterpret_cast<const std::uint8_t*>(text.data());
    std::string result(codec->MaxCompressedLen(text.size(), bytes), '\0');
    result.resize(checked(codec->Compress(text.size(), bytes, result.size(),
                                          reinterpret_cast<std::uint8_t*>(result.data()))));
    return result;
  }

  ByteSink sink_;
  char delimiter_;
  std::string codec_;
  bool started_ = false;
  std::vector<std::string> parts_;
};

}  // namespace

std::unique_ptr<RowWriter> csv_writer(ByteSink sink, char delimiter, const std::string& codec) {
  return std::make_unique<CsvWriter>(std::move(sink), delimiter, codec);
}

}  // namespace oddsmith::files
