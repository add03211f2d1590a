#include "design/levels.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <optional>

#include "base/text.hpp"
#include "formula/labels.hpp"
#include "formula/pieces.hpp"
#include "oddsmith/error.hpp"
#include "table/remote.hpp"

namespace oddsmith {
namespace {

const Field& field_of(const Input& input, const Table& table) {
  return table.fields()[input.program.sources.front()];
}

struct Occurrence {
  std::size_t rows = 0;
  std::size_t first_row = 0;
};

/// By code. Only a clash of labels needs this pass.
std::vector<Occurrence> occurrences(const Table& table, std::size_t field) {
  std::vector<Occurrence> found(table.fields()[field].labels.size());
  const Input input{.role = Role::factor, .program = column_program(table, field)};
  RawValues raw;
  for (const Piece& piece : pieces_of(table)) {
    for_each_block(table, piece, [&](const Rows& rows, std::size_t start) {
      raw.read(input, rows);
      for (std::size_t i = 0; i < rows.count; ++i) {
        const auto code = static_cast<std::size_t>(raw.codes[i]);
        const bool selected = !rows.batch.selected || rows.batch.selected[rows.first + i] != 0;
        if (selected && code < found.size() && found[code].rows++ == 0) {
          found[code].first_row = table.part_start.value_or(0) + start + i;
        }
      }
    });
  }
  return found;
}

void add_later(std::vector<Occurrence>& found, const std::vector<Occurrence>& later) {
  for (std::size_t code = 0; code < found.size(); ++code) {
    if (found[code].rows == 0) found[code].first_row = later[code].first_row;
    found[code].rows += later[code].rows;
  }
}

/// The codes of each level, with the commonest spelling first.
std::vector<std::vector<Key>> group_by_case(const Input& input, const Table& table,
                                            const std::vector<Key>& codes,
                                            std::vector<std::string>& notes) {
  const Field& field = field_of(input, table);
  const LabelCase rule = input.recipe->label_case;
  std::vector<std::vector<Key>> groups;
  std::map<std::string, std::size_t> by_folded;
  for (const Key code : codes) {
    const std::string& label = field.labels[code];
    std::size_t group = groups.size();
    if (rule != LabelCase::keep || merges_case(label, rule)) {
      group = by_folded.try_emplace(fold_case(label), group).first->second;
    }
    if (group == groups.size()) groups.emplace_back();
    groups[group].push_back(code);
  }
  if (groups.size() == codes.size()) return groups;

  const auto found = over_all_rows<occurrences, add_later>(table, input.program.sources.front());
  std::vector<std::string> merged;
  for (std::vector<Key>& group : groups) {
    if (group.size() == 1) continue;
    std::ranges::sort(group, [&](Key a, Key b) {
      return std::tie(found[b].rows, field.labels[a]) < std::tie(found[a].rows, field.labels[b]);
    });
    const std::string& common = field.labels[group[0]];
    if (!merges_case(common, rule)) {
      throw InputError(fmt::format(
          "Column {} has {} in {} and {} elsewhere, which differ only in case. "
          "Use --label-case merge if they are the same, or --label-case keep if they are not.",
          quote(field.name), quote(field.labels[group[1]]), table.place(found[group[1]].first_row),
          quote(common)));
    }
    merged.push_back(common);
  }
  notes.push_back(fmt::format("In column {}, labels that differ only in case were merged into {}.",
                              quote(field.name), quoted_list(merged)));
  return groups;
}

Levels text_levels(const Input& input, const Table& table, const std::vector<Key>& codes,
                   std::vector<std::string>& notes) {
  const Field& field = field_of(input, table);
  // This refuses a code that has no label.
  if (!codes.empty()) label_of(input, table, codes.back());
  auto groups = group_by_case(input, table, codes, notes);
  if (!field.labels_in_order) {
    // The spelling that happens to be commonest must not decide the reference.
    const bool merged = groups.size() < codes.size();
    std::vector<std::pair<std::string, std::vector<Key>>> sortable;
    for (std::vector<Key>& group : groups) {
      const std::string& label = field.labels[group[0]];
      sortable.emplace_back(merged && truth_of(label) ? fold_case(label) : label, std::move(group));
    }
    std::ranges::sort(sortable);
    for (std::size_t i = 0; i < groups.size(); ++i) groups[i] = std::move(sortable[i].second);
  }
  Levels levels;
  for (const std::vector<Key>& group : groups) {
    for (const Key code : group) levels.keys.emplace_back(code, levels.labels.size());
    levels.labels.push_back(field.labels[group[0]]);
  }
  return levels;
}

/// The one level, if there is just one, that each alias stands for.
template <class Alias>
class UniqueLevels {
 public:
  void add(const Alias& alias, std::int32_t level) {
    const auto [entry, added] = levels.try_emplace(alias, level);
    if (!added) entry->second = LevelMap::unknown;
  }
  std::int32_t operator[](const Alias& alias) const {
    const auto entry = levels.find(alias);
    return entry == levels.end() ? LevelMap::unknown : entry->second;
  }

