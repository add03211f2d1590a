#include <fmt/core.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <set>

#include "arrays.hpp"
#include "base/text.hpp"
#include "oddsmith/error.hpp"
#include "oddsmith/table.hpp"
#include "table/dates.hpp"
#include "table/label_index.hpp"
#include "table/values.hpp"

namespace oddsmith::python {
namespace {

/// A table this small is copied, which costs nothing and lets its owner go on changing it.
constexpr std::size_t most_copied_cells = 100'000;

/// Gathers columns from any source, each in pieces of its own, into one table.
class TableBuilder {
 public:
  void numbers(const std::string& name, const Array& array,
               const std::optional<Flat<std::uint8_t>>& present) {
    Values values = view_of(array);
    if (present) values.validity = keep(*present).data();
    add({.name = name, .type = type_of(keep(array))}, array.shape(0), values);
  }

  void matrix(const std::vector<std::string>& names, const Array& array) {
    const DenseMatrix view = matrix_of(keep(array));
    for (std::size_t j = 0; j < view.columns; ++j) {
      add({.name = names.at(j), .type = type_of(array)}, view.rows, view.column(j));
    }
  }

  void sparse(const std::vector<std::string>& names, const SparseRows& rows) {
    for (const SparseColumn& column : keep(columns_of(keep(rows).view()))) {
      add({.name = names.at(column.index), .sparse = true}, column.matrix.rows, column.values());
    }
  }

  /// The codes must be negative or lie within the labels, which need not be distinct.
  void categories(const std::string& name, const Array& codes, const nb::iterable& labels,
                  bool in_order, bool dates) {
    LabelIndex distinct;
    std::vector<std::int32_t> renumbered;
    bool same = true;
    for (const nb::handle value : labels) {
      const std::string label = label_of(value);
      renumbered.push_back(label.empty() ? -1 : distinct.code(nfc(label)));
      same = same && renumbered.back() + 1 == std::ssize(renumbered);
    }
    Values values = view_of(codes);
    const std::size_t rows = codes.shape(0);
    if (same) {
      keep(codes);
    } else {
      std::vector<std::int32_t> own(rows);
      const std::int32_t* given = read_codes(values, 0, rows, own.data());
      std::transform(given, given + rows, own.begin(),
                     [&](std::int32_t code) { return code < 0 ? -1 : renumbered.at(code); });
      values = {.data = keep(std::move(own)).data(), .storage = Storage::int32};
    }
    add({name, ColumnType::category, std::move(distinct).release(), in_order, dates}, rows, values);
  }

  void unread(const std::string& name) { add({.name = name, .type = ColumnType::unread}); }

  void borrow(const std::string& name, const Table& table, std::size_t index) {
    Field field = table.fields().at(index);
    field.name = name;
    std::vector<Piece> pieces;
    for (std::size_t i = 0; i < table.batches(); ++i) {
      const auto batch = table.batch(i);
      pieces.push_back({table.batch_start(i), batch->columns[index]});
      owners_->push_back(batch);
    }
    add(std::move(field), table.rows(), std::move(pieces));
  }

  /// `rows` counts only if no column is read.
  Table finish(std::size_t rows) {
    std::set<std::size_t> bounds{0, rows_.value_or(rows)};
    for (const auto& pieces : columns_) {
      for (const Piece& piece : pieces) bounds.insert(piece.start);
    }
    const auto read = std::ranges::count_if(columns_, [](const auto& c) { return !c.empty(); });
    const bool small = *bounds.rbegin() * read <= most_copied_cells;
    Table table(std::move(fields_));
    for (auto start = bounds.begin(); std::next(start) != bounds.end(); ++start) {
      Batch batch{.rows = *std::next(start) - *start, .owner = owners_};
      for (const auto& pieces : columns_) {
        const Values values = from_row(pieces, *start);
        batch.columns.push_back(small && values.data ? copy_of(values, batch.rows) : values);
      }
      table.append(std::move(batch));
    }
    return table;
  }

 private:
  struct Piece {
    std::size_t start = 0;
    Values values;
  };

  static ColumnType type_of(const Array& array) {
    return array.dtype() == nb::dtype<bool>() ? ColumnType::boolean : ColumnType::number;
  }

