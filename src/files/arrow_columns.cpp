#include "files/arrow_columns.hpp"

#include <arrow/array/array_base.h>
#include <arrow/c/bridge.h>
#include <arrow/io/file.h>
#include <arrow/type.h>
#include <unistd.h>

#include <new>

#include "base/text.hpp"
#include "files/memory.hpp"
#include "oddsmith/error.hpp"
#include "table/arrow_column.hpp"
#include "table/values.hpp"

namespace oddsmith::files {
namespace {

/// Reads the values again, one by one: text that must be numbers, or numbers with --na among them.
ChunkColumn rebuilt(const ArrowColumn& column, std::size_t rows, const ColumnPlan& plan,
                    const MissingValues& missing) {
  ColumnBuilder builder(plan, missing, allocate_block(ColumnBuilder::bytes(plan, rows)));
  if (column.codes) {
    for (const std::int32_t code : std::span(column.codes, rows)) {
      builder.add(code < 0 ? std::string_view() : column.labels[code]);
    }
  } else {
    std::vector<double> scratch(rows);
    for (const double value :
         std::span(read_numbers(column.values, 0, rows, scratch.data()), rows)) {
      builder.add(value);
    }
  }
  return std::move(builder).finish();
}

}  // namespace

void ArrowCheck::operator()(const arrow::Status& status) const {
  if (status.IsOutOfMemory()) throw std::bad_alloc();
  if (!status.ok()) refuse_damaged(name, format, status.message());
}

std::shared_ptr<arrow::io::RandomAccessFile> arrow_file(Input& input, const ArrowCheck& check) {
  return check(arrow::io::ReadableFile::Open(dup(input.file()->number())));
}

std::vector<std::string> column_names(const arrow::Schema& schema) {
  std::vector<std::string> names = schema.field_names();
  for (std::string& name : names) {
    if (name.starts_with("__index_level_")) name.clear();
  }
  return names;
}

Field field_of(const arrow::Field& column) {
  Released<ArrowSchema> schema;
  if (!arrow::ExportField(*column.WithName(""), &schema).ok()) return {.type = ColumnType::unread};
  return arrow_field(schema);
}

void describe_column(ColumnPlan& plan, const arrow::Field& column) {
  Field field = field_of(column);
  field.name = plan.field.name;
  field.verbatim = plan.field.verbatim;
  const bool text = field.type == ColumnType::category && !field.dates &&
                    column.type()->id() != arrow::Type::DICTIONARY;
  plan.origin = text ? Origin::text : Origin::typed;
  plan.field = std::move(field);
}

ChunkColumn chunk_column(const std::shared_ptr<arrow::Array>& array, const ColumnPlan& plan,
                         const MissingValues& missing) {
  Released<ArrowSchema> schema;
  Released<ArrowArray> data;
  if (const auto status = arrow::ExportArray(*array, &data, &schema); !status.ok()) {
    throw Error(status.message());
  }
  const std::size_t rows = array->length();
  ArrowReading reading = plan.is_category() ? ArrowReading::labels : ArrowReading::typed;
  if (plan.repeat_labels) reading = ArrowReading::repeated_labels;
  ArrowColumn column = read_arrow_column(schema, data, 0, rows, reading);
  if (!plan.is_category() &&
      (column.codes || (missing.has_numbers() && plan.field.type == ColumnType::number))) {
    return rebuilt(column, rows, plan, missing);
  }
  return {.values = column.values,
          .codes = column.codes,
          .labels = std::move(column.labels),
          .owner = column.converted ? std::shared_ptr<const void>(column.converted) : array};
}

}  // namespace oddsmith::files
