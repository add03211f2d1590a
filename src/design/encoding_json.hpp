#pragma once

#include <nlohmann/json_fwd.hpp>

#include "design/encoding.hpp"

namespace oddsmith {

nlohmann::ordered_json encoding_to_json(const Encoding& encoding);

/// Gives back exactly the encoding that was written. Throws InputError if it has been damaged.
Encoding encoding_from_json(const nlohmann::ordered_json& json);

}  // namespace oddsmith
