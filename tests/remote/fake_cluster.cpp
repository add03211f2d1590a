#include "remote/fake_cluster.hpp"

#include <algorithm>
#include <stdexcept>

#include "oddsmith/partitions.hpp"

namespace oddsmith::testing {

Table Columns::slice(std::size_t first, std::size_t end) const {
  Table table;
  for (const auto& [name, all] : numbers) {
    table.add(name, std::vector(all.begin() + first, all.begin() + end));
  }
  for (const auto& [name, all] : labels) {
    table.add(name, std::vector(all.begin() + first, all.begin() + end));
  }
  return table;
}

FakeCluster::FakeCluster(const Columns& columns, std::vector<std::size_t> cuts,
                         std::size_t piece_rows)
    : names(columns.slice(0, 0).names()) {
  cuts.push_back(columns.rows());
  std::size_t first = 0;
  for (const std::size_t end : cuts) {
    std::vector<Table>& pieces = partitions.emplace_back();
    for (; first < end; first += pieces.back().rows()) {
      pieces.push_back(columns.slice(first, std::min(end, first + piece_rows)));
    }
  }
}

Table FakeCluster::table() {
  const auto transport = [this](const std::string& request) {
    if (down) throw std::runtime_error("The cluster is down.");
    ++requests;
    std::vector<std::string> replies;
    for (std::size_t index = 0; index < partitions.size(); ++index) {
      PartitionWorker worker(request, index);
      for (const Table& piece : partitions[index]) worker.read(piece);
      replies.push_back(worker.reply());
      bytes_received += replies.back().size();
    }
    return replies;
  };
  return partitioned_table(transport, names);
}

}  // namespace oddsmith::testing
