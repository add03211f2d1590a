#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "oddsmith/table.hpp"

namespace oddsmith::testing {

struct Columns {
  std::map<std::string, std::vector<double>> numbers;
  std::map<std::string, std::vector<std::string>> labels;

  std::size_t rows() const { return numbers.begin()->second.size(); }
  /// A copy of these rows, which knows only its own labels.
  Table slice(std::size_t first, std::size_t end) const;
  Table whole() const { return slice(0, rows()); }
};

/// Workers in this process, which share nothing with the driver but bytes.
struct FakeCluster {
  /// Partitions end at `cuts` and at the last row, and hold pieces of at most `piece_rows`.
  FakeCluster(const Columns& columns, std::vector<std::size_t> cuts, std::size_t piece_rows = 700);

  /// It must not outlive the cluster.
  Table table();

  std::vector<std::string> names;
  std::vector<std::vector<Table>> partitions;
  std::size_t requests = 0;
  std::size_t bytes_received = 0;
  bool down = false;  ///< whether requests throw std::runtime_error
};

}  // namespace oddsmith::testing
