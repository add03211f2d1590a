#pragma once

#include <cstddef>
#include <memory>
#include <vector>

namespace oddsmith::files {

inline constexpr std::size_t megabyte = std::size_t{1024} * 1024;

/// Half of what the machine, the container and the process's limits leave.
std::size_t default_memory();

/// Uninitialised memory. A large block comes in huge pages, which spares most page faults, and
/// returns to the system when released.
std::shared_ptr<char> allocate_block(std::size_t bytes);
/// Parts of one such block. An empty part is null.
std::vector<std::shared_ptr<char>> allocate_parts(const std::vector<std::size_t>& sizes);

}  // namespace oddsmith::files
