#include "formula/pieces.hpp"

namespace oddsmith {

std::vector<Piece> pieces_of(const Table& table) {
  constexpr std::size_t piece_rows = 128 * Rows::most;
  std::vector<Piece> pieces;
  for (std::size_t batch = 0; batch < table.batches(); ++batch) {
    const std::size_t rows = table.batch_rows(batch);
    const std::size_t step = table.memory_limit > 0 ? rows : piece_rows;
    for (std::size_t first = 0; first < rows; first += step) {
      pieces.push_back({batch, first, std::min(step, rows - first)});
    }
  }
  return pieces;
}

}  // namespace oddsmith
