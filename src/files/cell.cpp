#include "files/cell.hpp"

#include <array>
#include <cmath>
#include <functional>
#include <initializer_list>

#include "base/text.hpp"

namespace oddsmith::files {
namespace {

constexpr std::size_t npos = std::string_view::npos;

bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }

bool among(std::string_view text, std::initializer_list<std::string_view> choices) {
  return std::ranges::find(choices, text) != choices.end();
}

bool consume(std::string_view& text, std::initializer_list<std::string_view> prefixes) {
  for (const std::string_view prefix : prefixes) {
    if (!text.starts_with(prefix)) continue;
    text.remove_prefix(prefix.size());
    return true;
  }
  return false;
}

/// The cell in ASCII, with a space for each mark that can only group thousands. Empty if it has a
/// character that no number has.
std::string plain_spelling(std::string_view cell, bool& typographic) {
  std::string text;
  while (!cell.empty()) {
    const char c = cell.front();
    if (is_digit(c) || c == '.' || c == ',' || c == '-' || c == '+' || c == 'e' || c == 'E') {
      text += c;
      cell.remove_prefix(1);
    } else if (consume(cell, {" ", "'", "\u00A0", "\u202F", "\u2009", "\u2019"})) {
      text += ' ';
    } else if (consume(cell, {"\u2212", "\u2013"})) {
      text += '-';
      typographic = true;
    } else if (cell.size() >= 3 && cell >= "＋" && cell < "：") {
      // Full-width signs, marks and digits stand in the same order as in ASCII.
      text += static_cast<char>(cell[2] - 0x60);
      cell.remove_prefix(3);
      typographic = true;
    } else {
      return {};
    }
  }
  return text;
}

/// Whether `digits` is like "12,345,678", with one mark throughout.
bool is_grouped(std::string_view digits) {
  const std::size_t first = digits.find_first_of("., ");
  if (first == 0 || first > 3 || digits[0] == '0' || (digits.size() - first) % 4 != 0) return false;
  for (std::size_t i = 0; i < digits.size(); ++i) {
    const bool at_mark = i >= first && (i - first) % 4 == 0;
    if (at_mark ? digits[i] != digits[first] : !is_digit(digits[i])) return false;
  }
  return true;
}

std::optional<Number> read_with(std::string text, char decimal) {
  const std::size_t begin = text[0] == '-' || text[0] == '+' ? 1 : 0;
  const std::size_t mark = text.find(decimal);
  const std::size_t end = std::min(mark, text.size());
  if (text.back() == ',') return std::nullopt;
  if (mark != npos) text[mark] = '.';
  const std::string_view whole = std::string_view(text).substr(begin, end - begin);
  const bool grouped = whole.find_first_of("., ") != npos;
  if (grouped) {
    if (!is_grouped(whole) || text.find_first_of("eE") != npos) return std::nullopt;
    const auto stop = text.begin() + end;
    text.erase(std::remove_if(text.begin() + begin, stop, std::not_fn(is_digit)), stop);
  }
  const auto value = parse_number(text);
  if (!value) return std::nullopt;
  return Number{.value = *value, .grouped = grouped};
}

bool is_month(std::string_view word) {
  static constexpr std::array<std::string_view, 12> months{
      "january", "february", "march",     "april",   "may",      "june",
      "july",    "august",   "september", "october", "november", "december"};
  return word.size() >= 3 && std::ranges::any_of(months, [&](std::string_view month) {
           return month.starts_with(word);
         });
}

char part_shape(std::string_view part) {
  const double value = parse_number(part).value_or(-1);
  if (value >= 1000 && part.size() == 4) return 'y';
  if (value >= 0 && part.size() <= 2) return value >= 1 && value <= 12 ? 'm' : 'd';
  return is_month(lower_ascii(part)) ? 'M' : '?';
}

/// A letter for each part of the cell: y for four digits, m for 1 to 12, d for another number of
/// two digits, M for a month's name, ':' for a colon, '-' for other punctuation, '?' for the rest.
std::string date_shape(std::string_view cell) {
  std::string shape;
  while (!cell.empty() && shape.size() < 12) {
    if (is_digit(cell[0]) || is_letter(cell[0])) {
      const auto same_kind = is_digit(cell[0]) ? is_digit : is_letter;
      const std::string_view part(cell.begin(), std::ranges::find_if_not(cell, same_kind));
      shape += part_shape(part);
      cell.remove_prefix(part.size());
    } else if (consume(cell, {"-", "/", ".", ",", " ", "년", "월", "일", "年", "月", "日"})) {
      if (!shape.ends_with('-')) shape += '-';
    } else {
      shape += cell[0] == ':' ? ':' : '?';
      cell.remove_prefix(1);
    }
  }
  return shape;
}

}  // namespace

