#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

#include "oddsmith/files.hpp"
#include "support/columns.hpp"
#include "support/refusal.hpp"

namespace oddsmith::testing {

using ::testing::AllOf;
using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::IsNan;

/// Gives each test a folder of its own.
class FileTest : public ::testing::Test {
 protected:
  FileTest();
  ~FileTest() override;

  std::filesystem::path save(std::string_view bytes, const std::string& name = "data") const;
  Table read(std::string_view bytes, const ReadOptions& options = {},
             const ColumnChooser& choose = {}) const;
  std::string refusal_of(std::string_view bytes, const ReadOptions& options = {},
                         const ColumnChooser& choose = {}) const;

  std::filesystem::path folder;
};

ColumnChooser needing(ColumnNeeds needs);
std::string contents(const std::filesystem::path& path);
/// `line(0)` to `line(count - 1)`, each with a line end.
std::string lines(std::size_t count, const std::function<std::string(std::size_t)>& line);
std::string compressed(std::string_view bytes, const std::string& codec);
/// Runs `work` with a pipe that holds `bytes` as standard input.
void with_standard_input(std::string_view bytes, const std::function<void()>& work);

}  // namespace oddsmith::testing
