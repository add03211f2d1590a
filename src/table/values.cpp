#include "table/values.hpp"

#include <algorithm>
#include <limits>

#include "base/fill.hpp"
#include "oddsmith/sparse.hpp"

namespace oddsmith {
namespace {

template <class From, class To>
void convert(const Values& values, std::size_t first, std::size_t count, To* out) {
  const From* source = static_cast<const From*>(values.data) + first * values.stride;
  const std::size_t stride = values.stride;
  if (stride == 1) {
    fill_rows(out, count, [source](std::size_t i) { return source[i]; });
    // The next rows are asked for soon, and the processor cannot follow dozens of columns itself.
    const auto next = reinterpret_cast<std::uintptr_t>(source + count);
    for (std::size_t byte = 0; byte < count * sizeof(From); byte += 64) {
      // NOLINTNEXTLINE(performance-no-int-to-ptr): it may lie past the column, which is harmless.
      __builtin_prefetch(reinterpret_cast<const void*>(next + byte), 0, 2);
    }
  } else {
    // NOLINTNEXTLINE(bugprone-signed-char-misuse): int8 holds numbers here, not characters.
    for (std::size_t i = 0; i < count; ++i) out[i] = static_cast<To>(source[i * stride]);
  }
}

template <class T>
const T* read(const Values& values, Storage native, T missing, std::size_t first, std::size_t count,
              T* scratch) {
  if (values.storage == native && values.stride == 1 && !values.validity) {
    return static_cast<const T*>(values.data) + first;
  }
  switch (values.storage) {
    case Storage::float64:
      convert<double>(values, first, count, scratch);
      break;
    case Storage::float32:
      convert<float>(values, first, count, scratch);
      break;
    case Storage::int64:
      convert<std::int64_t>(values, first, count, scratch);
      break;
    case Storage::int32:
      convert<std::int32_t>(values, first, count, scratch);
      break;
    case Storage::int16:
      convert<std::int16_t>(values, first, count, scratch);
      break;
    case Storage::int8:
      convert<std::int8_t>(values, first, count, scratch);
      break;
    case Storage::uint8:
      convert<std::uint8_t>(values, first, count, scratch);
      break;
  }
  if (values.validity) {
    for (std::size_t i = 0; i < count; ++i) {
      const std::size_t bit = values.validity_offset + first + i;
      if ((values.validity[bit / 8] & (1U << (bit % 8))) == 0) scratch[i] = missing;
    }
  }
  return scratch;
}

/// A search in each row. Fits avoid it for plain terms, through `SparseTiler`.
const double* read_sparse(const SparseColumn& column, std::size_t first, std::size_t count,
                          double* out) {
  const SparseMatrix& matrix = column.matrix;
  for (std::size_t i = 0; i < count; ++i) {
    const std::int32_t* end = matrix.indices + matrix.starts[first + i + 1];
    const auto* found =
        std::lower_bound(matrix.indices + matrix.starts[first + i], end, column.index);
    out[i] = found != end && *found == column.index ? matrix.values[found - matrix.indices] : 0;
  }
  return out;
}

}  // namespace

std::size_t storage_size(Storage storage) {
  if (storage == Storage::float64 || storage == Storage::int64) return 8;
  if (storage == Storage::float32 || storage == Storage::int32) return 4;
  return storage == Storage::int16 ? 2 : 1;
}

const double* read_numbers(const Values& values, std::size_t first, std::size_t count,
                           double* scratch) {
  if (values.sparse)
    return read_sparse(*values.sparse, values.validity_offset + first, count, scratch);
  return read(values, Storage::float64, std::numeric_limits<double>::quiet_NaN(), first, count,
              scratch);
}

const std::int32_t* read_codes(const Values& values, std::size_t first, std::size_t count,
                               std::int32_t* scratch) {
  return read(values, Storage::int32, -1, first, count, scratch);
}

}  // namespace oddsmith
