#include <iostream>
#include <oddsmith/files.hpp>
#include <oddsmith/oddsmith.hpp>

int main() try {
  const auto table = oddsmith::read_table("examples/anes96.csv");
  const auto fit = oddsmith::fit("vote ~ age + income", table, {.event = "Dole"});
  std::cout << fit.summary() << fit.test() << oddsmith::evaluate(fit, {.cutoff = "youden"});
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
