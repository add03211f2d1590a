#pragma once

#include <functional>
#include <string>

namespace oddsmith::testing {

/// The message of the InputError that `work` throws, or "(no refusal)".
std::string refusal(const std::function<void()>& work);

}  // namespace oddsmith::testing
