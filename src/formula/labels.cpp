#include "formula/labels.hpp"

#include "base/text.hpp"

namespace oddsmith {

std::optional<bool> truth_of(std::string_view label) {
  if (label.size() > std::string_view("false").size()) return std::nullopt;
  const std::string folded = fold_case(label);
  if (folded == "yes" || folded == "true") return true;
  if (folded == "no" || folded == "false") return false;
  return std::nullopt;
}

std::optional<double> label_number(std::string_view label) {
  if (const auto number = parse_number(label)) return number;
  const std::string folded = fold_case(label);
  if (folded == "true") return 1;
  if (folded == "false") return 0;
  return std::nullopt;
}

}  // namespace oddsmith
