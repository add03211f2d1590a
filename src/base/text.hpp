#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace oddsmith {

bool is_utf8(std::string_view text);
/// Unicode's composed form. Throws InputError unless the text is UTF-8.
std::string nfc(std::string_view text);
/// The composed form with letter case and width removed, for comparing.
std::string fold_case(std::string_view text);
/// Without spaces at either end, no-break and ideographic spaces and NUL padding included.
std::string_view trim(std::string_view text);

/// A number as R labels a level: 15 significant digits, or more where those would not tell it from
/// its neighbours.
std::string number_label(double value);
/// The number that the whole text spells, if it does.
std::optional<double> parse_number(std::string_view text);
/// "1,234,567"
std::string count_text(double count);
/// "1 row", "2 rows"
std::string counted(double count, std::string_view noun);
/// The text in single quotes, cut short if it is long.
std::string quote(std::string_view text);
/// "'a', 'b' and 'c'", or "'a', 'b' and 7 more" past `most`.
std::string quoted_list(std::span<const std::string> items, std::size_t most = 6);

/// The index of an exact match, else of the only match ignoring case and outer spaces.
std::optional<std::size_t> match_name(std::string_view name, std::span<const std::string> names);
/// As `match_name`, but throws InputError with the nearest names. `kind` is a noun: "column".
std::size_t find_name(std::string_view name, std::span<const std::string> names,
                      std::string_view kind);
/// The message of that error. `where` follows the name: " in column 'site'".
std::string unknown_name(std::string_view name, std::span<const std::string> names,
                         std::string_view kind, std::string_view where = {});

}  // namespace oddsmith
