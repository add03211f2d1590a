#pragma once

#include <cstddef>
#include <string_view>

#include "design/encoding.hpp"

namespace oddsmith {

/// Whether `outer` is an interaction of all that `inner` holds, and more.
bool contains(const Encoding& encoding, const Term& outer, const Term& inner);

/// The term that a user means: by its label, however spaced; with an interaction's parts in any
/// order; or by the column that only it reads, as `rank` for `factor(rank)`. Throws InputError.
std::size_t find_term(const Encoding& encoding, std::string_view name);

/// Whether a term is a single numeric column that can change while all the others stay as they are.
bool stands_alone(const Encoding& encoding, std::size_t term);

}  // namespace oddsmith
