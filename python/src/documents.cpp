#include <nanobind/ndarray.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>

#include <array>

#include "base/text.hpp"
#include "binding.hpp"
#include "oddsmith/document.hpp"
#include "oddsmith/output_file.hpp"

namespace oddsmith::python {
namespace {

using SharedTable = std::shared_ptr<const DataTable>;
using Texts = std::vector<std::string>;

template <class T>
nb::object view_of(const std::vector<T>& values, nb::handle owner) {
  return nb::cast(
      nb::ndarray<nb::numpy, const T, nb::ndim<1>>(values.data(), {values.size()}, owner));
}

template <class T>
std::vector<T> copy_of(nb::handle values) {
  const auto array = nb::cast<nb::ndarray<const T, nb::ndim<1>, nb::c_contig>>(values);
  return {array.data(), array.data() + array.size()};
}

// Documents cross into Python as nested tuples, for data frames and for pickles.

nb::object pack(const SharedTable& table, nb::handle owner) {
  if (!table) return nb::none();
  nb::list columns;
  for (const DataColumn& column : table->columns) {
    nb::object labels = nb::none();
    nb::object values;
    if (const auto* text = std::get_if<Labels>(&column.values)) {
      labels = nb::cast(text->labels);
      values = view_of(text->codes, owner);
    } else if (const auto* numbers = std::get_if<std::vector<double>>(&column.values)) {
      values = view_of(*numbers, owner);
    } else {
      values = view_of(std::get<std::vector<std::int64_t>>(column.values), owner);
    }
    columns.append(nb::make_tuple(column.group, column.name, values, labels, column.align_left,
                                  column.flat_name()));
  }
  return nb::make_tuple(table->name, columns, table->parent_rows, table->has_parent);
}

std::string text_of(nb::handle text) { return nb::cast<std::string>(text); }

SharedTable unpack(nb::handle packed) {
  if (packed.is_none()) return nullptr;
  DataTable table{.name = text_of(packed[0]),
                  .parent_rows = nb::cast<std::vector<std::size_t>>(packed[2]),
                  .has_parent = nb::cast<bool>(packed[3])};
  for (const nb::handle part : packed[1]) {
    DataColumn& column =
        table.columns.emplace_back(DataColumn{.group = text_of(part[0]),
                                              .name = text_of(part[1]),
                                              .align_left = nb::cast<bool>(part[4]),
                                              .alias = text_of(part[5])});
    const nb::object values = part[2];
    if (!part[3].is_none()) {
      column.values = Labels{nb::cast<Texts>(part[3]), copy_of<std::int32_t>(values)};
    } else if (text_of(values.attr("dtype").attr("kind")) == "f") {
      column.values = copy_of<double>(values);
    } else {
      column.values = copy_of<std::int64_t>(values);
    }
  }
  return std::make_shared<const DataTable>(std::move(table));
}

nb::list packed_tables(nb::handle self) {
  nb::list tables;
  for (const SharedTable& table : nb::cast<const Document&>(self).tables) {
    tables.append(pack(table, self));
  }
  return tables;
}

nb::list packed_entries(const Document& document) {
  nb::list entries;
  for (const Entry& entry : document.entries) {
    entries.append(nb::make_tuple(entry.group, entry.name, entry.value));
  }
  return entries;
}

nb::tuple state_of(nb::handle self) {
  const auto& document = nb::cast<const Document&>(self);
  const nb::list tables = packed_tables(self);
  nb::list sections;
  for (const Section& section : document.sections) {
    nb::list facts;
    for (const auto& [label, text] : section.facts) facts.append(nb::make_tuple(label, text));
    // A page may show the very table of the data, which is then stored once.
    const bool shared = !document.tables.empty() && section.table == document.tables[0];
    const nb::object table = shared ? nb::object(tables[0]) : pack(section.table, self);
    sections.append(nb::make_tuple(section.title, facts, table, section.remarks));
  }
  return nb::make_tuple(packed_entries(document), tables, document.csv_lists_figures,
                        document.title, sections, document.notes);
}

void restore(Document& place, const nb::tuple& state) {
  Document document{.csv_lists_figures = nb::cast<bool>(state[2]),
                    .title = text_of(state[3]),
                    .notes = nb::cast<Texts>(state[5])};
  for (const nb::handle entry : state[0]) {
    document.entries.push_back(
        {text_of(entry[0]), text_of(entry[1]), nb::cast<decltype(Entry::value)>(entry[2])});
  }
  for (const nb::handle table : state[1]) document.tables.push_back(unpack(table));
  for (const nb::handle part : state[4]) {
    Section& section = document.sections.emplace_back(Section{
        .title = text_of(part[0]), .table = unpack(part[2]), .remarks = nb::cast<Texts>(part[3])});
    for (const nb::handle fact : part[1]) {
      section.facts.push_back({text_of(fact[0]), text_of(fact[1])});
    }
  }
  new (&place) Document(std::move(document));
}

std::string rendered(const Document& document, const std::string& format, std::size_t most_rows) {
  const std::array<std::string, 5> names{"text", "json", "csv", "markdown", "html"};
  const auto chosen = static_cast<Format>(find_name(format, names, "format"));
  const Unlocked unlocked;
  return render(document, chosen, {.most_rows = most_rows});
}

void write_file(const nb::bytes& path, const std::string& text) {
  OutputFile file(std::string(path.c_str(), path.size()));
  file.write(text);
  file.commit();
}

}  // namespace

void bind_documents(nb::module_& module) {
  nb::class_<Document>(module, "Document")
      .def_ro("notes", &Document::notes)
      .def("entries", packed_entries)
      .def("tables", packed_tables)
      .def("render", rendered)
      .def("__getstate__", state_of)
      .def("__setstate__", restore);
  module.def("write_file", write_file);
}

}  // namespace oddsmith::python
