#pragma once

#include <cpp11/sexp.hpp>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "oddsmith/document.hpp"
#include "oddsmith/matrix.hpp"

// The core's values as R's.
namespace oddsmith::r {

using Elements = std::vector<std::pair<std::string, cpp11::sexp>>;

cpp11::sexp allocate(SEXPTYPE type, std::size_t size);
cpp11::sexp named_list(const Elements& elements);

cpp11::sexp to_r(bool value);
cpp11::sexp to_r(double value);
cpp11::sexp to_r(const std::string& value);
/// NaN becomes NA.
cpp11::sexp to_r(std::span<const double> values);
cpp11::sexp to_r(const std::vector<std::string>& values);
/// Its `entries` by name, its `tables` as lists of columns, and its `notes`.
cpp11::sexp to_r(const Document& document);

}  // namespace oddsmith::r
