#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace oddsmith::files {

/// The files of a table that Spark, Hive or Arrow wrote as a folder.
struct ParquetFolder {
  explicit ParquetFolder(const std::filesystem::path& folder);

  /// In natural order: part-2 before part-10.
  std::vector<std::filesystem::path> files;
  /// The columns that subfolders such as `site=B` stand for, and their values for each file.
  std::vector<std::string> keys;
  std::vector<std::vector<std::string>> values;
  std::vector<std::string> skipped;
};

}  // namespace oddsmith::files
