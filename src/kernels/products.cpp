#include "kernels/products.hpp"

#include <hwy/aligned_allocator.h>

#include <algorithm>
#include <cmath>
#include <span>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/products.cpp"
#include <hwy/foreach_target.h>  // IWYU pragma: keep
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace oddsmith::kernels::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Tag = hn::CappedTag<double, 8>;
using Vec = hn::Vec<Tag>;
constexpr Tag d;
constexpr std::size_t lanes = hn::MaxLanes(Tag());

// NOLINTBEGIN(modernize-avoid-c-arrays): std::array drops a vector type's target attributes.

double* scratch(std::size_t size) {
  thread_local hwy::AlignedFreeUniquePtr<double[]> memory;
  thread_local std::size_t capacity = 0;
  if (capacity < size) {
    memory = hwy::AllocateAligned<double>(size);
    if (!memory) throw std::bad_alloc();
    capacity = size;
  }
  return memory.get();
}

HWY_INLINE double total(Vec v) { return hn::GetLane(hn::SumOfLanes(d, v)); }

HWY_INLINE double value_at(const CodedColumns& group, std::size_t row) {
  return group.values ? group.values[row] : 1.0;
}

// Four columns at a time keep as many memory streams busy as the hardware prefetches well.
constexpr std::size_t streams = 4;

template <std::size_t Count, bool Magnitudes>
HWY_INLINE void add_columns(const DenseColumn* const* columns, const double* b, std::size_t rows,
                            double* out) {
  const double* values[Count];
  Vec centres[Count];
  Vec factors[Count];
  for (std::size_t k = 0; k < Count; ++k) {
    values[k] = columns[k]->values;
    centres[k] = hn::Set(d, columns[k]->centre);
    factors[k] = hn::Set(d, b[k]);
  }
  for (std::size_t i = 0; i < rows; i += lanes) {
    Vec sum = hn::LoadU(d, out + i);
#pragma GCC unroll 4
    for (std::size_t k = 0; k < Count; ++k) {
      const Vec x = hn::Sub(hn::LoadU(d, values[k] + i), centres[k]);
      sum = hn::MulAdd(Magnitudes ? hn::Abs(x) : x, factors[k], sum);
    }
    hn::StoreU(sum, d, out + i);
  }
}

template <bool Magnitudes>
void add_product(const TileMatrix& x, const double* b, double* HWY_RESTRICT out) {
  const DenseColumn* waiting[streams];
  double factors[streams];
  std::size_t count = 0;
  for (std::size_t j = 0; j < x.dense.size(); ++j) {
    if (b[j] == 0) continue;
    waiting[count] = &x.dense[j];
    factors[count++] = b[j];
    if (count < streams) continue;
    add_columns<streams, Magnitudes>(waiting, factors, x.rows, out);
    count = 0;
  }
  if (count == 3) add_columns<3, Magnitudes>(waiting, factors, x.rows, out);
  if (count == 2) add_columns<2, Magnitudes>(waiting, factors, x.rows, out);
  if (count == 1) add_columns<1, Magnitudes>(waiting, factors, x.rows, out);

  const std::size_t rows = x.rows;
  for (const auto& [codes, values, first_slot] : x.coded) {
    const double* levels = b + first_slot;
    if (values) {
      for (std::size_t i = 0; i < rows; ++i) {
        out[i] += levels[codes[i]] * (Magnitudes ? std::abs(values[i]) : values[i]);
      }
    } else {
#pragma GCC unroll 4
      for (std::size_t i = 0; i < rows; ++i) out[i] += levels[codes[i]];
    }
  }
}

template <std::size_t Count>
HWY_INLINE void add_dots(const DenseColumn* columns, const double* r, std::size_t rows,
                         double* sums) {
  const double* values[Count];
  Vec centres[Count];
  Vec even[Count];
  Vec odd[Count];
#pragma GCC unroll 4
  for (std::size_t k = 0; k < Count; ++k) {
    values[k] = columns[k].values;
    centres[k] = hn::Set(d, columns[k].centre);
    even[k] = odd[k] = hn::Zero(d);
  }
  for (std::size_t i = 0; i < rows; i += 2 * lanes) {
    const Vec first = hn::LoadU(d, r + i);
    const Vec second = hn::LoadU(d, r + i + lanes);
#pragma GCC unroll 4
    for (std::size_t k = 0; k < Count; ++k) {
      even[k] = hn::MulAdd(hn::Sub(hn::LoadU(d, values[k] + i), centres[k]), first, even[k]);
      odd[k] = hn::MulAdd(hn::Sub(hn::LoadU(d, values[k] + i + lanes), centres[k]), second, odd[k]);
    }
  }
#pragma GCC unroll 4
  for (std::size_t k = 0; k < Count; ++k) sums[k] += total(hn::Add(even[k], odd[k]));
}

