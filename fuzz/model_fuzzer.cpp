// Any text is either refused, or is a model that scores rows and survives being saved again.

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <string>
#include <vector>

#include "oddsmith/error.hpp"
#include "oddsmith/model.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using Numbers = std::vector<double>;
  oddsmith::Table table;
  table.add("x", Numbers{0.5, 2, NAN, 1e9})
      .add("z", Numbers{3, 1, 0, -2})
      .add("g", std::vector<std::string>{"a", "b", "c", "new"});
  try {
    const auto model = oddsmith::Model::from_json({reinterpret_cast<const char*>(data), size});
    const std::string saved = model.to_json();
    if (oddsmith::Model::from_json(saved).to_json() != saved) std::abort();
    model.predict(table);
  } catch (const oddsmith::InputError&) {
    return 0;
  }
  return 0;
}
