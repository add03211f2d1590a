#include "files/parked_cursor.hpp"

#include <algorithm>
#include <vector>

#include "files/batch_store.hpp"
#include "files/memory.hpp"
#include "table/values.hpp"

namespace oddsmith::files {

ParquetCursor parked(const ParquetCursor& cursor, std::size_t rows, std::size_t step,
                     std::shared_ptr<const TemporaryFile> file, std::size_t start) {
  const auto room = allocate_block(step * sizeof(double));
  std::vector<Storage> storages;
  for (std::size_t first = 0; first < rows; first += step) {
    const std::size_t count = std::min(step, rows - first);
    storages.push_back(
        write_values(*file, cursor(count, room).values, count, start + first * sizeof(double)));
  }
  return [file = std::move(file), storages = std::move(storages), start, next = std::size_t{0}](
             std::size_t count, std::shared_ptr<char> memory) mutable {
    const Storage storage = storages[next++];
    const std::size_t bytes = count * storage_size(storage);
    if (!memory) memory = allocate_block(bytes);
    file->read({memory.get(), bytes}, start);
    start += count * sizeof(double);
    return ChunkColumn{.values = {memory.get(), storage}, .owner = memory};
  };
}

}  // namespace oddsmith::files
