#include <fmt/core.h>
#include <sys/resource.h>

#include <csignal>
#include <cstdlib>
#include <iostream>

#include "base/parallel.hpp"
#include "fixture.hpp"
#include "oddsmith/error.hpp"

namespace oddsmith::testing {
namespace {

using Large = FileTest;

std::string long_text() {
  return "id,x,site\n" + lines(200'000, [](std::size_t i) {
           return fmt::format("{:07},{}.25,s{}", i, i, i / 30'000);
         });
}

TEST(Memory, TakesANumberAndAUnit) {
  EXPECT_EQ(parse_memory("500M"), 500U << 20U);
  EXPECT_EQ(parse_memory("1.5 GiB"), 3U << 29U);
  EXPECT_EQ(parse_memory("2gb"), 2U << 30U);
  for (const char* text : {"", "500", "G", "-1G", "0M", "2 goats", "1e30T"}) {
    EXPECT_THAT(refusal([&] { parse_memory(text); }), HasSubstr("500M")) << text;
  }
}

TEST_F(Large, RowsOnDiskEqualThoseInMemory) {
  const auto path = save(long_text());
  const Table held = read_table(path);
  const Table spilled = read_table(path, {.memory = 3'000'000});
  EXPECT_EQ(held.memory_limit, 0);
  EXPECT_EQ(spilled.memory_limit, 3'000'000);
  EXPECT_EQ(held.batch(0), held.batch(0));
  EXPECT_NE(spilled.batch(0), spilled.batch(0));
  ASSERT_EQ(spilled.batches(), held.batches());
  parallel_for(held.batches(),
               [&](std::size_t i) { EXPECT_EQ(spilled.batch(i)->rows, held.batch_rows(i)); });
  EXPECT_EQ(numbers(spilled, "x"), numbers(held, "x"));
  EXPECT_EQ(labels(spilled, "site"), labels(held, "site"));
}

TEST_F(Large, TheTemporaryFileHasNoNameAndAFullDiskIsExplained) {
  const auto path = save(long_text(), "in/data");
  const auto spill = [&] {
    setenv("TMPDIR", folder.c_str(), 1);
    const Table table = read_table(path, {.memory = 1});
    std::cerr << std::distance(std::filesystem::directory_iterator(folder), {}) << " entry. ";
    std::signal(SIGXFSZ, SIG_IGN);
    const rlimit limit{100'000, 100'000};
    setrlimit(RLIMIT_FSIZE, &limit);
    try {
      read_table(path, {.memory = 1});
    } catch (const Error& error) {
      std::cerr << error.what();
    }
    std::_Exit(0);
  };
  EXPECT_EXIT(spill(), ::testing::ExitedWithCode(0),
              "1 entry. Cannot write a temporary file in .*TMPDIR");
}

TEST_F(Large, LabelsBeyondTheMemoryAreRefused) {
  const std::string text =
      "id,y\n" + lines(300'000, [](std::size_t i) { return fmt::format("P{},1", i); });
  EXPECT_THAT(refusal_of(text, {.memory = 1'000'000}), HasSubstr("'id' has more distinct labels"));
}

TEST_F(Large, PiecesComeInOrderWithLabelsOfTheirOwn) {
  std::size_t next = 0;
  std::size_t pieces = 0;
  const auto check = [&](const Table& piece, std::size_t first_row) {
    EXPECT_EQ(first_row, next);
    EXPECT_EQ(numbers(piece, "x")[0], static_cast<double>(next) + 0.25);
    EXPECT_EQ(labels(piece, "id")[0], fmt::format("{:07}", next));
    EXPECT_EQ(labels(piece, "site")[0], fmt::format("s{}", next / 30'000));
    EXPECT_EQ(piece.fields()[piece.identifier("id")].labels.size(), piece.rows());
    EXPECT_EQ(piece.place(0), fmt::format("line {}", next + 2));
    next += piece.rows();
    ++pieces;
  };
  const auto notes =
      read_pieces(save(long_text() + ",,\n"), {},
                  needing({.numbers = {"x"}, .labels = {"site"}, .verbatim = {"id"}}), check);
  EXPECT_EQ(next, 200'000);
  EXPECT_GT(pieces, 2);
  EXPECT_THAT(notes, ElementsAre("Skipped 1 empty row."));
}

TEST_F(Large, PiecesStopAtAWordOrAChangeOfDecimalMark) {
  const auto refusal_with = [&](const std::string& text) {
    return refusal([&] {
      read_pieces(save(text), {}, needing({.numbers = {"x"}}), [](const Table&, std::size_t) {});
    });
  };
  EXPECT_THAT(refusal_with(long_text() + "1,high,s1\n"), HasSubstr("line 200002 has 'high'"));
  EXPECT_THAT(
      refusal_with("x\ty\n" + lines(200'000, [](std::size_t) { return "1.234\t1"; }) + "2,5\t1\n"),
      HasSubstr("--decimal ','"));
}

}  // namespace
}  // namespace oddsmith::testing
