#pragma once

#include <cstddef>
#include <map>
#include <vector>

#include "design/input.hpp"
#include "design/keys.hpp"

namespace oddsmith {

/// What one pass over a frame's inputs finds.
struct Census {
  struct PerInput {
    KeySet keys;  ///< those of the complete rows
    bool incomplete = false;
    bool unread = false;  ///< whether some values were taken on trust
  };

  std::vector<PerInput> inputs;
  std::size_t rows_selected = 0;
  std::size_t rows_dropped = 0;
  std::size_t rows_unseen = 0;
  std::size_t rows_used = 0;
  double weight = 0;                           ///< of the used rows
  std::map<std::size_t, std::size_t> missing;  ///< rows, by field
  /// By the outcome's key. Grouped counts have their failures at 0 and their successes at 1.
  std::map<Key, double> outcome_totals;
  KeySet used_clusters;

  void merge(const Census& other);
};

struct CensusRules {
  Screening screening = Screening::full;
  bool frequency_weights = false;
  bool whole_counts = true;
};

/// Refuses, with the place, a value that its role does not allow. For new rows the inputs' levels
/// must be set.
Census take_census(const Frame::State& frame, const CensusRules& rules);

}  // namespace oddsmith
