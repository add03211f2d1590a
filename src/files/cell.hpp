#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// What the text of one trimmed cell can mean.

namespace oddsmith::files {

struct Number {
  double value = 0;
  /// The decimal mark that the spelling proves, as "1.5" and "1,234,567" prove '.'; otherwise 0.
  char proves = 0;
  /// The mark in a spelling such as "1,234", which could be either kind; otherwise 0.
  char doubtful = 0;
  bool grouped = false;
  /// Whether it has a typographic minus or full-width characters.
  bool typographic = false;
};

/// Reads a number with either decimal mark. `decimal` decides only a doubtful spelling.
std::optional<Number> read_number(std::string_view cell, char decimal = '.');
/// "TRUE" and "FALSE" in any letter case, and "T" and "F".
std::optional<bool> read_truth(std::string_view cell);

/// "NaN", "n/a", "null" and ".", which are missing values only among numbers.
bool is_missing_number(std::string_view cell);
/// A number with something attached: "12%", "$1,200", "3 kg", "(4.5)", "<0.1".
bool is_dressed_number(std::string_view cell);
bool is_date_or_time(std::string_view cell);
/// Stands for a formula that was saved without its result, as programs write them.
inline constexpr std::string_view uncalculated_formula = "#UNCALCULATED_FORMULA";
/// That, or "#DIV/0!" and its kin.
bool is_spreadsheet_error(std::string_view cell);

/// The values that are missing in every column: empty, "NA", "#N/A" and the user's own.
class MissingValues {
 public:
  explicit MissingValues(const std::vector<std::string>& listed = {});

  bool contains(std::string_view cell) const;
  bool contains(double number) const {
    return has_numbers() && std::ranges::find(numbers_, number) != numbers_.end();
  }
  bool has_numbers() const { return !numbers_.empty(); }

 private:
  std::vector<std::string> texts_;
  std::vector<double> numbers_;
};

/// Letter case removed from ASCII letters, so that it is safe on bytes of any encoding.
std::string lower_ascii(std::string_view text);
/// As `number_label`, but whole numbers never take an exponent, as they may be identifiers.
std::string number_text(double value);

inline bool is_digit(char c) { return c >= '0' && c <= '9'; }

}  // namespace oddsmith::files