std::optional<Number> read_number(std::string_view cell, char decimal) {
  if (cell.size() > 400) return std::nullopt;
  bool typographic = false;
  const std::string text = plain_spelling(cell, typographic);
  if (text.empty()) return std::nullopt;
  const std::size_t mark = text.find_first_of(".,");
  auto chosen = read_with(text, decimal);
  if (mark != npos) {
    const char other_mark = decimal == '.' ? ',' : '.';
    const auto other = read_with(text, other_mark);
    if (chosen && other) {
      chosen->doubtful = text[mark];
    } else if (chosen) {
      chosen->proves = decimal;
    } else if (other) {
      chosen = other;
      chosen->proves = other_mark;
    }
  }
  if (chosen) chosen->typographic = typographic;
  return chosen;
}

std::optional<bool> read_truth(std::string_view cell) {
  if (cell == "T" || cell == "F") return cell == "T";
  if (cell.size() > 5) return std::nullopt;
  const std::string word = lower_ascii(cell);
  if (word == "true" || word == "false") return word == "true";
  return std::nullopt;
}

bool is_missing_number(std::string_view cell) {
  return cell.size() <= 4 && among(lower_ascii(cell), {"nan", "n/a", "null", ".", "-nan"});
}

bool is_dressed_number(std::string_view cell) {
  while (consume(cell, {"(",  "<",      ">",  "=",   "≤",   "≥",   "~",   "-",   "+", "\u2212",
                        " ",  "\u00A0", "'",  "$",   "€",   "£",   "¥",   "￥",  "₩", "￦",
                        "\\", "₹",      "R$", "US$", "USD", "EUR", "KRW", "CHF", "\""})) {
  }
  if (cell.empty() || !is_digit(cell[0])) return false;
  while (!cell.empty() && (is_digit(cell[0]) || cell[0] == '.' || cell[0] == ',')) {
    cell.remove_prefix(1);
    consume(cell, {" ", "\u00A0", "\u202F"});
  }
  // A unit may end in a power, as kg/m2 does; other digits make it a range or a code.
  if (cell.size() >= 2 && cell[cell.size() - 2] == 'm') cell.remove_suffix(1);
  return cell.size() <= 12 && std::ranges::none_of(cell, is_digit);
}

bool is_date_or_time(std::string_view cell) {
  std::string shape = date_shape(cell);
  if (among(shape, {"y-m", "y-m-", "m-y"})) return cell.find_first_of(".,") == npos;
  const bool month_first = shape.starts_with("m-m-") || shape.starts_with("m-d-") ||
                           shape.starts_with("d-m-") || shape.starts_with("y-m-");
  std::ranges::replace(shape, 'm', 'd');
  const auto starts_as = [&](std::initializer_list<std::string_view> forms) {
    std::string_view rest = shape;
    return consume(rest, forms);
  };
  if (month_first && cell.size() >= 6 && starts_as({"y-d-d", "d-d-y", "d-d-d"})) return true;
  return starts_as({"d-M-y", "d-M-d", "dMy", "dMd", "M-d-y", "y-M-d", "d:d:d"}) ||
         among(shape, {"M-y", "M-d", "d-M", "d:d-?"}) || (shape == "d:d" && cell.size() >= 4);
}

bool is_spreadsheet_error(std::string_view cell) {
  return among(cell, {"#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!",
                      "#CALC!", "#ERROR!", uncalculated_formula});
}

MissingValues::MissingValues(const std::vector<std::string>& listed) {
  for (const std::string& value : listed) {
    texts_.push_back(nfc(trim(value)));
    if (const auto number = parse_number(texts_.back())) numbers_.push_back(*number);
  }
}

bool MissingValues::contains(std::string_view cell) const {
  if (cell.empty() || cell == "NA" || cell == "#N/A") return true;
  if (texts_.empty() || !is_utf8(cell)) return false;
  if (std::ranges::find(texts_, nfc(cell)) != texts_.end()) return true;
  const auto number = has_numbers() ? read_number(cell) : std::nullopt;
  return number && number->doubtful == 0 && contains(number->value);
}

std::string lower_ascii(std::string_view text) {
  std::string result(text);
  for (char& c : result) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return result;
}

std::string number_text(double value) {
  if (value != std::trunc(value) || std::abs(value) > 9e18) return number_label(value);
  return std::to_string(static_cast<long long>(value));
}

}  // namespace oddsmith::files
