#include <arrow/csv/options.h>
#include <arrow/csv/parser.h>
#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <exception>
#include <limits>
#include <map>
#include <mutex>

#include "base/parallel.hpp"
#include "base/text.hpp"
#include "files/source.hpp"
#include "files/summary_rows.hpp"
#include "files/text_blocks.hpp"
#include "oddsmith/error.hpp"

namespace oddsmith::files {
namespace {

/// A slice and Arrow's account of it stay in the processor's cache while its columns are read.
constexpr std::size_t slice_size = std::size_t{96} * 1024;

char delimiter_named(const std::string& option) {
  static const std::map<std::string, char> names{{"", '\0'},     {"tab", '\t'},  {"\\t", '\t'},
                                                 {"space", ' '}, {"comma", ','}, {"semicolon", ';'},
                                                 {"pipe", '|'}};
  if (const auto named = names.find(lower_ascii(option)); named != names.end())
    return named->second;
  if (option.size() == 1 && option.find_first_of("\"\r\n") == std::string::npos) return option[0];
  throw InputError(fmt::format(
      "{} cannot be a delimiter. Give --delimiter one character, or tab, space, comma, semicolon "
      "or pipe.",
      quote(option)));
}

/// Turns a block into a chunk, slice by slice.
class BlockReader {
 public:
  BlockReader(const TextBlock& block, const TextLayout& layout, const Reading& reading)
      : block_(block),
        layout_(layout),
        plans_(reading.plans),
        // Every row that is kept has a character and all its delimiters.
        builder_(reading.plans, reading.missing,
                 std::min(block.line_ends, block.text.size() / layout.names.size()) + 1),
        line_(block.first_line) {}

  Chunk read() && {
    std::string_view rest = block_.text;
    for (std::size_t size = slice_size; rest.size() > block_.tail;) {
      const std::size_t most = rest.size() - block_.tail;
      std::size_t length = rest.size();
      if (size < most || block_.tail > 0) {
        length = complete_rows(rest.substr(0, std::min(size, most)), layout_.delimiter);
      }
      if (length == 0 && size >= most) break;
      size = length == 0 ? 2 * size : slice_size;
      if (length > 0 && !read_regular(rest.substr(0, length)))
        read_irregular(rest.substr(0, length));
      rest.remove_prefix(length);
    }
    if (!rest.empty()) read_tail(rest);
    return std::move(builder_).finish();
  }

 private:
  /// Lets Arrow parse a slice, and takes its cells if each line proves to be one row of data.
  bool read_regular(std::string_view slice) {
    if (layout_.delimiter == ' ') return false;
    auto options = arrow::csv::ParseOptions::Defaults();
    options.delimiter = layout_.delimiter;
    options.ignore_empty_lines = false;
    options.quoting = slice.find('"') != std::string_view::npos;
    // Arrow would take a quote after a space for part of the text.
    if (options.quoting && memmem(slice.data(), slice.size(), " \"", 2)) return false;
    arrow::csv::BlockParser parser(options, static_cast<std::int32_t>(layout_.names.size()), -1,
                                   std::numeric_limits<std::int32_t>::max());
    std::uint32_t parsed = 0;
    if (!parser.ParseFinal(slice, &parsed).ok() || parsed != slice.size()) return false;
    const std::size_t rows = parser.num_rows();
    if ((options.quoting && rows != count_line_ends(slice)) || has_rows_to_skip(parser))
      return false;
    for (std::size_t i = 0; i < plans_.size(); ++i) {
      builder_.column(i).add(cells_of(parser, plans_[i].column));
    }
    builder_.count_rows(rows, line_);
    line_ += rows;
    return true;
  }

  std::span<const std::string_view> cells_of(const arrow::csv::BlockParser& parser,
                                             std::size_t column) {
    cells_.resize(parser.num_rows());
    std::string_view* cell = cells_.data();
    std::ignore = parser.VisitColumn(static_cast<std::int32_t>(column),
                                     [&](const std::uint8_t* text, std::uint32_t size, auto...) {
                                       *cell++ = {reinterpret_cast<const char*>(text), size};
                                       return arrow::Status::OK();
                                     });
    return cells_;
  }

