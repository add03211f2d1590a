#include "files/tally.hpp"

#include <fmt/core.h>

#include <limits>

#include "base/text.hpp"
#include "oddsmith/error.hpp"

namespace oddsmith::files {
namespace {

/// With more labels than this, "10 mg" and its kin are measurements rather than groups.
constexpr std::size_t most_numeric_groups = 12;

bool nearly_all(std::size_t part, std::size_t whole) { return part > 0 && 20 * part >= 19 * whole; }

Example earlier(const Example& a, const Example& b) { return !b || (a && a.row <= b.row) ? a : b; }

std::string correct_or_mark(const Example& example) {
  if (example.text == uncalculated_formula) {
    return "Open the workbook in a spreadsheet and save it, so that its formulas have results.";
  }
  return fmt::format("Correct it, or mark it as missing with --na {}.", quote(example.text));
}

class Judge {
 public:
  Judge(const Tally& tally, const ColumnContext& column)
      : tally_(tally), column_(column), name_(quote(column.name)) {}

  Verdict decide() && {
    const std::size_t observed = tally_.numbers + tally_.truths + tally_.words;
    verdict_.dates = nearly_all(tally_.dates, observed);
    // As numbers, neighbouring identifiers of 16 digits would merge.
    const bool identifiers = column_.need == Need::factor && tally_.long_whole;
    if (column_.need == Need::labels || column_.need == Need::verbatim || identifiers) {
      as_category();
    } else if (column_.need == Need::numbers) {
      as_model_numbers();
    } else if (tally_.numbers < observed && nearly_all(tally_.numbers, observed)) {
      refuse_word();
    } else if (column_.stored_as_text || (tally_.numbers < observed && !is_boolean())) {
      as_category();
      if (!verdict_.dates) check_measurements(observed);
    } else if (is_boolean()) {
      verdict_.type = ColumnType::boolean;
    } else {
      choose_decimal();
    }
    if (column_.need == Need::factor && !verdict_.problem.empty()) {
      verdict_.type = ColumnType::category;
    }
    return std::move(verdict_);
  }

 private:
  /// "line 58 has 'about 3'"
  std::string cite(const Example& example) const {
    if (!is_utf8(example.text)) refuse_encoding(column_.place(example.row));
    return fmt::format("{} has {}", column_.place(example.row), quote(example.text));
  }

  void object(std::string problem, std::string remedy) {
    verdict_.problem = std::move(problem);
    verdict_.remedy = std::move(remedy);
  }

  /// A lone "F" is more likely to stand for female than for false.
  bool is_boolean() const {
    if (tally_.truths == 0 || tally_.numbers + tally_.words > 0) return false;
    return (tally_.yes && tally_.no) || earlier(tally_.yes, tally_.no).text.size() > 1;
  }

  void as_category() {
    verdict_.type = ColumnType::category;
    if (!tally_.error) return;
    object(fmt::format("In column {}, {}, a spreadsheet's error.", name_, cite(tally_.error)),
           correct_or_mark(tally_.error));
  }

  void as_model_numbers() {
    if (tally_.word) {
      object(fmt::format("The model needs numbers in column {}, but {}.", name_, cite(tally_.word)),
             is_dressed_number(tally_.word.text)
                 ? "Leave plain numbers, without units or signs attached."
                 : correct_or_mark(tally_.word));
    } else if (tally_.truths > 0 && tally_.numbers == 0) {
      verdict_.type = ColumnType::boolean;
    } else {
      choose_decimal();
    }
  }

  void refuse_word() {
    const Example word = earlier(tally_.word, earlier(tally_.yes, tally_.no));
    object(fmt::format("Column {} holds numbers, but {}.", name_, cite(word)),
           fmt::format("Correct it, mark it as missing with --na {}, or treat the column as "
                       "categories with --factor {}.",
                       quote(word.text), name_));
    if (word.text == uncalculated_formula) verdict_.remedy = correct_or_mark(word);
  }

  /// Measurements must not pass for a factor with a level for each value.
  void check_measurements(std::size_t observed) {
    if (tally_.distinct_numeric <= most_numeric_groups) return;
    if (2 * (tally_.numbers + tally_.dressed) < observed) return;
    if (tally_.numbers == observed) {
      object(fmt::format("Column {} holds numbers, but the file stores them as text.", name_),
             fmt::format("Save them as numbers, or treat them as categories with --factor {}.",
                         name_));
    } else if (tally_.word && is_dressed_number(tally_.word.text)) {
      object(fmt::format("Column {} holds numbers with a unit or sign attached: {}.", name_,
                         cite(tally_.word)),
             fmt::format("Leave plain numbers, or treat the column as categories with --factor {}.",
                         name_));
    } else {
      refuse_word();
    }
  }

