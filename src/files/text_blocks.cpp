#include "files/text_blocks.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "files/chunk.hpp"
#include "oddsmith/error.hpp"

namespace oddsmith::files {
namespace {

constexpr std::size_t head_step = std::size_t{128} * 1024;
constexpr std::size_t head_lines = 100;

[[noreturn]] void refuse_long_row(std::size_t line) {
  throw InputError(fmt::format(
      "The row at line {} runs on past the limit of {} MB. Look for an unclosed quote there.", line,
      longest_row / megabyte));
}

}  // namespace

TextBlocks::TextBlocks(ByteStream bytes, char delimiter) : bytes_(std::move(bytes)) {
  std::size_t lines = 0;
  while (!ended_ && lines < head_lines && pending_.size() < (lines < 3 ? longest_row : megabyte)) {
    const std::size_t size = pending_.size();
    const std::size_t step = std::max(size, head_step);
    pending_.resize(size + step);
    pending_.resize(size + bytes_({pending_.data() + size, step}));
    ended_ = pending_.size() < size + step;
    lines = count_line_ends(pending_);
  }
  if (!ended_ && lines == 0 && pending_.find('\0') == std::string::npos) refuse_long_row(1);
  layout_ = find_text_layout(pending_, ended_, delimiter);

  const std::size_t line_size = pending_.size() / (lines + 1) + 1;
  block_size_ = std::clamp(chunk_rows(layout_.names.size()) * line_size, head_step, 12 * megabyte);
  tail_size_ = std::clamp<std::size_t>(50 * line_size, 4096, megabyte);
  pending_.erase(0, layout_.data_offset);
  line_ = layout_.data_line;
}

TextBlock TextBlocks::next() {
  TextBlock block{.first_line = line_};
  for (std::size_t size = block_size_; block.text.empty(); size *= 2) {
    // Reading ahead ensures that the table's whole tail lies in the last block.
    const std::size_t wanted = std::max(size + 2 * tail_size_, pending_.size());
    if (wanted > capacity_) {
      capacity_ = wanted;
      spare_.clear();
    }
    if (spare_.empty()) spare_.push_back(allocate_block(capacity_));
    block.buffer = std::move(spare_.back());
    block.capacity = capacity_;
    spare_.pop_back();

    char* start = block.buffer.get();
    std::size_t filled = pending_.copy(start, wanted);
    if (!ended_) filled += bytes_({start + filled, wanted - filled});
    ended_ = filled < wanted;
    const std::string_view text(start, filled);
    block.text =
        text.substr(0, ended_ ? filled : complete_rows(text.substr(0, size), layout_.delimiter));
    pending_ = text.substr(block.text.size());
    if (ended_) break;
    if (block.text.empty() && size >= longest_row) refuse_long_row(line_);
  }
  if (ended_) {
    // Blank lines at the very end, and DOS's end mark, are not worth a note.
    block.text = block.text.substr(0, block.text.find_last_not_of("\r\n\x1A") + 1);
    block.tail = tail_size_;
  }
  block.line_ends = count_line_ends(block.text);
  line_ += block.line_ends;
  return block;
}

void TextBlocks::recycle(TextBlock block) {
  if (block.capacity == capacity_) spare_.push_back(std::move(block.buffer));
}

}  // namespace oddsmith::files
