#include "files/parquet_folder.hpp"

#include <arrow/util/uri.h>
#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "files/cell.hpp"
#include "files/input.hpp"
#include "oddsmith/error.hpp"

namespace oddsmith::files {
namespace {

namespace fs = std::filesystem;

/// The path with its numbers padded, so that it sorts as people count.
std::string natural_key(const fs::path& path) {
  std::string key;
  std::size_t digits = 0;
  for (const char c : path.string() + ' ') {
    if (!is_digit(c) && digits > 0 && digits < 20)
      key.insert(key.size() - digits, 20 - digits, '0');
    digits = is_digit(c) ? digits + 1 : 0;
    key += c;
  }
  return key;
}

void list_files(const fs::path& folder, ParquetFolder& result) {
  const auto options = fs::directory_options::follow_directory_symlink;
  for (fs::recursive_directory_iterator entry(folder, options); entry != end(entry); ++entry) {
    const std::string name = entry->path().filename().string();
    const std::string extension = lower_ascii(entry->path().extension().string());
    if (name == "_delta_log" || name == ".hoodie" || name.ends_with(".metadata.json")) {
      throw InputError(fmt::format(
          "{} is a Delta, Hudi or Iceberg table, whose files include deleted rows. Export it as "
          "plain Parquet.",
          quote(folder.string())));
    }
    if (name.starts_with('.') || (name.starts_with('_') && name.find('=') == std::string::npos)) {
      entry.disable_recursion_pending();
    } else if (!entry->is_directory()) {
      const bool parquet =
          extension == ".parquet" ||
          (entry->is_regular_file() && Input(entry->path()).signature().starts_with("PAR1"));
      parquet ? result.files.push_back(entry->path()) : result.skipped.push_back(name);
    }
  }
}

}  // namespace

ParquetFolder::ParquetFolder(const fs::path& folder) {
  try {
    list_files(folder, *this);
  } catch (const fs::filesystem_error& error) {
    throw InputError(
        fmt::format("Cannot read {}: {}.", quote(folder.string()), error.code().message()));
  }
  if (files.empty()) {
    throw InputError(fmt::format("{} is a folder without Parquet files. Name a data file.",
                                 quote(folder.string())));
  }
  std::ranges::sort(files, {}, natural_key);
  std::ranges::sort(skipped);

  for (const fs::path& file : files) {
    std::vector<std::string> own_keys;
    values.emplace_back();
    for (const fs::path& part : file.parent_path().lexically_relative(folder)) {
      const std::string name = part.string();
      const std::size_t mark = name.find('=');
      if (mark == std::string::npos) continue;
      const std::string value = arrow::util::UriUnescape(name.substr(mark + 1));
      own_keys.push_back(arrow::util::UriUnescape(name.substr(0, mark)));
      values.back().push_back(value == "__HIVE_DEFAULT_PARTITION__" ? "" : value);
    }
    if (values.size() == 1) keys = own_keys;
    if (own_keys != keys) {
      throw InputError(fmt::format("{} and {} lie in different kinds of subfolder. Move one.",
                                   quote(files[0].string()), quote(file.string())));
    }
  }
}

}  // namespace oddsmith::files
