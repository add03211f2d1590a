#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "command_line.hpp"
#include "oddsmith/document.hpp"
#include "oddsmith/files.hpp"
#include "oddsmith/fit.hpp"
#include "oddsmith/output_file.hpp"

// The groups of arguments that commands share.

namespace oddsmith::cli {

/// DATA, and the options that say how to read it.
struct Data {
  std::string path;
  ReadOptions options;
  std::optional<std::string> where;
  LabelCase label_case = LabelCase::refuse;

  void declare_path(Arguments& arguments);
  void declare_options(Arguments& arguments);
  /// Adds the columns of `--where` to the chosen ones.
  ColumnChooser with_filter(ColumnChooser choose) const;
  /// For a command that has no formula, in which only `--where` compares labels.
  void refuse_idle_label_case() const;
  Table read(ColumnChooser choose) const;
};

void declare_factor(Arguments& arguments, std::vector<std::string>& columns);

/// FORMULA, and the options that define a model with it.
struct ModelDefinition {
  std::string formula;
  ModelOptions options;

  void declare_formula(Arguments& arguments, bool required = true);
  /// Under an empty heading they are hidden, for a command that only refuses them.
  void declare_options(Arguments& arguments, const std::string& heading = "Model");
  /// Refuses the options that a saved model has already settled.
  static void refuse_options(const Arguments& arguments, bool allow_weights);
  /// `compared` is a second formula, whose columns are read too.
  Fit fit_to(const Data& data, const std::optional<std::string>& compared = {}) const;
};

/// `--format` and `--threads`.
struct Output {
  Format format = Format::text;

  void declare(Arguments& arguments);
  /// Prints the result and ends the process.
  [[noreturn]] void answer(const Document& document) const;
};

/// Opens the file of an option, which may replace none of the inputs that are given. Null if there
/// is no path. Call it before any long work.
std::unique_ptr<OutputFile> open_output(const std::string& option,
                                        const std::optional<std::string>& path,
                                        const std::vector<std::optional<std::string>>& inputs);

/// The path's last extension in lower case, with its dot.
std::string extension(const std::string& path);

}  // namespace oddsmith::cli
