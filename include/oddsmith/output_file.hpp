#pragma once

#include <filesystem>
#include <string_view>

namespace oddsmith {

/// A file that appears whole or not at all: nothing at `path` changes before `commit`. A file that
/// is replaced keeps its permissions, and a link keeps pointing at it. Devices and pipes are
/// written directly. Failures throw Error with the system's reason.
class OutputFile {
 public:
  explicit OutputFile(const std::filesystem::path& path);
  ~OutputFile();
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;

  void write(std::string_view bytes);
  void commit();

 private:
  std::filesystem::path path_;
  std::filesystem::path temporary_;
  int descriptor_ = -1;
  bool direct_ = false;
};

}  // namespace oddsmith
