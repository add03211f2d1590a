#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "files/input.hpp"
#include "files/layout.hpp"
#include "files/memory.hpp"

namespace oddsmith::files {

inline constexpr std::size_t longest_row = 16 * megabyte;

/// Whole rows of a text table.
struct TextBlock {
  std::shared_ptr<char> buffer;
  std::size_t capacity = 0;
  std::string_view text;
  std::size_t first_line = 1;
  std::size_t line_ends = 0;
  /// For the last block, how much of its end may hold totals and remarks; otherwise 0.
  std::size_t tail = 0;
};

/// Finds a text table's layout, and cuts the rest into blocks at places that the text alone fixes.
class TextBlocks {
 public:
  /// The delimiter is worked out if it is 0.
  TextBlocks(ByteStream bytes, char delimiter);

  const TextLayout& layout() const { return layout_; }
  bool done() const { return ended_ && pending_.empty(); }
  /// Whether what is left is known to be a single block.
  bool is_small() const { return ended_; }
  TextBlock next();
  /// Takes back a block's memory, which is cheaper to use again than to get anew.
  void recycle(TextBlock block);

 private:
  ByteStream bytes_;
  std::string pending_;
  bool ended_ = false;
  TextLayout layout_;
  std::size_t line_ = 1;
  std::size_t block_size_ = 0;
  std::size_t tail_size_ = 0;
  std::size_t capacity_ = 0;
  std::vector<std::shared_ptr<char>> spare_;
};

}  // namespace oddsmith::files
