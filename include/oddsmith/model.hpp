#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "oddsmith/options.hpp"
#include "oddsmith/results.hpp"
#include "oddsmith/table.hpp"

namespace oddsmith {

struct ModelState;

/// What is needed to score new rows. It holds no training rows.
class Model {
 public:
  explicit Model(std::shared_ptr<const ModelState> state) : state_(std::move(state)) {}

  static Model load(const std::filesystem::path& path);
  static Model from_json(std::string_view text);
  /// Replaces the file in one step, so that it is never half-written.
  void save(const std::filesystem::path& path) const;
  std::string to_json() const;

  const ModelFacts& facts() const;
  /// The columns that `predict` reads, or with `outcome` those that `evaluate` reads.
  ColumnNeeds columns(const std::vector<std::string>& names, bool outcome = false) const;

  Predictions predict(const Table& table, const PredictOptions& options = {}) const;

  const ModelState& state() const { return *state_; }

 private:
  std::shared_ptr<const ModelState> state_;
};

}  // namespace oddsmith