  void choose_decimal() {
    const Notation& file = column_.notation;
    const Example doubtful = earlier(tally_.doubtful_point, tally_.doubtful_comma);
    if (file.stated != 0) {
      verdict_.decimal = file.stated;
      if (const Example& other = file.stated == '.' ? tally_.comma : tally_.point) {
        object(fmt::format("In column {}, {}, which does not fit --decimal '{}'.", name_,
                           cite(other), file.stated),
               "Correct the value or the option.");
      }
    } else if (tally_.point && tally_.comma) {
      object(fmt::format("Column {} mixes decimal points and commas: {}, and {}.", name_,
                         cite(tally_.point), cite(tally_.comma)),
             "Use one mark throughout.");
    } else if (tally_.comma) {
      verdict_.decimal = ',';
      // Beside decimal points, "1,5" is as likely to list two answers.
      const bool could_be_list = tally_.comma.text.find('.') == std::string::npos;
      if (file.delimiter == ',' && ((file.points && could_be_list) || tally_.doubtful_point)) {
        object(fmt::format("In column {}, {}, though other numbers have points.", name_,
                           cite(tally_.comma)),
               fmt::format("Use one decimal mark and give it with --decimal, or treat the column "
                           "as categories with --factor {}.",
                           name_));
      }
    } else if (!tally_.point && !settle_by_file() && doubtful) {
      object(fmt::format("In column {}, {}, whose mark could stand before decimals or between "
                         "thousands.",
                         name_, cite(doubtful)),
             "Give the decimal mark with --decimal '.' or --decimal ','.");
    }
  }

  /// Whether the other columns and the delimiter leave no reason to doubt the mark.
  bool settle_by_file() {
    const Notation& file = column_.notation;
    if (file.delimiter == ',') return file.points || !file.commas;
    if (file.commas && !file.points) verdict_.decimal = ',';
    if (file.points || file.commas) return file.points != file.commas;
    return file.delimiter != ';' && !tally_.doubtful_comma;
  }

  const Tally& tally_;
  const ColumnContext& column_;
  std::string name_;
  Verdict verdict_;
};

}  // namespace

void Example::offer(std::string_view cell, std::size_t at) {
  if (cell.empty() || (*this && row <= at)) return;
  text = cell;
  row = at;
}

double Tally::add_cell(std::string_view cell, char decimal, std::size_t row, std::size_t count) {
  if (const auto number = read_number(cell, decimal)) {
    numbers += count;
    if (number->proves != 0) (number->proves == '.' ? point : comma).offer(cell, row);
    if (number->doubtful == '.') doubtful_point.offer(cell, row);
    if (number->doubtful == ',') doubtful_comma.offer(cell, row);
    if (number->grouped) grouped.offer(cell, row);
    if (number->typographic) typographic.offer(cell, row);
    if (cell.size() > 15 && std::ranges::all_of(cell, is_digit)) long_whole.offer(cell, row);
    return number->value;
  }
  if (const auto truth = read_truth(cell)) {
    truths += count;
    (*truth ? yes : no).offer(cell, row);
    return *truth ? 1 : 0;
  }
  if (!is_missing_number(cell)) {
    words += count;
    word.offer(cell, row);
  }
  return std::numeric_limits<double>::quiet_NaN();
}

void Tally::add_label(std::string_view label, char decimal, std::size_t row, std::size_t count) {
  const std::size_t numbers_before = numbers;
  add_cell(label, decimal, row, count);
  if (numbers > numbers_before) {
    ++distinct_numeric;
  } else if (is_date_or_time(label)) {
    dates += count;
  } else if (is_dressed_number(label)) {
    ++distinct_numeric;
    dressed += count;
  } else if (is_spreadsheet_error(label)) {
    error.offer(label, row);
  }
}

void Tally::merge(const Tally& later, std::size_t first_row) {
  numbers += later.numbers;
  truths += later.truths;
  words += later.words;
  for (const auto kind :
       {&Tally::word, &Tally::yes, &Tally::no, &Tally::point, &Tally::comma, &Tally::doubtful_point,
        &Tally::doubtful_comma, &Tally::grouped, &Tally::typographic, &Tally::long_whole}) {
    (this->*kind).offer((later.*kind).text, first_row + (later.*kind).row);
  }
}

Verdict judge(const Tally& tally, const ColumnContext& column) {
  return Judge(tally, column).decide();
}

void refuse_encoding(std::string_view place) {
  throw InputError(fmt::format(
      "The text of {} is not UTF-8. Give the file's encoding with --encoding: cp949 (Korean), "
      "shift_jis (Japanese), gbk (Chinese), windows-1252 (Western) or utf-16 (\"Unicode text\").",
      place));
}

}  // namespace oddsmith::files
