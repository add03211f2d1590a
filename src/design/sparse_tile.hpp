#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "design/design.hpp"
#include "design/tile.hpp"
#include "oddsmith/sparse.hpp"

namespace oddsmith {

/// Puts a design's sparse columns into tiles, in one walk along the matrix's rows. The k-th entry
/// of each row goes to the k-th of some coded groups, and shorter rows end in zeros.
class SparseTiler {
 public:
  explicit SparseTiler(const Design& design);

  /// Call it after the other coded groups are in place. The rows listed as `idle` copy `model_row`.
  void fill(Tile& tile, std::span<const std::size_t> idle, std::size_t model_row);

 private:
  struct Target {
    std::int32_t code = -1;   ///< for a coded column
    double* dense = nullptr;  ///< for one that is too full to be worth coding
  };

  SparseMatrix matrix_;
  std::size_t first_slot_;
  std::vector<Target> targets_;  ///< by the matrix's column
  std::vector<std::size_t> dense_slots_;
  TileArrays<double> dense_;
  TileArrays<double> values_;
  TileArrays<std::int32_t> codes_;
};

}  // namespace oddsmith