/// out = (column - centre) * w, where a null `w` is all ones.
HWY_INLINE void pack(const DenseColumn& column, const double* w, std::size_t rows, double* out) {
  const Vec centre = hn::Set(d, column.centre);
  const double* values = column.values;
#pragma GCC unroll 2
  for (std::size_t i = 0; i < rows; i += lanes) {
    const Vec x = hn::Sub(hn::LoadU(d, values + i), centre);
    hn::Store(w ? hn::Mul(x, hn::LoadU(d, w + i)) : x, d, out + i);
  }
}

// Twelve sums and four operands fill the sixteen registers of AVX2.
constexpr std::size_t panel_height = 4;
constexpr std::size_t panel_width = 3;
// Packed columns are a little more than a power of two apart, or they would share cache sets.
constexpr std::size_t packed_stride = max_rows + 8;
// This many packed columns stay in the second-level cache while the panels pass over them.
constexpr std::size_t group_width = 54;

/// Hands out the places where the columns go on after this tile, which is where the next tile most
/// likely lies. Fetching them during the arithmetic hides most of the wait for memory.
class Upcoming {
 public:
  Upcoming(const TileMatrix& x, const double* idle) : x_(x), idle_(idle) {}

  const double* next() {
    return column_ < x_.dense.size() ? x_.dense[column_++].values + x_.rows : idle_;
  }

 private:
  const TileMatrix& x_;
  const double* idle_;
  std::size_t column_ = 0;
};

/// The dot products of the first `height` of four weighted columns with three plain ones.
HWY_INLINE void add_panel(const double* weighted, const double* plain, std::size_t rows,
                          std::size_t height, double* sums, std::size_t sums_stride,
                          Upcoming& upcoming) {
  const double* first_upcoming = upcoming.next();
  const double* second_upcoming = upcoming.next();
  Vec acc[panel_height][panel_width];
#pragma GCC unroll 4
  for (auto& row : acc) row[0] = row[1] = row[2] = hn::Zero(d);
  for (std::size_t i = 0; i < rows; i += lanes) {
    __builtin_prefetch(first_upcoming + i, 0, 2);
    __builtin_prefetch(second_upcoming + i, 0, 2);
    const Vec x0 = hn::Load(d, plain + i);
    const Vec x1 = hn::Load(d, plain + packed_stride + i);
    const Vec x2 = hn::Load(d, plain + 2 * packed_stride + i);
#pragma GCC unroll 4
    for (std::size_t a = 0; a < panel_height; ++a) {
      const Vec wx = hn::Load(d, weighted + a * packed_stride + i);
      acc[a][0] = hn::MulAdd(wx, x0, acc[a][0]);
      acc[a][1] = hn::MulAdd(wx, x1, acc[a][1]);
      acc[a][2] = hn::MulAdd(wx, x2, acc[a][2]);
    }
  }
#pragma GCC unroll 4
  for (std::size_t a = 0; a < panel_height; ++a) {
    if (a >= height) break;
#pragma GCC unroll 3
    for (std::size_t b = 0; b < panel_width; ++b) sums[a * sums_stride + b] += total(acc[a][b]);
  }
}

