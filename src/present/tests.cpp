#include <algorithm>

#include "base/text.hpp"
#include "oddsmith/present.hpp"
#include "present/builders.hpp"
#include "present/log_odds.hpp"
#include "present/numbers.hpp"

namespace oddsmith {
namespace {

std::shared_ptr<const DataTable> test_table(const Tests& tests) {
  Columns<TermTest> columns("tests", tests.tests);
  columns.text("term", &TermTest::term).number("df", &TermTest::df);
  const auto add = [&](const char* group, ChiSquareTest TermTest::* member) {
    columns.group(group)
        .number("statistic", [=](const TermTest& test) { return (test.*member).statistic; })
        .p_value("p_value", [=](const TermTest& test) { return (test.*member).p; });
  };
  add("lr", &TermTest::lr);
  add("score", &TermTest::score);
  add("wald", &TermTest::wald);
  columns.number("f_statistic", &TermTest::f_statistic).p_value("f_p_value", &TermTest::f_p);
  return columns.finish();
}

std::shared_ptr<const DataTable> contrast_table(std::span<const Contrast> contrasts,
                                                std::vector<std::size_t> parents) {
  Columns columns("contrasts", contrasts);
  columns.text("expression", &Contrast::expression)
      .number("null_value", &Contrast::null_value)
      .number("estimate", &Contrast::estimate)
      .number("std_error", &Contrast::std_error)
      .number("conf_low", &Contrast::conf_low)
      .number("conf_high", &Contrast::conf_high);
  add_odds_ratios(columns, "odds_ratio", [](const Contrast&) { return 1.0; });
  return columns.belonging_to(std::move(parents)).finish();
}

Section test_section(const Tests& tests) {
  Grid grid({Grid::left(""),
             {"df"},
             {"Chi-sq", "Likelihood ratio"},
             {"p", "Likelihood ratio"},
             {"Chi-sq", "Score"},
             {"p", "Score"},
             {"Chi-sq", "Wald"},
             {"p", "Wald"},
             {"F", "Wald F"},
             {"p", "Wald F"}});
  for (const TermTest& test : tests.tests) {
    grid.add({test.term, count_text(test.df), fixed_text(test.lr.statistic, 3), p_text(test.lr.p),
              fixed_text(test.score.statistic, 3), p_text(test.score.p),
              fixed_text(test.wald.statistic, 3), p_text(test.wald.p),
              fixed_text(test.f_statistic, 3), p_text(test.f_p)});
  }
  Section section{.table = grid.finish()};
  if (std::ranges::any_of(tests.tests, [](const TermTest& test) { return test.f_p.defined(); })) {
    section.remarks = {"F is Wald's chi-square over its df, against " +
                       count_text(tests.df_residual) + " residual df."};
  }
  return section;
}

Section contrast_section(std::span<const Contrast> contrasts, double level) {
  int decimals = 0;
  for (const Contrast& c : contrasts) decimals = std::max(decimals, estimate_decimals(c));
  Grid grid({Grid::left(""),
             {"Estimate"},
             {"Std. error"},
             {"Tested at"},
             {"Odds ratio"},
             {percent_text(level) + " low"},
             {percent_text(level) + " high"}});
  for (const Contrast& c : contrasts) {
    const auto estimate = estimate_cells(c, decimals);
    const auto ratio = ratio_cells(c);
    grid.add({c.expression, estimate[0], estimate[1], significant_text(c.null_value, 8), ratio[0],
              ratio[1], ratio[2]});
  }
  return {.title = "Contrasts", .table = grid.finish()};
}

}  // namespace

Document present(const Tests& tests) {
  std::vector<Contrast> contrasts;
  std::vector<std::size_t> parents;
  for (std::size_t i = 0; i < tests.tests.size(); ++i) {
    const auto& own = tests.tests[i].contrasts;
    contrasts.insert(contrasts.end(), own.begin(), own.end());
    parents.resize(contrasts.size(), i);
  }
  Document document = model_document("Tests", tests.model);
  document.entries.push_back({"", "level", tests.level});
  document.entries.push_back({"", "df_residual", tests.df_residual});
  document.tables = {test_table(tests), contrast_table(contrasts, std::move(parents))};
  document.notes = tests.notes;
  add_section(document, test_section(tests));
  add_section(document, contrast_section(contrasts, tests.level));
  return document;
}

}  // namespace oddsmith
