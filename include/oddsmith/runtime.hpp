#pragma once

#include <cstddef>
#include <functional>
#include <string_view>

namespace oddsmith {

/// The library's version, such as "1.2.0".
std::string_view version();

/// Sets the number of threads for the whole process; 0 means one per core. The number of threads
/// never changes a result.
void set_threads(std::size_t count);
std::size_t threads();

/// While it lives, long work started from this thread calls `callback` on this thread, often, with
/// the stage that it has reached. An exception from the callback stops the work and reaches the
/// caller.
class ProgressScope {
 public:
  using Callback = std::function<void(std::string_view stage)>;

  explicit ProgressScope(Callback callback);
  ~ProgressScope();
  ProgressScope(const ProgressScope&) = delete;
  ProgressScope& operator=(const ProgressScope&) = delete;

 private:
  Callback callback_;
  const Callback* outer_;
};

}  // namespace oddsmith