void add_dense_crossproduct(const TileMatrix& x, const double* w, double* sums) {
  const std::size_t count = x.dense.size();
  double* weighted = scratch((panel_height + group_width) * packed_stride);
  double* plain = weighted + panel_height * packed_stride;
  Upcoming upcoming(x, weighted);
  for (std::size_t group = 0; group < count; group += group_width) {
    const std::size_t width = std::min(group_width, count - group);
    for (std::size_t j = 0; j < width; ++j) {
      pack(x.dense[group + j], nullptr, x.rows, plain + j * packed_stride);
    }
    for (std::size_t j = width; j % panel_width != 0; ++j) {
      std::fill_n(plain + j * packed_stride, x.rows, 0.0);
    }
    // The short panel comes first, where the triangle is narrow.
    std::size_t height = (count - group - 1) % panel_height + 1;
    std::fill_n(weighted + height * packed_stride, (panel_height - height) * packed_stride, 0.0);
    for (std::size_t top = group; top < count; top += height, height = panel_height) {
      for (std::size_t a = 0; a < height; ++a) {
        pack(x.dense[top + a], w, x.rows, weighted + a * packed_stride);
      }
      for (std::size_t j = 0; j < std::min(width, top + height - group); j += panel_width) {
        add_panel(weighted, plain + j * packed_stride, x.rows, height,
                  sums + top * x.slots + group + j, x.slots, upcoming);
      }
    }
  }
}

/// Copies `row_multiple` rows of the dense columns so that each row is contiguous and `width` long.
HWY_INLINE void transpose_dense(const TileMatrix& x, std::size_t first, std::size_t width,
                                double* HWY_RESTRICT out) {
  for (std::size_t j = 0; j < x.dense.size(); ++j) {
    const auto [values, centre] = x.dense[j];
#pragma GCC unroll 8
    for (std::size_t i = 0; i < row_multiple; ++i) out[i * width + j] = values[first + i] - centre;
  }
}

/// Calls `visit(first row, dense entries by row, width)` for each run of `row_multiple` rows.
template <class Visit>
HWY_INLINE void for_each_run(const TileMatrix& x, const Visit& visit) {
  const std::size_t width = hwy::RoundUpTo(x.dense.size(), lanes);
  double* dense = scratch(row_multiple * width + 1);
  std::fill_n(dense, row_multiple * width, 0.0);
  for (std::size_t first = 0; first < x.rows; first += row_multiple) {
    transpose_dense(x, first, width, dense);
    visit(first, dense, width);
  }
}

/// Adds `Vectors` vectors of each of a run's dense rows, weighted, to the row of sums that it
/// names.
template <std::size_t Vectors>
HWY_INLINE void scatter_rows(const double* dense, std::size_t width, const double* weights,
                             double* const* targets, std::size_t offset) {
  for (std::size_t i = 0; i < row_multiple; ++i) {
    const Vec weight = hn::Set(d, weights[i]);
    const double* from = dense + i * width + offset;
    double* to = targets[i] + offset;
#pragma GCC unroll 4
    for (std::size_t j = 0; j < Vectors * lanes; j += lanes) {
      hn::StoreU(hn::MulAdd(weight, hn::Load(d, from + j), hn::LoadU(d, to + j)), d, to + j);
    }
  }
}

HWY_INLINE void scatter_pairs(const CodedColumns& group, std::size_t first, const double* weights,
                              double* const* targets) {
  const auto [all_codes, values, slot] = group;
  const std::int32_t* codes = all_codes + first;
  if (values) {
    for (std::size_t i = 0; i < row_multiple; ++i) {
      targets[i][slot + codes[i]] += weights[i] * values[first + i];
    }
  } else {
#pragma GCC unroll 8
    for (std::size_t i = 0; i < row_multiple; ++i) targets[i][slot + codes[i]] += weights[i];
  }
}

void add_coded_crossproduct(const TileMatrix& x, const double* w, double* sums) {
  for_each_run(x, [&](std::size_t first, const double* dense, std::size_t width) HWY_ATTR {
    for (std::size_t g = 0; g < x.coded.size(); ++g) {
      const CodedColumns& group = x.coded[g];
      // Sparse rows are padded with zeros to the length of the tile's longest.
      const auto is_zero = [](double value) { return value == 0; };
      if (group.values &&
          std::ranges::all_of(std::span(group.values + first, row_multiple), is_zero))
        continue;
      double* targets[row_multiple];
      double weights[row_multiple];
      for (std::size_t i = 0; i < row_multiple; ++i) {
        targets[i] = sums + (group.first_slot + group.codes[first + i]) * x.slots;
        weights[i] = w[first + i] * value_at(group, first + i);
      }
      std::size_t j = 0;
      for (; j + 4 * lanes <= width; j += 4 * lanes)
        scatter_rows<4>(dense, width, weights, targets, j);
      if (width - j == 3 * lanes) scatter_rows<3>(dense, width, weights, targets, j);
      if (width - j == 2 * lanes) scatter_rows<2>(dense, width, weights, targets, j);
      if (width - j == lanes) scatter_rows<1>(dense, width, weights, targets, j);
      for (std::size_t h = 0; h <= g; ++h) scatter_pairs(x.coded[h], first, weights, targets);
    }
  });
}

