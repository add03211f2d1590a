#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <limits>
#include <string>
#include <vector>

#include "design/frame.hpp"
#include "support/refusal.hpp"

namespace oddsmith::testing {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using Numbers = std::vector<double>;
using Labels = std::vector<std::string>;

inline constexpr double na = std::numeric_limits<double>::quiet_NaN();

/// What a reader gives for a whole table. Only `status` lists the rows that are not `ok`.
struct AllRows {
  std::vector<RowStatus> status;
  std::vector<Numbers> numbers;
  std::vector<Numbers> codes;
  Numbers offset;
  Numbers weight;
  Numbers outcome;
  Numbers failures;
  Numbers cluster;
};

AllRows read_all(const Frame& frame);

inline Frame learn(std::string_view formula, const Table& table, const ModelOptions& options = {}) {
  return Frame::learn(formula, table, options, Screening::full);
}

inline std::string refusal_of(std::string_view formula, const Table& table,
                              const ModelOptions& options = {}) {
  return refusal([&] { learn(formula, table, options); });
}

}  // namespace oddsmith::testing