  std::map<Alias, std::int32_t> levels;
};

/// As `label_number`, but yes and no count too.
std::optional<double> number_or_truth(std::string_view label) {
  if (const auto truth = truth_of(label)) return *truth ? 1 : 0;
  return parse_number(label);
}

LevelMap match_numbers(const std::vector<std::string>& levels, ColumnType type) {
  UniqueLevels<Key> by_number;
  for (std::size_t level = 0; level < levels.size(); ++level) {
    const std::string& label = levels[level];
    const auto number = type == ColumnType::boolean ? number_or_truth(label) : label_number(label);
    if (number) by_number.add(key_of(*number), level);
  }
  // Of "1" and "01", the number 1 means the first.
  for (std::size_t level = 0; level < levels.size(); ++level) {
    const auto number = parse_number(levels[level]);
    if (number && number_label(*number) == levels[level]) by_number.levels[key_of(*number)] = level;
  }
  return LevelMap({by_number.levels.begin(), by_number.levels.end()});
}

LevelMap match_labels(const std::vector<std::string>& levels, const Recipe& recipe,
                      const std::vector<std::string>& labels) {
  const ColumnType trained = recipe.sources.front().type;
  const LevelMap by_number = match_numbers(levels, trained);
  UniqueLevels<std::string> exact;
  UniqueLevels<std::string> folded;
  for (std::size_t level = 0; level < levels.size(); ++level) {
    exact.add(levels[level], level);
    if (merges_case(levels[level], recipe.label_case)) folded.add(fold_case(levels[level]), level);
  }
  std::vector<std::pair<Key, std::int32_t>> keys;
  for (std::size_t code = 0; code < labels.size(); ++code) {
    const std::string& label = labels[code];
    std::int32_t level = exact[label];
    if (level == LevelMap::unknown && !folded.levels.empty()) level = folded[fold_case(label)];
    if (level == LevelMap::unknown && trained != ColumnType::category) {
      const auto number =
          trained == ColumnType::boolean ? number_or_truth(label) : label_number(label);
      if (number) level = by_number[key_of(*number)];
    }
    keys.emplace_back(code, level);
  }
  return LevelMap(std::move(keys));
}

}  // namespace

std::size_t Levels::find(std::string_view label, std::string_view variable) const {
  if (const auto level = match_name(label, labels)) return *level;
  if (const auto number = label_number(trim(label))) {
    const std::int32_t level = match_numbers(labels, ColumnType::number)[key_of(*number)];
    if (level != LevelMap::unknown) return level;
  }
  throw InputError(unknown_name(label, labels, "level", " of " + quote(variable)));
}

void Levels::make_first(std::size_t level) {
  const auto moved = static_cast<std::int32_t>(level);
  std::rotate(labels.begin(), labels.begin() + moved, labels.begin() + moved + 1);
  for (auto& [key, index] : keys) {
    if (index <= moved) index = index == moved ? 0 : index + 1;
  }
}

std::string label_of(const Input& input, const Table& table, Key key) {
  if (input.program.type == ColumnType::boolean) return key == 0 ? "FALSE" : "TRUE";
  if (!input.is_text()) return number_label(number_of(key));
  const Field& field = field_of(input, table);
  if (static_cast<std::size_t>(key) >= field.labels.size()) {
    throw InputError(fmt::format("Column {} has the code {}, but only {}.", quote(field.name), key,
                                 counted(field.labels.size(), "label")));
  }
  return field.labels[key];
}

Levels fix_levels(const Input& input, const Table& table, std::vector<Key> keys,
                  std::vector<std::string>& notes) {
  if (input.labels_are_levels) {
    // This refuses a code that has no label.
    if (!keys.empty()) label_of(input, table, keys.back());
    Levels given;
    given.labels = field_of(input, table).labels;
    for (std::size_t code = 0; code < given.labels.size(); ++code)
      given.keys.emplace_back(code, code);
    return given;
  }
  if (input.is_text()) return text_levels(input, table, keys, notes);
  std::ranges::sort(keys, {}, number_of);
  Levels levels;
  for (const Key key : keys) {
    if (std::abs(number_of(key)) >= exact_whole_numbers) {
      throw InputError(
          fmt::format("{} has numbers too long to be told apart as levels. Store them as text.",
                      quote(input.name)));
    }
    levels.keys.emplace_back(key, levels.labels.size());
    levels.labels.push_back(label_of(input, table, key));
  }
  return levels;
}

LevelMap match_levels(const Input& input, const Table& table,
                      const std::vector<std::string>& levels) {
  return input.is_text() ? match_labels(levels, *input.recipe, field_of(input, table).labels)
                         : match_numbers(levels, input.program.type);
}

}  // namespace oddsmith
