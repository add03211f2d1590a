#include "arrays.hpp"

#include <algorithm>
#include <array>

#include "oddsmith/error.hpp"

namespace oddsmith::python {
namespace {

Features features_of(nb::handle x) {
  if (nb::isinstance<SparseRows>(x)) return nb::cast<const SparseRows&>(x).view();
  return matrix_of(nb::cast<Array>(x, false));
}

nb::tuple fit_to(nb::handle x, const Flat<std::int32_t>& classes, const Flat<double>& weights,
                 bool intercept, bool firth) {
  const Features features = features_of(x);
  const Classifier fitted = [&] {
    const Unlocked unlocked;
    return fit_classifier(features, {classes.data(), classes.size()},
                          {intercept, firth, {weights.data(), weights.size()}});
  }();
  nb::list aliased;
  for (const std::size_t feature : fitted.aliased) aliased.append(feature);
  return nb::make_tuple(array_of(fitted.coefficients.values()),
                        array_of(fitted.covariance.values()), aliased, fitted.separated,
                        fitted.log_likelihood);
}

void respond_into(const nb::ndarray<const double, nb::ndim<2>, nb::c_contig>& coefficients,
                  nb::handle x, Response response, const nb::ndarray<double, nb::c_contig>& out) {
  Matrix b(coefficients.shape(0), coefficients.shape(1));
  std::copy_n(coefficients.data(), coefficients.size(), b.values().begin());
  const Features features = features_of(x);
  const Unlocked unlocked;
  respond(b, features, response, {out.data(), out.size()});
}

}  // namespace

Values view_of(const Array& array) {
  const std::array<std::pair<nb::dlpack::dtype, Storage>, 8> known{
      {{nb::dtype<double>(), Storage::float64},
       {nb::dtype<float>(), Storage::float32},
       {nb::dtype<std::int64_t>(), Storage::int64},
       {nb::dtype<std::int32_t>(), Storage::int32},
       {nb::dtype<std::int16_t>(), Storage::int16},
       {nb::dtype<std::int8_t>(), Storage::int8},
       {nb::dtype<std::uint8_t>(), Storage::uint8},
       {nb::dtype<bool>(), Storage::uint8}}};
  for (const auto& [dtype, storage] : known) {
    if (dtype != array.dtype()) continue;
    // The stride along an axis of one element is arbitrary.
    return {array.data(), storage,
            array.shape(0) > 1 ? static_cast<std::size_t>(array.stride(0)) : 1};
  }
  throw nb::type_error("This array cannot be read in place.");
}

DenseMatrix matrix_of(const Array& array) {
  return {array.shape(0), array.shape(1), view_of(array),
          static_cast<std::size_t>(array.stride(1))};
}

nb::object array_of(std::span<const double> values) {
  return nb::ndarray<nb::numpy, double, nb::ndim<1>>(const_cast<double*>(values.data()),
                                                     {values.size()})
      .cast(nb::rv_policy::copy);
}

SparseRows::SparseRows(Flat<std::int64_t> starts, Flat<std::int32_t> indices, Flat<double> values,
                       std::size_t columns)
    : starts_(std::move(starts)),
      indices_(std::move(indices)),
      values_(std::move(values)),
      columns_(columns) {
  const std::span bounds(starts_.data(), starts_.size());
  if (bounds.empty() || bounds.front() < 0 || !std::ranges::is_sorted(bounds) ||
      std::cmp_greater(bounds.back(), std::min(indices_.size(), values_.size()))) {
    throw InputError("The sparse matrix is damaged: its rows lie outside its entries.");
  }
}

void bind_arrays(nb::module_& module) {
  using nb::arg;
  nb::class_<SparseRows>(module, "SparseRows")
      .def(nb::init<Flat<std::int64_t>, Flat<std::int32_t>, Flat<double>, std::size_t>());
  nb::enum_<Response>(module, "Response")
      .value("probability", Response::probability)
      .value("log_probability", Response::log_probability)
      .value("logit", Response::logit);
  module.attr("separation_ridge") = separation_ridge;
  module.def("fit_classifier", fit_to);
  module.def("respond", respond_into, arg(), arg(), arg(), arg().noconvert());
}

}  // namespace oddsmith::python
