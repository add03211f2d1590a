#include "design/sparse_tile.hpp"

#include <algorithm>

namespace oddsmith {

SparseTiler::SparseTiler(const Design& design) : first_slot_(design.first_coded_slot()) {
  for (const TermLayout& layout : design.columns().layouts) {
    if (!layout.sparse) continue;
    matrix_ = layout.sparse->matrix;
    targets_.resize(matrix_.columns);
    Target& target = targets_[layout.sparse->index];
    if (layout.coded) {
      target.code = static_cast<std::int32_t>(layout.position);
    } else {
      dense_slots_.push_back(layout.position);
      target.dense = dense_.first(dense_slots_.size()).back();
    }
  }
}

void SparseTiler::fill(Tile& tile, std::span<const std::size_t> idle, std::size_t model_row) {
  const std::size_t rows = tile.rows();
  for (std::size_t j = 0; j < dense_slots_.size(); ++j) {
    std::fill_n(dense_[j], rows, 0.0);
    tile.x.dense[dense_slots_[j]].values = dense_[j];
  }
  std::size_t groups = 0;
  for (std::size_t i = 0; i < rows; ++i) {
    const bool copies = !idle.empty() && idle.front() == i;
    if (copies) idle = idle.subspan(1);
    const std::int64_t* bounds = matrix_.starts + tile.first_row + (copies ? model_row : i);
    std::size_t group = 0;
    for (std::int64_t k = bounds[0]; k < bounds[1]; ++k) {
      const Target& target = targets_[matrix_.indices[k]];
      if (target.dense) target.dense[i] = matrix_.values[k];
      if (target.code < 0) continue;
      if (group == groups) {
        // Codes left from earlier tiles are harmless beside a value of 0.
        std::fill_n(values_.first(++groups).back(), rows, 0.0);
        tile.x.coded.push_back({codes_.first(groups).back(), values_[group], first_slot_});
      }
      codes_[group][i] = target.code;
      values_[group++][i] = matrix_.values[k];
    }
  }
}

}  // namespace oddsmith
