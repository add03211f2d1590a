#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <utility>

namespace oddsmith {

/// Runs `task(0)` to `task(count - 1)`, on several threads. If tasks throw, the exception of the
/// lowest-numbered one reaches the caller, so the thread count does not change an error either.
void parallel_for(std::size_t count, const std::function<void(std::size_t)>& task);

/// Merges `part(first)` to `part(last - 1)` over a balanced tree, so that the order of additions
/// depends on the count alone. The range must not be empty. `merge(left, right)` adds to `left`.
template <class Part, class Merge>
auto parallel_reduce(std::size_t first, std::size_t last, const Part& part, const Merge& merge)
    -> decltype(part(first)) {
  if (last - first == 1) return part(first);
  const std::size_t middle = first + (last - first) / 2;
  decltype(part(first)) left;
  decltype(part(first)) right;
  parallel_for(2, [&](std::size_t half) {
    if (half == 0) {
      left = parallel_reduce(first, middle, part, merge);
    } else {
      right = parallel_reduce(middle, last, part, merge);
    }
  });
  merge(left, right);
  return left;
}

/// Tells this thread's ProgressScope, if any, what stage the work has reached. It may throw.
void report_progress(std::string stage);

}  // namespace oddsmith
