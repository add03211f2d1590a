#include "oddsmith/model.hpp"

#include <fmt/core.h>

#include <cerrno>
#include <fstream>
#include <sstream>
#include <system_error>

#include "base/text.hpp"
#include "infer/predict.hpp"
#include "oddsmith/error.hpp"
#include "oddsmith/output_file.hpp"
#include "present/model_file.hpp"

namespace oddsmith {

Model Model::load(const std::filesystem::path& path) {
  const std::ifstream file(path, std::ios::binary);
  if (!file) {
    throw InputError(fmt::format("The model file {} cannot be read: {}.", quote(path.string()),
                                 std::generic_category().message(errno)));
  }
  std::ostringstream text;
  text << file.rdbuf();
  return from_json(text.view());
}

Model Model::from_json(std::string_view text) {
  return Model(std::make_shared<ModelState>(read_model(text)));
}

void Model::save(const std::filesystem::path& path) const {
  OutputFile file(path);
  file.write(to_json());
  file.commit();
}

std::string Model::to_json() const { return write_model(*state_); }

const ModelFacts& Model::facts() const { return state_->facts; }

ColumnNeeds Model::columns(const std::vector<std::string>& names, bool outcome) const {
  return columns_of(*state_->encoding, names, outcome);
}

Predictions Model::predict(const Table& table, const PredictOptions& options) const {
  return predict_rows(*state_, table, options);
}

}  // namespace oddsmith