double largest_magnitude(const DenseColumn& column, std::size_t rows) {
  const Vec centre = hn::Set(d, column.centre);
  Vec even = hn::Zero(d);
  Vec odd = hn::Zero(d);
  for (std::size_t i = 0; i < rows; i += 2 * lanes) {
    even = hn::Max(even, hn::Abs(hn::Sub(hn::LoadU(d, column.values + i), centre)));
    odd = hn::Max(odd, hn::Abs(hn::Sub(hn::LoadU(d, column.values + i + lanes), centre)));
  }
  return hn::GetLane(hn::MaxOfLanes(d, hn::Max(even, odd)));
}

/// The dense slots' part of the quadratic forms of as many rows as fill `vectors` vectors.
template <std::size_t Vectors>
HWY_INLINE void dense_forms(const double* packed, std::size_t count, const double* a,
                            std::size_t stride, double* out) {
  std::fill_n(out, Vectors * lanes, 0.0);
  for (std::size_t j = 0; j < count; ++j) {
    Vec inner[Vectors];
#pragma GCC unroll 8
    for (Vec& sum : inner) sum = hn::Zero(d);
    for (std::size_t k = 0; k <= j; ++k) {
      const Vec entry = hn::Set(d, a[j * stride + k]);
#pragma GCC unroll 8
      for (std::size_t v = 0; v < Vectors; ++v) {
        inner[v] = hn::MulAdd(entry, hn::Load(d, packed + (k * Vectors + v) * lanes), inner[v]);
      }
    }
#pragma GCC unroll 8
    for (std::size_t v = 0; v < Vectors; ++v) {
      const Vec column = hn::Load(d, packed + (j * Vectors + v) * lanes);
      hn::StoreU(hn::MulAdd(inner[v], column, hn::LoadU(d, out + v * lanes)), d, out + v * lanes);
    }
  }
}

}  // namespace

// NOLINTBEGIN(misc-use-internal-linkage): Highway finds these in each target's namespace.

void multiply(const TileMatrix& x, const double* b, const double* start, double* out) {
  if (start) {
    std::copy_n(start, x.rows, out);
  } else {
    std::fill_n(out, x.rows, 0.0);
  }
  add_product<false>(x, b, out);
}

void multiply_magnitudes(const TileMatrix& x, const double* b, double* out) {
  std::fill_n(out, x.rows, 0.0);
  add_product<true>(x, b, out);
}

void add_transposed_product(const TileMatrix& x, const double* r, double* HWY_RESTRICT sums) {
  const std::size_t rows = x.rows;
  std::size_t j = 0;
  for (; j + streams <= x.dense.size(); j += streams) {
    add_dots<streams>(&x.dense[j], r, rows, sums + j);
  }
  for (; j < x.dense.size(); ++j) add_dots<1>(&x.dense[j], r, rows, sums + j);
  // Taking the groups in turn spaces out the additions to any one level, which wait on each other.
  constexpr std::size_t run = 8;
  for (std::size_t first = 0; first < rows && !x.coded.empty(); first += run) {
    for (const auto& [codes, values, first_slot] : x.coded) {
      double* levels = sums + first_slot;
      if (values) {
        for (std::size_t i = first; i < first + run; ++i) levels[codes[i]] += r[i] * values[i];
      } else {
#pragma GCC unroll 8
        for (std::size_t i = 0; i < run; ++i) levels[codes[first + i]] += r[first + i];
      }
    }
  }
}

void add_crossproduct(const TileMatrix& x, const double* w, double* sums) {
  add_dense_crossproduct(x, w, sums);
  if (!x.coded.empty()) add_coded_crossproduct(x, w, sums);
}

