#include "fixture.hpp"

#include <arrow/util/compression.h>
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <fstream>
#include <sstream>
#include <thread>

#include "oddsmith/runtime.hpp"

namespace oddsmith::testing {

FileTest::FileTest() {
  std::string name = ::testing::TempDir() + "oddsmith files XXXXXX";
  folder = mkdtemp(name.data());
}

FileTest::~FileTest() {
  std::error_code ignored;
  std::filesystem::remove_all(folder, ignored);
  set_threads(0);
}

std::filesystem::path FileTest::save(std::string_view bytes, const std::string& name) const {
  std::filesystem::create_directories((folder / name).parent_path());
  std::ofstream(folder / name, std::ios::binary) << bytes;
  return folder / name;
}

Table FileTest::read(std::string_view bytes, const ReadOptions& options,
                     const ColumnChooser& choose) const {
  return read_table(save(bytes), options, choose);
}

std::string FileTest::refusal_of(std::string_view bytes, const ReadOptions& options,
                                 const ColumnChooser& choose) const {
  return refusal([&] { read(bytes, options, choose); });
}

ColumnChooser needing(ColumnNeeds needs) {
  return [needs = std::move(needs)](const std::vector<std::string>&) { return needs; };
}

std::string contents(const std::filesystem::path& path) {
  std::ostringstream bytes;
  bytes << std::ifstream(path, std::ios::binary).rdbuf();
  return bytes.str();
}

std::string lines(std::size_t count, const std::function<std::string(std::size_t)>& line) {
  std::string text;
  for (std::size_t i = 0; i < count; ++i) text += line(i) + '\n';
  return text;
}

std::string compressed(std::string_view bytes, const std::string& codec) {
  using arrow::util::Codec;
  const auto packer = Codec::Create(Codec::GetCompressionType(codec).ValueOrDie(), 1).ValueOrDie();
  const auto* data = reinterpret_cast<const std::uint8_t*>(bytes.data());
  std::string packed(packer->MaxCompressedLen(bytes.size(), data), '\0');
  auto* out = reinterpret_cast<std::uint8_t*>(packed.data());
  packed.resize(packer->Compress(bytes.size(), data, packed.size(), out).ValueOrDie());
  return packed;
}

void with_standard_input(std::string_view bytes, const std::function<void()>& work) {
  std::array<int, 2> ends{};
  ASSERT_EQ(pipe(ends.data()), 0);
  const int before = dup(STDIN_FILENO);
  dup2(ends[0], STDIN_FILENO);
  close(ends[0]);
  const std::jthread feeder([&] {
    EXPECT_EQ(write(ends[1], bytes.data(), bytes.size()), std::ssize(bytes));
    close(ends[1]);
  });
  EXPECT_NO_THROW(work());
  dup2(before, STDIN_FILENO);
  close(before);
}

}  // namespace oddsmith::testing
