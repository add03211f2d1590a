#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "assess/metrics.hpp"
#include "base/text.hpp"
#include "oddsmith/present.hpp"
#include "present/builders.hpp"
#include "present/escape.hpp"
#include "present/numbers.hpp"

namespace oddsmith {
namespace {

struct NamedRate {
  const char* name;
  double Rates::* member;
};

constexpr std::array<NamedRate, 11> named_rates{{
    {"accuracy", &Rates::accuracy},
    {"sensitivity", &Rates::sensitivity},
    {"specificity", &Rates::specificity},
    {"ppv", &Rates::ppv},
    {"npv", &Rates::npv},
    {"prevalence", &Rates::prevalence},
    {"detection_rate", &Rates::detection_rate},
    {"detection_prevalence", &Rates::detection_prevalence},
    {"balanced_accuracy", &Rates::balanced_accuracy},
    {"f1", &Rates::f1},
    {"mcc", &Rates::mcc},
}};

template <class Record>
void add_rates(Columns<Record>& columns) {
  for (const auto& [name, member] : named_rates) columns.number(name, member);
}

void add_shared_entries(Document& document, const Evaluation& evaluation) {
  const Metrics& metrics = evaluation.metrics;
  for (const auto& [name, member] : named_rates) {
    document.entries.push_back({"metrics", name, metrics.*member});
  }
  document.entries.insert(document.entries.end(),
                          {{"metrics", "accuracy_low", metrics.accuracy_low},
                           {"metrics", "accuracy_high", metrics.accuracy_high},
                           {"metrics", "no_information_rate", metrics.no_information_rate},
                           {"metrics", "accuracy_p_value", metrics.accuracy_p.value()},
                           {"metrics", "log10_accuracy_p_value", metrics.accuracy_p.log10()},
                           {"metrics", "kappa", metrics.kappa},
                           {"metrics", "mcnemar_p_value", metrics.mcnemar_p.value()},
                           {"metrics", "log10_mcnemar_p_value", metrics.mcnemar_p.log10()},
                           {"auc", "estimate", evaluation.auc.estimate},
                           {"auc", "conf_low", evaluation.auc.conf_low},
                           {"auc", "conf_high", evaluation.auc.conf_high},
                           {"", "brier", evaluation.brier},
                           {"", "log_loss", evaluation.log_loss}});
}

/// The figure and what there is to say about it; nothing if the figure does not exist.
std::string figure(double value, const std::string& remark = "") {
  if (std::isnan(value)) return "";
  const bool share = value > 1e-9 && value < 1;
  return joined({share ? probability_text(value) : fixed_text(value, 4), remark}, "  ");
}

std::string interval_text(double level, double low, double high) {
  if (std::isnan(low)) return "";
  return fmt::format("{} interval {} to {}", percent_text(level), figure(low), figure(high));
}

void add_agreement_facts(Section& section, const Evaluation& evaluation) {
  const Metrics& m = evaluation.metrics;
  add_fact(section, "Accuracy",
           figure(m.accuracy, interval_text(evaluation.level, m.accuracy_low, m.accuracy_high)));
  add_fact(section, "No-information rate",
           figure(m.no_information_rate,
                  m.accuracy_p.defined() ? "is accuracy higher? " + p_phrase(m.accuracy_p) : ""));
  add_fact(section, "Kappa", figure(m.kappa));
  add_fact(section, "MCC", figure(m.mcc));
  add_fact(section, evaluation.classes.size() > 2 ? "Bowker's test" : "McNemar's test",
           p_phrase(m.mcnemar_p));
}

Section confusion_section(const ModelFacts& model, const Matrix& table) {
  std::vector<Grid::Heading> headings{Grid::left("Observed")};
  for (const Count& item : model.classes) headings.push_back({shorten(item.name, 40), "Predicted"});
  Grid grid(std::move(headings));
  for (std::size_t i = 0; i < table.rows(); ++i) {
    std::vector<std::string> row{model.classes[i].name};
    for (const double count : table.row(i)) row.push_back(count_text(count));
    grid.add(std::move(row));
  }
  return {.title = "Confusion table", .table = grid.finish()};
}

std::string cutoff_text(const Evaluation& evaluation) {
  const std::string& rule = evaluation.cutoff_rule;
  std::string reason = fmt::format("the lowest {}", rule);
  if (rule == "number") reason = "";
  if (rule == "prevalence") reason = "the prevalence";
  if (rule == "mcc") reason = "the best MCC";
  if (rule == "f1") reason = "the best F1";
  if (rule == "youden") reason = "the best Youden's J";
  return fmt::format("{}; {} is predicted at or above it",
                     joined({number_label(evaluation.short_cutoff), reason}),
                     evaluation.model.event);
}

Section classification_section(const Evaluation& evaluation) {
  const Metrics& m = evaluation.metrics;
  Section section{.title = "At the cut-off"};
  add_fact(section, "Sensitivity", figure(m.sensitivity, "share of events called right (recall)"));
  add_fact(section, "Specificity", figure(m.specificity, "share of non-events called right"));
  add_fact(section, "PPV", figure(m.ppv, "share of predicted events that are right (precision)"));
  add_fact(section, "NPV", figure(m.npv, "share of predicted non-events that are right"));
  add_fact(section, "Balanced accuracy", figure(m.balanced_accuracy));
  add_fact(section, "F1", figure(m.f1));
  add_agreement_facts(section, evaluation);
  add_fact(section, "Prevalence", figure(m.prevalence));
  add_fact(section, "Detection rate", figure(m.detection_rate));
  add_fact(section, "Detection prevalence", figure(m.detection_prevalence));
  return section;
}

Section probability_section(const Evaluation& evaluation) {
  const Auc& auc = evaluation.auc;
  Section section{.title = "Discrimination and calibration"};
  if (evaluation.model.family == Family::binary) {
    add_fact(section, "AUC",
             figure(auc.estimate, interval_text(evaluation.level, auc.conf_low, auc.conf_high)));
  }
  add_fact(section, "Average precision", figure(evaluation.average_precision));
  add_fact(section, "Brier score", figure(evaluation.brier));
  add_fact(section, "Log loss", figure(evaluation.log_loss));
  const auto calibration = [&](double value, int ideal) {
    if (std::isnan(value)) return std::string();
    const bool by_construction = evaluation.in_sample && std::abs(value - ideal) < 1e-6;
    return fmt::format("{}  {} {}", fixed_text(value, 4),
                       by_construction ? "on the fitted rows always" : "ideally", ideal);
  };
  add_fact(section, "Calibration intercept", calibration(evaluation.calibration.intercept, 0));
  add_fact(section, "Calibration slope", calibration(evaluation.calibration.slope, 1));
  add_fact(section, "Hosmer-Lemeshow", test_text(evaluation.hosmer_lemeshow));
  return section;
}

void add_binary(Document& document, const Evaluation& evaluation) {
  const auto [tp, fp, fn, tn] = evaluation.confusion;
  document.entries.insert(document.entries.end(), {{"", "cutoff", evaluation.cutoff},
                                                   {"", "cutoff_rule", evaluation.cutoff_rule},
                                                   {"confusion", "tp", tp},
                                                   {"confusion", "fp", fp},
                                                   {"confusion", "fn", fn},
                                                   {"confusion", "tn", tn}});
  add_shared_entries(document, evaluation);
  document.entries.insert(document.entries.end(),
                          {{"", "average_precision", evaluation.average_precision},
                           {"calibration", "intercept", evaluation.calibration.intercept},
                           {"calibration", "slope", evaluation.calibration.slope}});
  add_entries(document, "hosmer_lemeshow", evaluation.hosmer_lemeshow);
  add_fact(document.sections.front(), "Cut-off", cutoff_text(evaluation));
  add_section(document, confusion_section(evaluation.model, as_table(evaluation.confusion)));
  add_section(document, classification_section(evaluation));
}

std::shared_ptr<const DataTable> confusion_table(const Evaluation& evaluation) {
  struct Cell {
    std::string observed;
    std::string predicted;
    double count;
  };
  std::vector<Cell> cells;
  const auto& classes = evaluation.classes;
  for (std::size_t i = 0; i < classes.size(); ++i) {
    for (std::size_t j = 0; j < classes.size(); ++j) {
      cells.push_back({classes[i].name, classes[j].name, evaluation.class_confusion(i, j)});
    }
  }
  return Columns<Cell>("confusion", cells)
      .text("observed", &Cell::observed)
      .text("predicted", &Cell::predicted)
      .number("count", &Cell::count)
      .finish();
}

Section class_section(const Evaluation& evaluation) {
  Grid grid({Grid::left(""), {"Sensitivity"}, {"Specificity"}, {"PPV"}, {"NPV"}, {"F1"}, {"AUC"}});
  const auto add = [&](const std::string& name, const Rates& r, double auc) {
    grid.add({name, figure(r.sensitivity), figure(r.specificity), figure(r.ppv), figure(r.npv),
              figure(r.f1), figure(auc)});
  };
  for (const ClassMetrics& metrics : evaluation.classes) add(metrics.name, metrics, metrics.auc);
  add("(mean)", evaluation.metrics, evaluation.auc.estimate);
  return {.title = "Each class against the others", .table = grid.finish()};
}

void add_multinomial(Document& document, const Evaluation& evaluation) {
  add_shared_entries(document, evaluation);
  Columns<ClassMetrics> columns("classes", evaluation.classes);
  columns.text("class", &ClassMetrics::name).number("observed", &ClassMetrics::observed);
  add_rates(columns);
  document.tables = {columns.number("auc", &ClassMetrics::auc).finish(),
                     confusion_table(evaluation)};

  add_section(document, confusion_section(evaluation.model, evaluation.class_confusion));
  add_section(document, class_section(evaluation));
  Section overall{.title = "All classes"};
  add_agreement_facts(overall, evaluation);
  add_section(document, std::move(overall));
}

}  // namespace

Document present(const Evaluation& evaluation) {
  Document document = model_document(evaluation.in_sample ? "In-sample evaluation" : "Evaluation",
                                     evaluation.model);
  document.csv_lists_figures = true;
  document.notes = evaluation.notes;
  document.entries.push_back({"", "in_sample", evaluation.in_sample});
  document.entries.push_back({"", "level", evaluation.level});
  (evaluation.model.family == Family::binary ? add_binary : add_multinomial)(document, evaluation);
  add_section(document, probability_section(evaluation));
  return document;
}

Document present_cutoffs(const Evaluation& evaluation, std::size_t first, std::size_t count) {
  struct Row : CutoffPoint, Confusion, Rates {};  // NOLINT(misc-multiple-inheritance): plain data
  const auto rest =
      std::span(evaluation.cutoffs).subspan(std::min(first, evaluation.cutoffs.size()));
  std::vector<Row> rows;
  for (const CutoffPoint& point : rest.first(std::min(count, rest.size()))) {
    rows.push_back({point, point.confusion, evaluation.rates(point.confusion)});
  }
  Columns<Row> columns("cutoffs", rows);
  columns.number("cutoff", &Row::cutoff)
      .number("tp", &Row::tp)
      .number("fp", &Row::fp)
      .number("fn", &Row::fn)
      .number("tn", &Row::tn)
      .number("false_positive_rate", [](const Row& row) { return row.fp / (row.fp + row.tn); });
  add_rates(columns);
  const auto table =
      columns.number("youden", [](const Row& row) { return row.sensitivity + row.specificity - 1; })
          .finish();
  return {.tables = {table}, .title = "Metrics at each cut-off", .sections = {{.table = table}}};
}

}  // namespace oddsmith
