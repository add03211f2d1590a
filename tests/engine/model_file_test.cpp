#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "engine/data.hpp"
#include "support/refusal.hpp"

namespace oddsmith::testing {
namespace {

using ::testing::HasSubstr;
using Json = nlohmann::ordered_json;

class ModelFile : public ::testing::Test {
 protected:
  Table table = simulate(200, 1).table();
  Model model = fit("y ~ ns(x, 2) + z + I(2 * z) + factor(g)", table, {.prevalence = 0.1}).model();
  std::string text = model.to_json();
};

TEST_F(ModelFile, RoundTripsExactly) {
  const Model loaded = Model::from_json(text);
  EXPECT_EQ(loaded.to_json(), text);
  EXPECT_EQ(loaded.predict(table).conf_low, model.predict(table).conf_low);
  EXPECT_EQ(loaded.facts().prevalence, 0.1);
}

TEST_F(ModelFile, DoesNotGrowWithTheRows) {
  const Fit large = fit("y ~ ns(x, 2) + z + I(2 * z) + factor(g)", simulate(20'000, 1).table());
  EXPECT_LT(large.model().to_json().size(), text.size() + 300);
}

TEST_F(ModelFile, ANewerOneAsksForAnUpgrade) {
  Json json = Json::parse(text);
  json["format_version"] = 2;
  EXPECT_THAT(refusal([&] { Model::from_json(json.dump()); }), HasSubstr("Upgrade"));
}

TEST_F(ModelFile, DamageIsRefused) {
  EXPECT_THAT(refusal([&] { Model::from_json(text.substr(0, text.size() / 2)); }),
              HasSubstr("cut short"));
  EXPECT_THAT(refusal([] { Model::from_json(std::string(100'000, '[')); }), HasSubstr("damaged"));
  const std::vector<std::pair<const char*, Json>> edits{{"/parameters/0", "one"},
                                                        {"/covariance/1", Json::array()},
                                                        {"/coefficients/1/estimate", 0.5},
                                                        {"/basis/aliased/0/column", 99},
                                                        {"/basis/sizes/0", 0},
                                                        {"/training/prevalence", 2},
                                                        {"/encoding", nullptr}};
  for (const auto& [place, value] : edits) {
    Json json = Json::parse(text);
    json.at(Json::json_pointer(place)) = value;
    EXPECT_THAT(refusal([&] { Model::from_json(json.dump()); }), HasSubstr("damaged")) << place;
  }
}

}  // namespace
}  // namespace oddsmith::testing
