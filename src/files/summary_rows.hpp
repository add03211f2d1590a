#pragma once

#include <span>
#include <string>
#include <vector>

#include "files/layout.hpp"

// Rows that speak of the data and are not data.

namespace oddsmith::files {

/// Removes remarks such as "Source: ..." from the end of a table's last rows, none of which is
/// empty. Returns a note if there were any.
std::string drop_footer(std::vector<Row>& rows, const Layout& layout, const PlaceNames& place);

/// Throws InputError if one of a table's first or last rows holds totals or means of the others.
/// A label that is found among the `accepted` rows is taken for a real one.
void refuse_totals(std::span<const Row> rows, std::span<const Row> accepted,
                   const PlaceNames& place);

}  // namespace oddsmith::files
