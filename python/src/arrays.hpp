#pragma once

#include <nanobind/ndarray.h>

#include <span>

#include "binding.hpp"
#include "oddsmith/classifier.hpp"

namespace oddsmith::python {

using Array = nb::ndarray<nb::ro, nb::device::cpu>;
template <class T>
using Flat = nb::ndarray<const T, nb::ndim<1>, nb::c_contig, nb::device::cpu>;

/// The first column of an array whose type and layout the package has checked.
Values view_of(const Array& array);
DenseMatrix matrix_of(const Array& array);

/// A new NumPy array.
nb::object array_of(std::span<const double> values);

/// Holds the arrays of a SciPy matrix in compressed sparse rows.
class SparseRows {
 public:
  SparseRows(Flat<std::int64_t> starts, Flat<std::int32_t> indices, Flat<double> values,
             std::size_t columns);

  SparseMatrix view() const {
    return {starts_.size() - 1, columns_, starts_.data(), indices_.data(), values_.data()};
  }

 private:
  Flat<std::int64_t> starts_;
  Flat<std::int32_t> indices_;
  Flat<double> values_;
  std::size_t columns_;
};

}  // namespace oddsmith::python
