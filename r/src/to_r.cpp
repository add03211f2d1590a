#include "to_r.hpp"

#include <algorithm>
#include <cmath>
#include <cpp11/protect.hpp>
#include <variant>

namespace oddsmith::r {
namespace {

using r::to_r;

cpp11::sexp to_r(std::monostate /*none*/) { return R_NilValue; }

cpp11::sexp to_r(const std::vector<std::int64_t>& values) {
  return to_r(std::vector<double>(values.begin(), values.end()));
}

cpp11::sexp to_r(const Labels& column) {
  const cpp11::sexp labels = to_r(column.labels);
  cpp11::sexp result = allocate(STRSXP, column.codes.size());
  for (std::size_t i = 0; i < column.codes.size(); ++i) {
    const std::int32_t code = column.codes[i];
    SET_STRING_ELT(result, i, code < 0 ? NA_STRING : STRING_ELT(labels, code));
  }
  return result;
}

cpp11::sexp from_variant(const auto& variant) {
  return std::visit([](const auto& value) { return to_r(value); }, variant);
}

cpp11::sexp to_r(const DataTable& table) {
  Elements columns;
  if (table.has_parent) {
    std::vector<double> parents(table.parent_rows.begin(), table.parent_rows.end());
    for (double& row : parents) ++row;
    columns.emplace_back("parent", to_r(parents));
  }
  for (const DataColumn& column : table.columns) {
    columns.emplace_back(column.flat_name(), from_variant(column.values));
  }
  return named_list(columns);
}

}  // namespace

cpp11::sexp allocate(SEXPTYPE type, std::size_t size) {
  return cpp11::safe[Rf_allocVector](type, size);
}

cpp11::sexp named_list(const Elements& elements) {
  cpp11::sexp list = allocate(VECSXP, elements.size());
  std::vector<std::string> names;
  for (const auto& [name, value] : elements) {
    SET_VECTOR_ELT(list, names.size(), value);
    names.push_back(name);
  }
  cpp11::safe[Rf_setAttrib](list, R_NamesSymbol, to_r(names));
  return list;
}

cpp11::sexp to_r(bool value) { return Rf_ScalarLogical(value ? TRUE : FALSE); }

cpp11::sexp to_r(double value) { return to_r(std::span(&value, 1)); }

cpp11::sexp to_r(const std::string& value) { return to_r(std::vector{value}); }

cpp11::sexp to_r(std::span<const double> values) {
  cpp11::sexp result = allocate(REALSXP, values.size());
  std::ranges::transform(values, REAL(result),
                         [](double x) { return std::isnan(x) ? NA_REAL : x; });
  return result;
}

cpp11::sexp to_r(const std::vector<std::string>& values) {
  cpp11::sexp result = allocate(STRSXP, values.size());
  cpp11::unwind_protect([&] {
    for (std::size_t i = 0; i < values.size(); ++i) {
      SET_STRING_ELT(result, i, Rf_mkCharLenCE(values[i].data(), values[i].size(), CE_UTF8));
    }
  });
  return result;
}

cpp11::sexp to_r(const Document& document) {
  Elements entries;
  for (const Entry& entry : document.entries) {
    entries.emplace_back(entry.group.empty() ? entry.name : entry.group + "_" + entry.name,
                         from_variant(entry.value));
  }
  Elements tables;
  for (const auto& table : document.tables) tables.emplace_back(table->name, to_r(*table));
  return named_list({{"entries", named_list(entries)},
                     {"tables", named_list(tables)},
                     {"notes", to_r(document.notes)}});
}

}  // namespace oddsmith::r
