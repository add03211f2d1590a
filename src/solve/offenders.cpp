#include "solve/offenders.hpp"

#include <bit>
#include <cmath>
#include <cstdint>
#include <map>

#include "design/pass.hpp"
#include "likelihood/logits.hpp"

namespace oddsmith {
namespace {

/// Wrong moves come first, the worst leading, and then the rest in an arbitrary order. Identical
/// rows have identical ranks.
using Rank = std::pair<double, std::uint64_t>;
using Ranked = std::map<Rank, SparseRow>;

class Search {
 public:
  Search(const Design& design, Span direction, Span probe, std::size_t most)
      : design_(design),
        direction_(design, direction),
        probe_(design, probe),
        most_(most),
        places_(design.slots(), design.width()) {
    for (std::size_t k = 0; k < design.width(); ++k) {
      places_[design.slot_of(design.basis().kept[k])] = k;
    }
  }

  void visit(const Tile& tile) {
    direction_.compute(tile);
    probe_.compute(tile);
    const std::size_t classes = design_.classes();
    for (std::size_t i = 0; i < tile.count; ++i) {
      if (tile.weight(i) == 0) continue;
      for (std::size_t own = 0; own < classes; ++own) {
        if (tile.observed(i, own) == 0) continue;
        for (std::size_t other = 0; other < classes; ++other) {
          if (other != own) judge(tile, i, own, other);
        }
      }
    }
  }

  Ranked found;

 private:
  void judge(const Tile& tile, std::size_t i, std::size_t own, std::size_t other) {
    const double move = direction_.along(own, i) - direction_.along(other, i);
    const double tolerance = direction_.tolerance(i);
    if (move > tolerance) return;
    const double probed = probe_.along(own, i) - probe_.along(other, i);
    const bool wrong = move < -tolerance;
    if (!wrong && std::abs(probed) <= 100 * probe_.tolerance(i)) return;
    const Rank rank{wrong ? move / tolerance : 0, scrambled(std::bit_cast<std::uint64_t>(probed))};
    if ((found.size() == most_ && rank >= found.rbegin()->first) || found.contains(rank)) return;
    found.emplace(rank, row_of(tile, i, own, other));
    if (found.size() > most_) found.erase(std::prev(found.end()));
  }

  SparseRow row_of(const Tile& tile, std::size_t i, std::size_t own, std::size_t other) const {
    SparseRow row;
    const std::size_t width = design_.width();
    const auto add = [&](std::size_t slot, double value) {
      if (places_[slot] == width || value == 0) return;
      if (own > 0) row.emplace_back((own - 1) * width + places_[slot], value);
      if (other > 0) row.emplace_back((other - 1) * width + places_[slot], -value);
    };
    for (std::size_t j = 0; j < tile.x.dense.size(); ++j) {
      add(j, tile.x.dense[j].values[i] - tile.x.dense[j].centre);
    }
    for (const auto& group : tile.x.coded) {
      add(group.first_slot + group.codes[i], group.values ? group.values[i] : 1);
    }
    return row;
  }

  const Design& design_;
  Movement direction_;
  Movement probe_;
  std::size_t most_;
  /// Each slot's place among the kept columns, or their number if it has none.
  std::vector<std::size_t> places_;
};

struct Worst {
  std::size_t most = 0;
  Ranked rows;

  static void merge(Worst& left, Worst& right) {
    left.rows.merge(right.rows);
    while (left.rows.size() > left.most) left.rows.erase(std::prev(left.rows.end()));
  }
};

Worst search_rows(const Design& design, Span direction, Span probe, std::size_t most,
                  std::size_t thinning) {
  const Pass pass(design, {.piece_cost = 2000.0 * most, .thinning = thinning});
  const auto search_piece = [&](std::size_t piece) {
    Search search(design, direction, probe, most);
    pass.visit(piece, [&](const Tile& tile) { search.visit(tile); });
    return Worst{most, std::move(search.found)};
  };
  return pass.reduce(search_piece, Worst::merge);
}

}  // namespace

std::vector<SparseRow> find_offenders(const Design& design, Span direction, Span probe,
                                      std::size_t most, std::size_t thinning) {
  Worst worst = over_all_rows<search_rows, Worst::merge>(design, direction, probe, most, thinning);
  std::vector<SparseRow> rows;
  for (auto& entry : worst.rows) rows.push_back(std::move(entry.second));
  return rows;
}

}  // namespace oddsmith
