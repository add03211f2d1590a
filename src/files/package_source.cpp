#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <optional>

#include "base/text.hpp"
#include "files/package_file.hpp"
#include "files/source.hpp"
#include "table/dates.hpp"

namespace oddsmith::files {
namespace {

/// How a package counts time: the seconds in its unit, and its origin in days since 1970.
struct Clock {
  double unit = 1;
  double origin = 0;
};

std::optional<Clock> clock_of(const Variable& variable, Package package) {
  constexpr double day = seconds_per_day;
  constexpr double year_1960 = -3653;
  constexpr double gregorian_reform = -141428;
  const std::string format = lower_ascii(variable.format);
  const auto starts_as = [&](std::initializer_list<std::string_view> prefixes) {
    return !variable.text &&
           std::ranges::any_of(prefixes, [&](auto prefix) { return format.starts_with(prefix); });
  };
  if (package == Package::stata) {
    if (starts_as({"%td", "%-td", "%d", "%-d"})) return Clock{day, year_1960};
    if (starts_as({"%tc", "%-tc"})) return Clock{0.001, year_1960};
  } else if (package == Package::spss || package == Package::spss_portable) {
    if (starts_as({"date", "adate", "edate", "jdate", "sdate", "ymdhms", "moyr", "qyr", "wkyr"})) {
      return Clock{1, gregorian_reform};
    }
  } else if (starts_as({"datetime", "dateampm", "e8601dt", "b8601dt", "is8601dt"})) {
    return Clock{1, year_1960};
  } else if (starts_as({"date", "ddmmyy", "mmddyy", "yymm", "monyy", "e8601da", "b8601da",
                        "is8601da", "worddat", "weekdat"})) {
    return Clock{day, year_1960};
  }
  return std::nullopt;
}

bool is_missing(const PackageValue& value, const MissingValues& missing) {
  const double* number = std::get_if<double>(&value);
  return number ? std::isnan(*number) || missing.contains(*number)
                : missing.contains(std::get<std::string>(value));
}

std::string text_of(const PackageValue& value) {
  const double* number = std::get_if<double>(&value);
  if (!number) return std::get<std::string>(value);
  return std::isnan(*number) ? "" : number_text(*number);
}

/// Codes that share a label stay apart.
std::map<PackageValue, std::string> distinct_labels(std::map<PackageValue, std::string> labels) {
  std::map<std::string, int> uses;
  for (const auto& [value, label] : labels) ++uses[label];
  for (auto& [value, label] : labels) {
    if (uses[label] > 1) label += fmt::format(" ({})", text_of(value));
  }
  return labels;
}

class PackageSource final : public Source {
 public:
  PackageSource(Input input, Package package, const std::string& encoding)
      : file_(std::move(input), package, encoding) {
    for (const Variable& variable : file_.variables()) {
      layout.names.push_back(variable.name);
      clocks_.push_back(clock_of(variable, package));
      labels_.push_back(distinct_labels(variable.value_labels));
    }
  }

  void describe(std::span<ColumnPlan> plans, const MissingValues& missing) override {
    const std::vector<Coverage> coverage = label_coverage(plans, missing);
    for (ColumnPlan& plan : plans) {
      const bool text = file_.variables()[plan.column].text;
      const Coverage& seen = coverage[plan.column];
      plan.origin = text ? Origin::text : Origin::typed;
      if (plan.need <= Need::factor && seen.labelled && !seen.unlabelled) {
        use_value_labels(plan);
      } else if (text || clocks_[plan.column]) {
        plan.field.type = ColumnType::category;
        plan.field.dates = !text;
      }
      if (plan.need <= Need::factor && seen.labelled && seen.unlabelled) {
        layout.notes.push_back(
            fmt::format("Column {} keeps its codes, because only some have value labels: {} is {}, "
                        "and {} has none.",
                        quote(plan.field.name), text_of(*seen.labelled),
                        quote(labels_[plan.column].at(*seen.labelled)), text_of(*seen.unlabelled)));
      }
    }
  }

