#include <arrow/array/array_base.h>
#include <arrow/io/interfaces.h>
#include <arrow/ipc/reader.h>
#include <arrow/record_batch.h>

#include <algorithm>

#include "base/parallel.hpp"
#include "files/arrow_columns.hpp"
#include "files/source.hpp"

namespace oddsmith::files {
namespace {

/// An Arrow file, also known as Feather, or an Arrow stream.
class ArrowSource final : public Source {
 public:
  explicit ArrowSource(Input input)
      : check_{input.name(), "an Arrow file"},
        stream_(!input.signature().starts_with("ARROW1")),
        file_(arrow_file(input, check_)) {
    open({}, schema_);
    layout.names = column_names(*schema_);
  }

  void describe(std::span<ColumnPlan> plans, const MissingValues& /*missing*/) override {
    for (ColumnPlan& plan : plans) describe_column(plan, *schema_->field(plan.column));
  }

  void read(const Reading& reading) override {
    std::vector<int> used;
    for (const ColumnPlan& plan : reading.plans) used.push_back(static_cast<int>(plan.column));
    std::ranges::sort(used);
    used.erase(std::ranges::unique(used).begin(), used.end());

    std::shared_ptr<arrow::Schema> schema;
    const auto next = open(used, schema);
    const std::int64_t step = chunk_rows(layout.names.size());
    while (const auto batch = next()) {
      parallel_for(used.size(), [&](std::size_t i) { check_(batch->column(i)->ValidateFull()); });
      for (std::int64_t first = 0; first < batch->num_rows(); first += step) {
        Chunk chunk{.rows = static_cast<std::size_t>(std::min(step, batch->num_rows() - first)),
                    .columns = std::vector<ChunkColumn>(reading.plans.size())};
        parallel_for(reading.plans.size(), [&](std::size_t i) {
          const ColumnPlan& plan = reading.plans[i];
          const auto place_in_batch = std::ranges::find(used, plan.column) - used.begin();
          chunk.columns[i] = chunk_column(batch->column(place_in_batch)->Slice(first, step), plan,
                                          reading.missing);
        });
        reading.take(std::move(chunk));
      }
    }
  }

 private:
  using NextBatch = std::function<std::shared_ptr<arrow::RecordBatch>()>;

  NextBatch open(const std::vector<int>& columns, std::shared_ptr<arrow::Schema>& schema) const {
    auto options = arrow::ipc::IpcReadOptions::Defaults();
    options.included_fields = columns;
    options.use_threads = false;
    if (stream_) {
      check_(file_->Seek(0));
      const auto reader = check_(arrow::ipc::RecordBatchStreamReader::Open(file_, options));
      schema = reader->schema();
      return [this, reader] { return check_(reader->Next()); };
    }
    const auto reader = check_(arrow::ipc::RecordBatchFileReader::Open(file_, options));
    schema = reader->schema();
    return [this, reader, index = 0]() mutable {
      return index < reader->num_record_batches() ? check_(reader->ReadRecordBatch(index++))
                                                  : nullptr;
    };
  }

  ArrowCheck check_;
  bool stream_;
  std::shared_ptr<arrow::io::RandomAccessFile> file_;
  std::shared_ptr<arrow::Schema> schema_;
};

}  // namespace

std::unique_ptr<Source> open_arrow(Input input) {
  return std::make_unique<ArrowSource>(std::move(input));
}

}  // namespace oddsmith::files
