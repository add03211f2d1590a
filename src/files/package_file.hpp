#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "files/input.hpp"

namespace oddsmith::files {

enum class Package { stata, spss, spss_portable, sas, sas_transport };

/// A missing value is NaN, whatever the variable's type.
using PackageValue = std::variant<double, std::string>;

struct Variable {
  std::string name;
  std::string format;
  bool text = false;
  std::map<PackageValue, std::string> value_labels;
};

/// A Stata, SPSS or SAS file, read by ReadStat.
class PackageFile {
 public:
  using Visitor = std::function<void(std::size_t variable, const PackageValue& value)>;

  PackageFile(Input input, Package package, std::string encoding);

  const std::vector<Variable>& variables() const { return variables_; }
  /// Visits the values of the wanted variables, row by row.
  void visit(const std::vector<bool>& wanted, const Visitor& visitor) const;

 private:
  struct Pass;
  void run(Pass& pass) const;

  std::string name_;
  std::shared_ptr<const Descriptor> file_;
  Package package_;
  std::string encoding_;
  std::vector<Variable> variables_;
};

}  // namespace oddsmith::files
