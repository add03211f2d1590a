#include "design/pass.hpp"

#include <algorithm>
#include <bit>

namespace oddsmith {
namespace {

/// Less work than this is not worth another thread's waking.
constexpr double smallest_piece_cost = 3e5;
constexpr double most_pieces = 128;

}  // namespace

Costs::Costs(const Design& design) {
  const double dense = design.dense_slots();
  const double groups = design.coded_groups();
  const double predictors = design.predictors();
  const double parameters = design.parameters();
  score_row = dense * (1.5 + predictors / 2) + predictors * (8 + 4 * groups);
  const double crossproduct =
      dense * (dense + 14) / 14 + groups * (groups + 4 + dense / 2) + (groups > 0 ? dense : 0);
  information_row = score_row + crossproduct * predictors * (predictors + 1) / 2;
  factorisation = parameters * parameters * (parameters / 8 + 20);
  if (const Table& table = design.frame().table(); table.partitions) {
    // A job is scheduled, and every column is piped to the workers.
    trip = 1e9 + 20.0 * static_cast<double>(table.rows() * design.encoding().variables.size());
  }
}

std::uint64_t scrambled(std::uint64_t index) {
  index = (index + 1) * 0x9E3779B97F4A7C15U;
  index = (index ^ (index >> 32U)) * 0xD6E8FEB86659FD93U;
  return index ^ (index >> 32U);
}

Pass::Pass(const Design& design, const Plan& plan)
    : design_(design),
      tile_rows_(plan.thinning > 1 ? plan.run : kernels::max_rows),
      thinning_(plan.thinning) {
  const Table& table = design.frame().table();
  for (std::size_t batch = 0; batch < table.batches(); ++batch) {
    const std::size_t tiles = (table.batch_rows(batch) + tile_rows_ - 1) / tile_rows_;
    tile_starts_.push_back(tile_starts_.back() + tiles);
  }
  tiles_read_ = (tile_starts_.back() + thinning_ - 1) / thinning_;
  const double row_cost = plan.row_cost > 0 ? plan.row_cost : Costs(design).score_row;
  // Each piece has a reader with buffers of its own.
  const double piece_cost = plan.piece_cost + 200.0 * design.dense_slots();
  const double affordable = row_cost * static_cast<double>(tiles_read_ * tile_rows_) /
                            std::max(smallest_piece_cost, 20 * piece_cost);
  const double pieces = std::min({affordable, most_pieces, static_cast<double>(tiles_read_)});
  pieces_ = std::bit_floor(static_cast<std::size_t>(std::max(pieces, 1.0)));
}

void Pass::visit(std::size_t piece, const std::function<void(const Tile&)>& visitor,
                 bool empty_too) const {
  const Table& table = design_.frame().table();
  TileReader reader(design_);
  std::shared_ptr<const Batch> batch;
  std::size_t batch_index = 0;
  const std::size_t end = tiles_read_ * (piece + 1) / pieces_;
  for (std::size_t index = tiles_read_ * piece / pieces_; index < end; ++index) {
    // An even spacing could fall in step with a pattern in the rows.
    const std::size_t left = tile_starts_.back() - index * thinning_;
    // Small parts of a table would count for too much if each gave a tile.
    const std::size_t choices = table.part_start ? thinning_ : std::min(thinning_, left);
    const std::size_t choice = scrambled(table.part_start.value_or(0) + index) % choices;
    if (choice >= left) continue;
    const std::size_t chosen = index * thinning_ + choice;
    if (!batch || chosen >= tile_starts_[batch_index + 1]) {
      batch_index = std::ranges::upper_bound(tile_starts_, chosen) - tile_starts_.begin() - 1;
      batch.reset();  // so that two batches are never in memory at once
      batch = table.batch(batch_index);
    }
    const std::size_t first = (chosen - tile_starts_[batch_index]) * tile_rows_;
    const Tile& tile = reader.read(*batch, table.batch_start(batch_index), first,
                                   std::min(tile_rows_, batch->rows - first));
    if (tile.rows() > 0 || empty_too) visitor(tile);
  }
}

}  // namespace oddsmith
