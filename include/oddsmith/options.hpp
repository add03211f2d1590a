#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace oddsmith {

enum class Family { binary, multinomial };
enum class Covariance { model, hc0, hc1, hc3 };
enum class Interval { wald, profile };
/// What to do with labels that differ only in letter case.
enum class LabelCase { refuse, merge, keep };

/// Everything beside the formula that defines a model. Names follow the command's options.
struct ModelOptions {
  std::vector<std::string> factor;               ///< columns to treat as categories
  std::optional<std::string> event;              ///< the outcome's label whose odds are modelled
  std::map<std::string, std::string> reference;  ///< column to reference level
  std::optional<Family> family;
  LabelCase label_case = LabelCase::refuse;
  std::optional<std::string> weights;  ///< a column of frequencies
  std::optional<std::string> sampling_weights;
  std::optional<Covariance> vcov;
  std::optional<std::string> cluster;
  bool firth = false;
  bool case_control = false;
  std::optional<double> prevalence;
  /// Whether fractional `weights` are refused, as a likely mix-up with sampling weights.
  bool whole_weights = true;
};

struct SummaryOptions {
  Interval ci = Interval::wald;
  double level = 0.95;
  /// Term to the step over which to give its odds ratio, in place of the interquartile range.
  std::map<std::string, double> per;
};

/// At most one selector may be given. With none, each term is tested in turn.
struct TestOptions {
  std::vector<std::string> drop;
  std::optional<std::string> against;
  std::vector<std::string> hypothesis;
  double level = 0.95;
};

struct EvaluateOptions {
  /// A number, "prevalence", "mcc", "f1", "youden" or "cost:FN:FP". The default is 0.5.
  std::optional<std::string> cutoff;
  std::optional<double> cutoff_step;
  double level = 0.95;
  bool curve = false;         ///< fill `Evaluation::curve`, which plots need
  bool cutoff_table = false;  ///< fill `Evaluation::cutoffs`
};

struct PredictOptions {
  std::optional<double> cutoff;  ///< the default is 0.5
  double level = 0.95;
};

}  // namespace oddsmith
