#include "support/refusal.hpp"

#include "oddsmith/error.hpp"

namespace oddsmith::testing {

std::string refusal(const std::function<void()>& work) {
  try {
    work();
  } catch (const InputError& error) {
    return error.what();
  }
  return "(no refusal)";
}

}  // namespace oddsmith::testing
