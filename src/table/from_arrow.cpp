#include <fmt/core.h>

#include <set>
#include <string_view>

#include "base/parallel.hpp"
#include "base/text.hpp"
#include "oddsmith/error.hpp"
#include "oddsmith/table.hpp"
#include "table/arrow_column.hpp"
#include "table/label_index.hpp"

namespace oddsmith {
namespace {

struct ImportedBatch {
  Released<ArrowArray> array;
  std::vector<ArrowColumn> columns;
};
using ImportedBatches = std::vector<std::shared_ptr<ImportedBatch>>;

void check(int status, ArrowArrayStream& stream) {
  if (status == 0) return;
  const char* reason = stream.get_last_error(&stream);
  throw Error(fmt::format("The Arrow stream failed: {}", reason ? reason : "it gave no reason."));
}

std::vector<Field> fields_of(const ArrowSchema& schema) {
  if (std::string_view(schema.format) != "+s") {
    throw InputError("The Arrow stream holds a single column. Pass a table.");
  }
  std::vector<Field> fields;
  std::set<std::string> names;
  for (std::int64_t i = 0; i < schema.n_children; ++i) {
    fields.push_back(arrow_field(*schema.children[i]));
    if (!names.insert(fields.back().name).second) {
      throw InputError(
          fmt::format("Two columns are named {}. Rename one.", quote(fields.back().name)));
    }
  }
  return fields;
}

/// Each batch comes with labels of its own; the field gets them all, in the order first seen.
void unify_labels(Field& field, std::size_t index, const ImportedBatches& batches) {
  LabelIndex all;
  const auto code = [&](const std::string& label) {
    return label.empty() ? -1 : all.code(nfc(label));
  };
  for (const std::string& label : field.labels) code(label);
  for (const auto& batch : batches) {
    ArrowColumn& column = batch->columns[index];
    std::vector<std::int32_t> renumbered;
    for (const std::string& label : std::exchange(column.labels, {})) {
      renumbered.push_back(code(label));
    }
    renumber(column.codes, batch->array.length, renumbered);
  }
  field.labels = std::move(all).release();
}

}  // namespace

Table Table::from_arrow(ArrowArrayStream* stream) {
  if (!stream || !stream->release) throw InputError("The Arrow stream has already been read.");
  Released<ArrowArrayStream> source;
  static_cast<ArrowArrayStream&>(source) = *stream;
  stream->release = nullptr;

  Released<ArrowSchema> schema;
  check(source.get_schema(&source, &schema), source);
  std::vector<Field> fields = fields_of(schema);

  ImportedBatches batches;
  while (true) {
    auto batch = std::make_shared<ImportedBatch>();
    check(source.get_next(&source, &batch->array), source);
    if (!batch->array.release) break;
    if (batch->array.null_count > 0) throw InputError("The Arrow stream holds null rows.");
    batch->columns.resize(fields.size());
    if (batch->array.length > 0) batches.push_back(std::move(batch));
  }

  const auto import = [&](std::size_t index) {
    if (fields[index].type == ColumnType::unread) return;
    for (const auto& batch : batches) {
      const ArrowArray& rows = batch->array;
      batch->columns[index] = read_arrow_column(*schema.children[index], *rows.children[index],
                                                rows.offset, rows.length);
    }
    if (fields[index].type == ColumnType::category) unify_labels(fields[index], index, batches);
  };
  // Waking the threads would take longer than a small table does.
  if (batches.size() == 1 && batches[0]->array.length < 10'000) {
    for (std::size_t index = 0; index < fields.size(); ++index) import(index);
  } else {
    parallel_for(fields.size(), import);
  }

  Table table(std::move(fields));
  for (const auto& imported : batches) {
    Batch batch{.rows = static_cast<std::size_t>(imported->array.length), .owner = imported};
    for (const ArrowColumn& column : imported->columns) batch.columns.push_back(column.values);
    table.append(std::move(batch));
  }
  return table;
}

}  // namespace oddsmith