void raise_to_largest(const TileMatrix& x, double* largest) {
  for (std::size_t j = 0; j < x.dense.size(); ++j) {
    largest[j] = std::max(largest[j], largest_magnitude(x.dense[j], x.rows));
  }
  for (const CodedColumns& group : x.coded) {
    const double found = group.values ? largest_magnitude({group.values}, x.rows) : 1.0;
    largest[group.first_slot] = std::max(largest[group.first_slot], found);
  }
}

double dot(const double* a, const double* b, std::size_t count) {
  Vec even = hn::Zero(d);
  Vec odd = hn::Zero(d);
  std::size_t i = 0;
  for (; i + 2 * lanes <= count; i += 2 * lanes) {
    even = hn::MulAdd(hn::LoadU(d, a + i), hn::LoadU(d, b + i), even);
    odd = hn::MulAdd(hn::LoadU(d, a + i + lanes), hn::LoadU(d, b + i + lanes), odd);
  }
  double sum = total(hn::Add(even, odd));
  for (; i < count; ++i) sum += a[i] * b[i];
  return sum;
}

void quadratic_forms(const TileMatrix& x, const double* a, double* out) {
  constexpr std::size_t vectors = std::min<std::size_t>(8, row_multiple / lanes);
  constexpr std::size_t run = vectors * lanes;
  const std::size_t count = x.dense.size();
  double* packed = scratch(std::max<std::size_t>(count, 1) * run);
  for (std::size_t first = 0; first < x.rows; first += run) {
    for (std::size_t j = 0; j < count; ++j) {
      pack({x.dense[j].values + first, x.dense[j].centre}, nullptr, run, packed + j * run);
    }
    dense_forms<vectors>(packed, count, a, x.slots, out + first);
  }
  if (x.coded.empty()) return;
  for_each_run(x, [&](std::size_t first, const double* dense, std::size_t width) HWY_ATTR {
    for (std::size_t g = 0; g < x.coded.size(); ++g) {
      for (std::size_t i = first; i < first + row_multiple; ++i) {
        if (value_at(x.coded[g], i) == 0) continue;
        const double* row = a + (x.coded[g].first_slot + x.coded[g].codes[i]) * x.slots;
        double inner = dot(row, dense + (i - first) * width, count);
        for (std::size_t h = 0; h <= g; ++h) {
          inner += row[x.coded[h].first_slot + x.coded[h].codes[i]] * value_at(x.coded[h], i);
        }
        out[i] += inner * value_at(x.coded[g], i);
      }
    }
  });
}

// NOLINTEND(misc-use-internal-linkage)
// NOLINTEND(modernize-avoid-c-arrays)

}  // namespace oddsmith::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace oddsmith::kernels {

HWY_EXPORT(multiply);
void multiply(const TileMatrix& x, const double* b, const double* start, double* out) {
  HWY_DYNAMIC_DISPATCH(multiply)(x, b, start, out);
}

HWY_EXPORT(multiply_magnitudes);
void multiply_magnitudes(const TileMatrix& x, const double* b, double* out) {
  HWY_DYNAMIC_DISPATCH(multiply_magnitudes)(x, b, out);
}

HWY_EXPORT(add_transposed_product);
void add_transposed_product(const TileMatrix& x, const double* r, double* sums) {
  HWY_DYNAMIC_DISPATCH(add_transposed_product)(x, r, sums);
}

HWY_EXPORT(add_crossproduct);
void add_crossproduct(const TileMatrix& x, const double* w, double* sums) {
  HWY_DYNAMIC_DISPATCH(add_crossproduct)(x, w, sums);
}

HWY_EXPORT(raise_to_largest);
void raise_to_largest(const TileMatrix& x, double* largest) {
  HWY_DYNAMIC_DISPATCH(raise_to_largest)(x, largest);
}

HWY_EXPORT(quadratic_forms);
void quadratic_forms(const TileMatrix& x, const double* a, double* out) {
  HWY_DYNAMIC_DISPATCH(quadratic_forms)(x, a, out);
}

HWY_EXPORT(dot);
double dot(const double* a, const double* b, std::size_t count) {
  return HWY_DYNAMIC_DISPATCH(dot)(a, b, count);
}

}  // namespace oddsmith::kernels
#endif