  void read(const Reading& reading) override {
    // Rows are counted by the last variable read, so there must be one.
    std::vector<bool> wanted(layout.names.size());
    std::vector<std::vector<std::size_t>> plans_of(wanted.size());
    std::size_t last = 0;
    for (std::size_t i = 0; i < reading.plans.size(); ++i) {
      const std::size_t column = reading.plans[i].column;
      wanted[column] = true;
      plans_of[column].push_back(i);
      last = std::max(last, column);
    }
    if (wanted.empty()) return;
    wanted[last] = true;

    const std::size_t capacity = chunk_rows(wanted.size());
    std::optional<ChunkBuilder> builder;
    const auto flush = [&] {
      if (builder) reading.take(std::move(*builder).finish());
      builder.reset();
    };
    file_.visit(wanted, [&](std::size_t variable, const PackageValue& value) {
      if (!builder) builder.emplace(reading.plans, reading.missing, capacity);
      for (const std::size_t i : plans_of[variable]) {
        add(builder->column(i), reading.plans[i], value, reading.missing);
      }
      if (variable != last) return;
      builder->count_rows(1);
      if (builder->chunk().rows == capacity) flush();
    });
    flush();
  }

 private:
  /// The first observed values with and without a label.
  struct Coverage {
    std::optional<PackageValue> labelled;
    std::optional<PackageValue> unlabelled;
  };

  std::vector<Coverage> label_coverage(std::span<const ColumnPlan> plans,
                                       const MissingValues& missing) const {
    std::vector<Coverage> coverage(labels_.size());
    std::vector<bool> wanted(labels_.size());
    for (const ColumnPlan& plan : plans) {
      if (plan.need <= Need::factor && !labels_[plan.column].empty()) wanted[plan.column] = true;
    }
    if (std::ranges::find(wanted, true) == wanted.end()) return coverage;
    file_.visit(wanted, [&](std::size_t variable, const PackageValue& value) {
      if (is_missing(value, missing)) return;
      const auto label = labels_[variable].find(value);
      const bool known = label != labels_[variable].end();
      auto& first = known ? coverage[variable].labelled : coverage[variable].unlabelled;
      if (!first && !(known && missing.contains(label->second))) first = value;
    });
    return coverage;
  }

  void use_value_labels(ColumnPlan& plan) const {
    plan.origin = Origin::typed;
    plan.field.type = ColumnType::category;
    plan.field.labels_in_order = true;
    for (const auto& [value, label] : labels_[plan.column]) {
      if (!is_utf8(label)) refuse_encoding("the value labels of " + quote(plan.field.name));
      plan.field.labels.push_back(label);
    }
  }

  void add(ColumnBuilder& column, const ColumnPlan& plan, const PackageValue& value,
           const MissingValues& missing) const {
    const double* number = std::get_if<double>(&value);
    const auto& labels = labels_[plan.column];
    const bool absent =
        plan.repeat_labels ? number && std::isnan(*number) : is_missing(value, missing);
    const auto label = absent || plan.need == Need::verbatim ? labels.end() : labels.find(value);
    const bool labelled = label != labels.end();
    if (absent || (labelled && missing.contains(label->second))) {
      column.add(std::string_view());
    } else if (labelled && (plan.field.labels_in_order || plan.need == Need::labels)) {
      column.add(label->second);
    } else if (const auto& clock = clocks_[plan.column]; clock && number) {
      column.add(rounded_date_label(*number * clock->unit + clock->origin * seconds_per_day));
    } else if (number) {
      column.add(*number);
    } else {
      column.add(std::get<std::string>(value));
    }
  }

  PackageFile file_;
  std::vector<std::optional<Clock>> clocks_;
  std::vector<std::map<PackageValue, std::string>> labels_;
};

}  // namespace

std::unique_ptr<Source> open_package_file(Input input, Package package,
                                          const ReadOptions& options) {
  return std::make_unique<PackageSource>(std::move(input), package, options.encoding);
}

}  // namespace oddsmith::files
