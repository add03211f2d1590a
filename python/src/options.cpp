#include <fmt/core.h>
#include <nanobind/stl/string.h>

#include <algorithm>
#include <cmath>
#include <optional>
#include <vector>

#include "base/text.hpp"
#include "binding.hpp"
#include "oddsmith/error.hpp"

namespace oddsmith::python {
namespace {

std::string spelling(nb::handle value) {
  std::string text;
  if (!nb::try_cast(nb::str(value), text)) {
    throw InputError(fmt::format("{} is not valid Unicode text.", nb::repr(value).c_str()));
  }
  return text;
}

bool is_truth(nb::handle value) {
  const std::string_view type = Py_TYPE(value.ptr())->tp_name;
  return PyBool_Check(value.ptr()) || type.starts_with("numpy.bool");
}

/// Reads each keyword argument into the option of its type.
class Keywords {
 public:
  explicit Keywords(const nb::dict& given) : given_(given) {}

  template <class Target, class... More>
  void read(const char* name, Target& target, const More&... more) {
    known_.emplace_back(name);
    const nb::handle value = PyDict_GetItemString(given_.ptr(), name);
    if (value && !value.is_none()) convert(value, target, more...);
  }

  void refuse_others() const {
    for (const auto [key, value] : given_) {
      const std::string name = spelling(key);
      if (std::ranges::find(known_, name) == known_.end()) {
        throw InputError(unknown_name(name, known_, "option"));
      }
    }
  }

 private:
  [[noreturn]] void refuse(nb::handle value, std::string_view wanted) const {
    const bool is_short = nb::isinstance<nb::str>(value) || !nb::hasattr(value, "__len__");
    throw InputError(fmt::format(
        "{}= needs {}, not {}.", known_.back(), wanted,
        is_short ? quote(spelling(value)) : "this " + spelling(value.type().attr("__name__"))));
  }

  void convert(nb::handle value, bool& target) const {
    if (!is_truth(value)) refuse(value, "True or False");
    target = value.is(Py_True) || PyObject_IsTrue(value.ptr()) == 1;
  }

  void convert(nb::handle value, double& target) const {
    if (is_truth(value) || !nb::try_cast(value, target) || !std::isfinite(target)) {
      refuse(value, "a number");
    }
  }

  /// With no `wanted`, any single value serves as a label.
  void convert(nb::handle value, std::string& target, const char* wanted = nullptr) const {
    if (!nb::isinstance<nb::str>(value) && (wanted != nullptr || nb::hasattr(value, "__len__"))) {
      refuse(value, wanted ? wanted : "one value");
    }
    target = label_of(value);
  }

  template <class Enum>
  void convert(nb::handle value, Enum& target, const std::vector<std::string>& words) const {
    const auto found = std::ranges::find(words, spelling(value));
    if (found == words.end()) refuse(value, "one of " + quoted_list(words));
    target = static_cast<Enum>(found - words.begin());
  }

  template <class T, class... More>
  void convert(nb::handle value, std::optional<T>& target, const More&... more) const {
    convert(value, target.emplace(), more...);
  }

  template <class T>
  void convert(nb::handle value, std::optional<T>& target,
               const std::vector<std::string>& words) const {
    convert(value, target.emplace(), words);
  }

  void convert(nb::handle value, std::vector<std::string>& target) const {
    if (nb::isinstance<nb::str>(value)) {
      target = {spelling(value)};
      return;
    }
    if (!nb::hasattr(value, "__iter__")) refuse(value, "a string or a list of them");
    for (const nb::handle item : value) target.push_back(spelling(item));
  }

  template <class T>
  void convert(nb::handle value, std::map<std::string, T>& target) const {
    if (!nb::hasattr(value, "items")) refuse(value, "a dict with names as its keys");
    for (const nb::handle item : value.attr("items")()) convert(item[1], target[spelling(item[0])]);
  }

  const nb::dict& given_;
  std::vector<std::string> known_;
};

using Words = std::vector<std::string>;

}  // namespace

std::string label_of(nb::handle value) {
  if (nb::isinstance<nb::str>(value)) return spelling(value);
  if (is_truth(value)) return PyObject_IsTrue(value.ptr()) == 1 ? "TRUE" : "FALSE";
  const std::string text = spelling(value);
  const auto number = parse_number(text);
  return number && PyIndex_Check(value.ptr()) == 0 ? number_label(*number) : text;
}

ModelOptions model_options(const nb::dict& given) {
  const char* const column = "a column's name";
  ModelOptions options;
  Keywords keywords(given);
  keywords.read("factor", options.factor);
  keywords.read("event", options.event);
  keywords.read("reference", options.reference);
  keywords.read("family", options.family, Words{"binary", "multinomial"});
  keywords.read("label_case", options.label_case, Words{"refuse", "merge", "keep"});
  keywords.read("weights", options.weights, column);
  keywords.read("sampling_weights", options.sampling_weights, column);
  keywords.read("vcov", options.vcov, Words{"model", "hc0", "hc1", "hc3"});
  keywords.read("cluster", options.cluster, column);
  keywords.read("firth", options.firth);
  keywords.read("case_control", options.case_control);
  keywords.read("prevalence", options.prevalence);
  keywords.refuse_others();
  return options;
}

SummaryOptions summary_options(const nb::dict& given) {
  SummaryOptions options;
  Keywords keywords(given);
  keywords.read("ci", options.ci, Words{"wald", "profile"});
  keywords.read("level", options.level);
  keywords.read("per", options.per);
  keywords.refuse_others();
  return options;
}

TestOptions test_options(const nb::dict& given) {
  TestOptions options;
  Keywords keywords(given);
  keywords.read("drop", options.drop);
  keywords.read("against", options.against, static_cast<const char*>("a formula"));
  keywords.read("hypothesis", options.hypothesis);
  keywords.read("level", options.level);
  keywords.refuse_others();
  return options;
}

EvaluateOptions evaluate_options(const nb::dict& given) {
  EvaluateOptions options;
  Keywords keywords(given);
  keywords.read("cutoff", options.cutoff);
  keywords.read("cutoff_step", options.cutoff_step);
  keywords.read("level", options.level);
  keywords.read("table", options.cutoff_table);
  keywords.refuse_others();
  return options;
}

PredictOptions predict_options(const nb::dict& given) {
  PredictOptions options;
  Keywords keywords(given);
  keywords.read("cutoff", options.cutoff);
  keywords.read("level", options.level);
  keywords.refuse_others();
  return options;
}

}  // namespace oddsmith::python