  static Values from_row(const std::vector<Piece>& pieces, std::size_t row) {
    if (pieces.empty()) return {};
    const Piece& piece = *std::prev(std::ranges::upper_bound(pieces, row, {}, &Piece::start));
    Values values = piece.values;
    const std::size_t skipped = row - piece.start;
    values.data = static_cast<const char*>(values.data) +
                  skipped * values.stride * storage_size(values.storage);
    values.validity_offset += skipped;
    return values;
  }

  Values copy_of(Values values, std::size_t rows) {
    const std::size_t size = storage_size(values.storage);
    const auto* from = static_cast<const char*>(values.data);
    std::vector<char> bytes(rows * size);
    const std::size_t run = values.stride == 1 ? bytes.size() : size;
    for (std::size_t at = 0; at < bytes.size(); at += run) {
      std::copy_n(from + at * values.stride, run, &bytes[at]);
    }
    values.data = keep(std::move(bytes)).data();
    values.stride = 1;
    return values;
  }

  template <class T>
  const T& keep(T owner) {
    const auto kept = std::make_shared<const T>(std::move(owner));
    owners_->push_back(kept);
    return *kept;
  }

  void add(Field field, std::size_t rows, const Values& values) {
    add(std::move(field), rows, std::vector<Piece>{{0, values}});
  }

  void add(Field field, std::size_t rows, std::vector<Piece> pieces) {
    if (rows_ && rows != *rows_) {
      throw InputError(fmt::format("Column {} has {}, but the others have {}.", quote(field.name),
                                   counted(rows, "row"), count_text(*rows_)));
    }
    rows_ = rows;
    add(std::move(field));
    columns_.back() = std::move(pieces);
  }

  void add(Field field) {
    field.name = nfc(field.name);
    if (!names_.insert(field.name).second) {
      throw InputError(fmt::format("Two columns are named {}. Rename one.", quote(field.name)));
    }
    fields_.push_back(std::move(field));
    columns_.emplace_back();
  }

  using Owners = std::vector<std::shared_ptr<const void>>;

  std::vector<Field> fields_;
  std::set<std::string> names_;
  std::vector<std::vector<Piece>> columns_;
  std::optional<std::size_t> rows_;
  std::shared_ptr<Owners> owners_ = std::make_shared<Owners>();
};

Table import_stream(const nb::capsule& capsule) {
  auto* stream = static_cast<ArrowArrayStream*>(capsule.data("arrow_array_stream"));
  const Unlocked unlocked;
  return Table::from_arrow(stream);
}

Table filtered(const Table& table, const std::string& condition, const nb::dict& options) {
  const LabelCase label_case = model_options(options).label_case;
  const Unlocked unlocked;
  return table.where(condition, label_case);
}

/// The places, among `names`, of the columns that are meant.
std::vector<std::size_t> find_columns(const std::vector<std::string>& wanted,
                                      std::vector<std::string> names) {
  for (std::string& name : names) name = nfc(name);
  std::set<std::size_t> places;
  for (const std::string& name : wanted) places.insert(find_name(name, names, "column"));
  return {places.begin(), places.end()};
}

}  // namespace

void bind_tables(nb::module_& module) {
  using nb::arg;
  nb::class_<Table>(module, "Table")
      .def_static("from_arrow", import_stream)
      .def_prop_ro("names", &Table::names)
      .def_prop_ro("rows", &Table::rows)
      .def_ro("notes", &Table::notes)
      .def("where", filtered);
  nb::class_<TableBuilder>(module, "TableBuilder")
      .def(nb::init<>())
      .def("numbers", &TableBuilder::numbers, arg(), arg().noconvert(), arg().none())
      .def("matrix", &TableBuilder::matrix)
      .def("sparse", &TableBuilder::sparse)
      .def("categories", &TableBuilder::categories)
      .def("unread", &TableBuilder::unread)
      .def("borrow", &TableBuilder::borrow)
      .def("finish", &TableBuilder::finish);
  module.attr("most_copied_cells") = most_copied_cells;
  module.def("find_columns", find_columns);
  module.def("date_label", [](std::int64_t ticks, std::int64_t ticks_per_second) {
    return date_label(ticks, ticks_per_second);
  });
}

}  // namespace oddsmith::python