  /// Whether a row could be empty or repeat the header. The first column nearly always rules it
  /// out.
  bool has_rows_to_skip(const arrow::csv::BlockParser& parser) {
    std::vector<bool> suspect(parser.num_rows(), true);
    bool any = true;
    for (std::size_t column = 0; any && column < layout_.names.size(); ++column) {
      const auto cells = cells_of(parser, column);
      any = false;
      for (std::size_t row = 0; row < cells.size(); ++row) {
        if (!suspect[row]) continue;
        const std::string_view cell = trim(cells[row]);
        suspect[row] = cell.empty() || cell == layout_.header.cell(column);
        any = any || suspect[row];
      }
    }
    return any;
  }

  void read_irregular(std::string_view slice) {
    RecordScanner scanner(slice, layout_.delimiter, line_);
    for (Row row; scanner.next(row);) {
      if (!builder_.skips(row, layout_.header)) add(row);
    }
    line_ = scanner.line();
  }

  void read_tail(std::string_view text) {
    RecordScanner scanner(text, layout_.delimiter, line_);
    std::vector<Row> rows;
    for (Row row; scanner.next(row);) {
      if (!builder_.skips(row, layout_.header)) rows.push_back(row);
    }
    builder_.chunk().note = drop_footer(rows, layout_, {});
    refuse_totals(rows, layout_.sample, {});
    for (const Row& row : rows) add(row);
  }

  void add(const Row& row) {
    const std::size_t width = layout_.names.size();
    if (row.cells.size() != width) {
      throw InputError(fmt::format(
          "The row at line {} has {}, but the table has {}. {}", row.line,
          counted(row.cells.size(), "cell"), counted(width, "column"),
          row.cells.size() < width
              ? "Complete the row or remove it."
              : "Put quotes around any cell that holds the delimiter, or name the column."));
    }
    builder_.add_row(row.cells, row.line);
  }

  const TextBlock& block_;
  const TextLayout& layout_;
  std::span<const ColumnPlan> plans_;
  ChunkBuilder builder_;
  std::size_t line_;
  std::vector<std::string_view> cells_;
};

class TextSource final : public Source {
 public:
  TextSource(Input input, const ReadOptions& options)
      : input_(std::move(input)), encoding_(options.encoding) {
    blocks_ = open(delimiter_named(options.delimiter));
    layout = blocks_->layout();
    delimiter = blocks_->layout().delimiter;
    place = {};
    drop_footer(layout.sample, layout, place);
    refuse_totals(layout.sample, {}, place);
  }

  void read(const Reading& reading) override {
    const auto blocks = blocks_ ? std::move(blocks_) : open(delimiter);
    while (!blocks->done()) {
      for (Outcome& outcome : read_some(*blocks, reading)) {
        if (outcome.failure) std::rethrow_exception(outcome.failure);
        reading.take(std::move(outcome.chunk));
      }
    }
  }

 private:
  /// A failure waits its turn, so that the file's first fault is the one reported.
  struct Outcome {
    Chunk chunk;
    std::exception_ptr failure;
  };

  std::unique_ptr<TextBlocks> open(char separator) const {
    return std::make_unique<TextBlocks>(decoded(input_.stream(), encoding_), separator);
  }

  /// Each task fetches the next block in turn, and parses it while the others fetch theirs.
  static std::vector<Outcome> read_some(TextBlocks& blocks, const Reading& reading) {
    std::vector<Outcome> outcomes(blocks.is_small() ? 1 : reading.chunks_at_once);
    std::mutex mutex;
    std::size_t started = 0;
    bool failed = false;
    parallel_for(outcomes.size(), [&](std::size_t) {
      std::unique_lock lock(mutex);
      if (failed || blocks.done()) return;
      Outcome& outcome = outcomes[started++];
      try {
        TextBlock block = blocks.next();
        lock.unlock();
        outcome.chunk = BlockReader(block, blocks.layout(), reading).read();
        lock.lock();
        blocks.recycle(std::move(block));
      } catch (...) {
        if (!lock.owns_lock()) lock.lock();
        outcome.failure = std::current_exception();
        failed = true;
      }
    });
    outcomes.resize(started);
    return outcomes;
  }

  Input input_;
  std::string encoding_;
  std::unique_ptr<TextBlocks> blocks_;
};

}  // namespace

std::unique_ptr<Source> open_text(Input input, const ReadOptions& options) {
  return std::make_unique<TextSource>(std::move(input), options);
}

}  // namespace oddsmith::files
