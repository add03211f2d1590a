#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "oddsmith/table.hpp"

/// Fitting to rows that lie in other processes. A driver sends requests, a `PartitionWorker` beside
/// each partition answers them with sums, and the caller carries the bytes both ways. The driver
/// and the workers must run the same build of one program, and trust each other.
namespace oddsmith {

/// Has a worker answer the request for each partition, and returns the replies in partition order.
/// It is called on the thread that asked for the fit, summary or test.
using Transport = std::function<std::vector<std::string>(const std::string& request)>;

/// A table whose rows stay in their partitions. It can be fitted, summarised and tested; work that
/// needs the rows themselves throws InputError. This sends a first request, which counts the rows
/// and agrees the labels. Those of `names` that the partitions do not hold become `unread`.
Table partitioned_table(Transport transport, const std::vector<std::string>& names);

/// Answers one request for one partition.
class PartitionWorker {
 public:
  PartitionWorker(std::string_view request, std::size_t partition);
  ~PartitionWorker();
  PartitionWorker(const PartitionWorker&) = delete;
  PartitionWorker& operator=(const PartitionWorker&) = delete;

  /// Takes the partition's next rows, which it does not keep. Each piece may have labels of its
  /// own; levels sort by code point.
  void read(const Table& piece);
  std::string reply() const;

 private:
  class Work;
  std::unique_ptr<Work> work_;
};

}  // namespace oddsmith
