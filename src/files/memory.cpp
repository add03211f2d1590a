#include "files/memory.hpp"

#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <new>
#include <numeric>

#include "base/text.hpp"
#include "files/cell.hpp"
#include "oddsmith/error.hpp"
#include "oddsmith/files.hpp"

namespace oddsmith {
namespace files {
namespace {

std::size_t machine_memory() {
  std::ifstream file("/proc/meminfo");
  for (std::string word; file >> word;) {
    if (std::size_t kilobytes = 0; word == "MemAvailable:" && file >> kilobytes) {
      return kilobytes * 1024;
    }
  }
  return static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE);
}

/// The tightest limit on this process's control group or on one above it.
std::size_t container_memory() {
  std::size_t least = SIZE_MAX;
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    const bool unified = line.starts_with("0::");
    if (!unified && line.find(":memory:") == std::string::npos) continue;
    const std::filesystem::path root = unified ? "/sys/fs/cgroup" : "/sys/fs/cgroup/memory";
    auto group = std::filesystem::path(line.substr(line.find(':', line.find(':') + 1) + 1));
    for (group = group.relative_path();; group = group.parent_path()) {
      std::ifstream file(root / group / (unified ? "memory.max" : "memory.limit_in_bytes"));
      if (std::size_t limit = 0; file >> limit) least = std::min(least, limit);
      if (group.empty()) break;
    }
  }
  return least;
}

}  // namespace

std::size_t default_memory() {
  std::size_t available = std::min(machine_memory(), container_memory());
  for (const auto resource : {RLIMIT_AS, RLIMIT_DATA}) {
    if (rlimit limit{}; getrlimit(resource, &limit) == 0) {
      available = std::min<std::size_t>(available, limit.rlim_cur);
    }
  }
  return available / 2;
}

std::shared_ptr<char> allocate_block(std::size_t bytes) {
  constexpr std::size_t huge_page = 2 * megabyte;
  if (bytes < huge_page) {
    return {static_cast<char*>(::operator new(bytes)),
            [](char* start) { ::operator delete(start); }};
  }
  const std::size_t mapped = bytes + 2 * huge_page;
  void* region = mmap(nullptr, mapped, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (region == MAP_FAILED) throw std::bad_alloc();
  void* start = region;
  std::size_t space = mapped;
  std::align(huge_page, bytes, start, space);
#ifdef MADV_HUGEPAGE
  // The last part takes a huge page only if it fills most of one.
  madvise(start, (bytes + huge_page / 4) / huge_page * huge_page, MADV_HUGEPAGE);
#endif
  return {static_cast<char*>(start), [=](char*) { munmap(region, mapped); }};
}

std::vector<std::shared_ptr<char>> allocate_parts(const std::vector<std::size_t>& sizes) {
  const auto block = allocate_block(std::accumulate(sizes.begin(), sizes.end(), std::size_t{0}));
  std::vector<std::shared_ptr<char>> parts;
  parts.reserve(sizes.size());
  for (char* start = block.get(); const std::size_t size : sizes) {
    parts.push_back(size == 0 ? nullptr : std::shared_ptr<char>(block, start));
    start += size;
  }
  return parts;
}

}  // namespace files

std::size_t parse_memory(std::string_view text) {
  const std::string lower = files::lower_ascii(trim(text));
  const std::size_t unit_at = lower.find_first_of("kmgt");
  if (unit_at != std::string::npos) {
    const auto amount = parse_number(trim(std::string_view(lower).substr(0, unit_at)));
    const std::string rest = lower.substr(unit_at + 1);
    const auto power = static_cast<int>(std::string_view("kmgt").find(lower[unit_at]) + 1);
    const double bytes = std::ldexp(amount.value_or(0), 10 * power);
    if ((rest.empty() || rest == "b" || rest == "ib") && bytes >= 1 && bytes < 1e18) {
      return static_cast<std::size_t>(bytes);
    }
  }
  throw InputError(fmt::format(
      "{} is not an amount of memory. Give a number and a unit, such as --memory 500M or 2G.",
      quote(text)));
}

}  // namespace oddsmith
