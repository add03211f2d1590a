#pragma once

#include <cstddef>
#include <memory>

#include "files/input.hpp"
#include "files/parquet_file.hpp"

namespace oddsmith::files {

/// An open column holds a dictionary, a packed page and an unpacked one, each up to about a
/// megabyte as most programs write them.
inline constexpr std::size_t open_column_bytes = std::size_t{3} * 1024 * 1024;

/// Runs a cursor of `rows` numbers to its end, in steps of `step`, and puts them in the file from
/// `start`, where there must be room for as many doubles. Returns a cursor that gives the same
/// steps from there, and holds no pages.
ParquetCursor parked(const ParquetCursor& cursor, std::size_t rows, std::size_t step,
                     std::shared_ptr<const TemporaryFile> file, std::size_t start);

}  // namespace oddsmith::files
