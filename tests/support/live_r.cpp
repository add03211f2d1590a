#include "support/live_r.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cmath>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <stdexcept>

namespace oddsmith::testing {
namespace {

// jsonlite writes at most 15 digits, so numbers are formatted here.
constexpr std::string_view script = R"r(local({
  exact <- function(x) {
    if (is.data.frame(x)) return(lapply(x, function(column) exact(I(column))))
    if (is.matrix(x)) return(lapply(seq_len(ncol(x)), function(j) exact(I(x[, j]))))
    if (is.list(x)) return(lapply(x, exact))
    if (!is.double(x)) return(x)
    text <- ifelse(is.finite(x), sprintf("%.17g", x), "null")
    if (length(x) != 1 || inherits(x, "AsIs")) text <- paste0("[", paste(text, collapse = ","), "]")
    structure(unname(text), class = "json")
  }
  path <- function(name) file.path(commandArgs(TRUE)[1], name)
  assign("input", jsonlite::fromJSON(path("input.json")), globalenv())
  value <- eval(parse(path("code.R"), encoding = "UTF-8"), globalenv())
  jsonlite::write_json(exact(value), path("value.json"), auto_unbox = TRUE, json_verbatim = TRUE,
                       na = "null", null = "null")
}))r";

double number_in(const nlohmann::ordered_json& cell) {
  if (cell.is_boolean()) return cell.get<bool>() ? 1 : 0;
  return cell.is_number() ? cell.get<double>() : std::nan("");
}

}  // namespace

nlohmann::ordered_json run_r(std::string_view code, const nlohmann::ordered_json& input) {
  std::string name = std::filesystem::temp_directory_path() / "oddsmith-r-XXXXXX";
  if (!mkdtemp(name.data())) throw std::runtime_error("Cannot make a temporary folder.");
  const std::filesystem::path folder = name;
  std::ofstream(folder / "main.R") << script;
  std::ofstream(folder / "code.R") << code;
  std::ofstream(folder / "input.json") << input;
  const std::string command =
      fmt::format("LC_ALL=C.UTF-8 Rscript --vanilla '{0}/main.R' '{0}'", name);
  // NOLINTNEXTLINE(bugprone-command-processor): the command holds only our own folder's name.
  const bool succeeded = std::system(command.c_str()) == 0;
  nlohmann::ordered_json value;
  if (succeeded) value = nlohmann::ordered_json::parse(std::ifstream(folder / "value.json"));
  std::filesystem::remove_all(folder);
  if (!succeeded) throw std::runtime_error("Rscript failed. Its message is above.");
  return value;
}

Table table_from_r(const nlohmann::ordered_json& frame) {
  Table table;
  for (const auto& [name, cells] : frame.items()) {
    const auto numbers = std::make_shared<std::vector<double>>();
    std::vector<std::string> labels;
    ColumnType type = ColumnType::number;
    for (const auto& cell : cells) {
      if (cell.is_string()) type = ColumnType::category;
      if (cell.is_boolean()) type = ColumnType::boolean;
      labels.push_back(cell.is_string() ? cell.get<std::string>() : "");
      numbers->push_back(number_in(cell));
    }
    if (type == ColumnType::category) {
      table.add(name, labels);
    } else {
      table.add({.name = name, .type = type}, {.data = numbers->data()}, numbers->size(), numbers);
    }
  }
  return table;
}

}  // namespace oddsmith::testing
