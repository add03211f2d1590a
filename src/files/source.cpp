#include "files/source.hpp"

#include <fmt/core.h>

#include <array>
#include <optional>

#include "base/text.hpp"
#include "oddsmith/error.hpp"

namespace oddsmith::files {
namespace {

using namespace std::string_view_literals;

std::optional<Package> package_of(std::string_view start) {
  // Before version 13, Stata's files start with a release, a byte order and a 1.
  const bool old_stata = start.size() > 4 && start[0] >= 104 && start[0] <= 115 &&
                         (start[1] == 1 || start[1] == 2) && start[2] == 1;
  if (old_stata || start.starts_with("<stata_dta>")) return Package::stata;
  if (start.starts_with("$FL2") || start.starts_with("$FL3")) return Package::spss;
  if (start.find("SPSS PORT FILE") < 80) return Package::spss_portable;
  if (start.find("\xC2\xEA\x81\x60\xB3\x14\x11\xCF") == 12) return Package::sas;
  if (start.starts_with("HEADER RECORD*******LIB")) return Package::sas_transport;
  return std::nullopt;
}

void refuse_unsupported(const Input& input) {
  struct Format {
    std::string_view signature;
    std::string_view message;
  };
  static constexpr std::string_view r_data = "an R data file. Save the table as CSV or Parquet";
  static constexpr std::string_view archive = "an archive of another kind. Unpack it first";
  static constexpr std::array<Format, 10> formats{{
      {"\xD0\xCF\x11\xE0",
       "an old .xls workbook, or one with a password. Save it as .xlsx without a password"},
      {"FEA1", "a Feather file of version 1. Save it as version 2 or as Parquet"},
      {"PARE", "an encrypted Parquet file. Save it without encryption"},
      {"X\n\0\0\0"sv, r_data},
      {"RDX3\nX", r_data},
      {"\xFD\x37zXZ", archive},
      {"7z\xBC\xAF", archive},
      {"Rar!\x1A", archive},
      {"%PDF-", "a PDF document. Save the table as CSV"},
      {"SQLite format 3", "a database. Export the table as CSV"},
  }};
  const std::string_view start = input.signature();
  for (const Format& format : formats) {
    // A header may start with "PARENT", but text has no control characters so early.
    const bool binary = start.find('\0') != std::string_view::npos || format.signature.size() > 4;
    if (binary && start.starts_with(format.signature)) {
      throw InputError(fmt::format("Cannot read {}: it is {}.", input.name(), format.message));
    }
  }
  if (start.find("ustar\0"sv) == 257 || start.find("ustar  \0"sv) == 257) {
    throw InputError(fmt::format("Cannot read {}: it is {}.", input.name(), archive));
  }
}

/// Refuses the options that were given and that `applicable` does not list.
void allow_only(const ReadOptions& options, std::string_view applicable, std::string_view format) {
  for (const auto& [name, value] : {std::pair{"--encoding", &options.encoding},
                                    {"--delimiter", &options.delimiter},
                                    {"--decimal", &options.decimal},
                                    {"--sheet", &options.sheet}}) {
    if (!value->empty() && applicable.find(name) == std::string_view::npos) {
      throw InputError(fmt::format("{} does not apply to {}. Leave it out.", name, format));
    }
  }
}

}  // namespace

char decimal_named(const std::string& option) {
  if (option.empty()) return 0;
  if (option == "." || option == "point" || option == "dot") return '.';
  if (option == "," || option == "comma") return ',';
  throw InputError(fmt::format("{} cannot be a decimal mark. Give --decimal '.' or --decimal ','.",
                               quote(option)));
}

std::unique_ptr<Source> open_source(const std::filesystem::path& path, const ReadOptions& options,
                                    bool once) {
  if (std::error_code error; path != "-" && std::filesystem::is_directory(path, error)) {
    allow_only(options, "", "a folder of Parquet files");
    return open_parquet(path);
  }
  Input input(path);
  const std::string_view start = input.signature();
  const bool binary = start.find('\0') != std::string_view::npos;
  if (binary && start.starts_with("PAR1")) {
    allow_only(options, "", "a Parquet file");
    return open_parquet(std::move(input));
  }
  if (start.starts_with("ARROW1\0"sv) || start.starts_with("\xFF\xFF\xFF\xFF")) {
    allow_only(options, "", "an Arrow file");
    return open_arrow(std::move(input));
  }
  if (start.starts_with("PK\3\4")) {
    allow_only(options, "--sheet --decimal", "a workbook");
    return open_workbook(std::move(input), options);
  }
  if (const auto package = package_of(start)) {
    allow_only(options, "--encoding", "a Stata, SPSS or SAS file");
    return open_package_file(std::move(input), *package, options);
  }
  refuse_unsupported(input);
  allow_only(options, "--encoding --delimiter --decimal", "a text file");
  if (!once) input.keep();
  return open_text(std::move(input), options);
}

}  // namespace oddsmith::files
