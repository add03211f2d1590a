#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <string>

#include "base/parallel.hpp"
#include "formula/program.hpp"
#include "table/remote.hpp"

namespace oddsmith {

/// Finite values with positive weights, which can be read any number of times without being held.
struct Sample {
  using Visitor = std::function<void(std::span<const double> values, const double* weights)>;

  std::size_t pieces = 0;
  /// Shows a piece's values, block by block. It is called from several threads at once.
  std::function<void(std::size_t piece, const Visitor& visit)> read;

  /// Where the values come from, if from a table.
  struct Origin {
    Expression expression;
    LabelCase label_case = LabelCase::refuse;
    std::optional<std::size_t> frequencies;  ///< the field of frequency weights
  };
  const Table* table = nullptr;
  Origin origin;

  /// One pass. Each piece calls `add(value, weight)` on a copy of `empty`, and `merge` joins them.
  template <class Sums>
  Sums accumulate(const Sums& empty) const;
};

/// The expression's values in the selected rows where it is not missing. Reading refuses a value
/// that is not finite. The table must outlive the sample.
Sample sample_of(const Table& table, Sample::Origin origin);

template <>
struct Shipping<Sample> {
  static const Table& table_of(const Sample& sample) { return *sample.table; }
  static void write(wire::Writer& writer, const Sample& sample) { writer.write(sample.origin); }
  static Sample read(wire::Reader& reader, const Table& piece) {
    return sample_of(piece, reader.next<Sample::Origin>());
  }
};

template <class Sums>
Sums sum_sample(const Sample& sample, const Sums& empty) {
  if (sample.pieces == 0) return empty;
  const auto part = [&](std::size_t piece) {
    Sums sums = empty;
    sample.read(piece, [&](std::span<const double> values, const double* weights) {
      // The compiler can keep a local's fields in registers.
      Sums local = std::move(sums);
      for (std::size_t i = 0; i < values.size(); ++i) local.add(values[i], weights[i]);
      sums = std::move(local);
    });
    return sums;
  };
  return parallel_reduce(0, sample.pieces, part,
                         [](Sums& left, const Sums& right) { left.merge(right); });
}

template <class Sums>
Sums Sample::accumulate(const Sums& empty) const {
  return table ? over_all_rows<sum_sample<Sums>, &Sums::merge>(*this, empty)
               : sum_sample(*this, empty);
}

/// Whether any column that the program reads is missing in a row of the batch.
bool reads_missing(const Program& program, const Table& table, const Batch& batch, std::size_t row);

/// Throws InputError with the place and the values that the program read there.
[[noreturn]] void refuse_not_finite(const Program& program, const std::string& name,
                                    const Table& table, const Rows& rows, std::size_t start,
                                    std::size_t index);

}  // namespace oddsmith
