#include <csignal>
#include <tuple>

#include "base/spreadsheet.hpp"
#include "fixture.hpp"
#include "oddsmith/error.hpp"
#include "oddsmith/output_file.hpp"

namespace oddsmith::testing {
namespace {

namespace fs = std::filesystem;

class Writer : public FileTest {
 protected:
  /// Scores the first and last of three rows, twice over.
  void write(const fs::path& output, bool commit = true) const {
    const auto input = save("status,x\n=1+1,1\nskipped,2\nNA,3\n", "in/data.csv");
    const Predictions predictions{.classes = {"no", "yes, surely"},
                                  .row = {1, 3},
                                  .status = {RowStatus::ok, RowStatus::unseen_level},
                                  .predicted = {1, -1},
                                  .probability = {0.1 + 0.2, undefined},
                                  .conf_low = {1e-300, undefined},
                                  .conf_high = {1, undefined}};
    PredictionWriter writer(output, input, {"status"});
    read_pieces(input, {}, needing({.verbatim = {"status"}}), [&](const Table& piece, std::size_t) {
      writer.write(piece, 0, predictions);
      writer.write(piece, 3, predictions);
    });
    if (commit) writer.commit();
  }

  std::ptrdiff_t entries() const { return std::distance(fs::directory_iterator(folder), {}); }
};

TEST_F(Writer, CsvHasFullPrecisionAndNoFormulas) {
  write(folder / "out.csv");
  EXPECT_EQ(contents(folder / "out.csv"),
            "row,input_status,status,predicted,probability,conf_low,conf_high\n"
            "1,'=1+1,ok,\"yes, surely\",0.30000000000000004,1e-300,1\n"
            "3,NA,unseen_level,,,,\n"
            "4,'=1+1,ok,\"yes, surely\",0.30000000000000004,1e-300,1\n"
            "6,NA,unseen_level,,,,\n");
}

TEST_F(Writer, TheNameChoosesTheFormat) {
  for (const auto& [name, start] : {std::pair{"out.parquet", "PAR1"},
                                    {"out.csv.gz", "\x1F\x8B"},
                                    {"out.CSV.zst", "\x28\xB5"},
                                    {"out.tsv", "row\t"}}) {
    write(folder / name);
    EXPECT_TRUE(contents(folder / name).starts_with(start)) << name;
    const Table table = read_table(folder / name);
    EXPECT_THAT(numbers(table, "row"), ElementsAre(1, 3, 4, 6));
    EXPECT_THAT(numbers(table, "probability"), ElementsAre(0.1 + 0.2, IsNan(), 0.1 + 0.2, IsNan()));
    EXPECT_THAT(labels(table, "predicted"),
                ElementsAre("yes, surely", missing_label, "yes, surely", missing_label));
  }
  EXPECT_THAT(refusal([&] { write(folder / "out.xlsx"); }), HasSubstr("cannot be written as"));
}

TEST_F(Writer, EachClassHasAColumn) {
  PredictionWriter writer(folder / "out.csv", folder / "in.csv");
  writer.write({}, 0,
               {.family = Family::multinomial,
                .classes = {"a", "b"},
                .row = {1},
                .status = {RowStatus::ok},
                .predicted = {1},
                .probabilities = {{0.25}, {0.75}}});
  writer.commit();
  EXPECT_EQ(contents(folder / "out.csv"),
            "row,status,predicted,probability_a,probability_b\n1,ok,b,0.25,0.75\n");
}

TEST_F(Writer, NothingChangesBeforeTheCommit) {
  for (const char* name : {"out.csv", "out.parquet"}) {
    write(save("old", name), false);
    EXPECT_EQ(contents(folder / name), "old");
  }
  EXPECT_EQ(entries(), 3);
}

TEST_F(Writer, TheInputIsNeverOverwritten) {
  const auto input = save("x\n1\n", "in/data.csv");
  fs::create_symlink(input, folder / "soft");
  fs::create_hard_link(input, folder / "hard");
  fs::create_directory_symlink(folder / "in", folder / "door");
  for (const char* name : {"in/../in/data.csv", "soft", "hard", "door/data.csv"}) {
    EXPECT_THAT(refusal([&] { refuse_overwriting(input, folder / name); }),
                HasSubstr("also the input"));
  }
  for (const char* name : {"in/new.parquet", "door/new.parquet", "hard"}) {
    EXPECT_THAT(refusal([&] { refuse_overwriting(folder / "in", folder / name); }),
                HasSubstr("input folder"));
  }
  EXPECT_NO_THROW(refuse_overwriting(folder / "in", folder / "inner.csv"));
}

TEST_F(Writer, AReplacedFileKeepsItsPermissionsAndLinks) {
  const auto target = save("old", "target");
  fs::permissions(target, fs::perms::owner_read | fs::perms::owner_write);
  fs::create_symlink("target", folder / "link");
  OutputFile file(folder / "link");
  file.write("new");
  file.commit();
  EXPECT_EQ(contents(target), "new");
  EXPECT_TRUE(fs::is_symlink(folder / "link"));
  EXPECT_EQ(fs::status(target).permissions(), fs::perms::owner_read | fs::perms::owner_write);
  EXPECT_EQ(entries(), 2);
}

TEST_F(Writer, AKilledProcessLeavesNothing) {
  const auto die = [&] {
    OutputFile file(folder / "out");
    file.write("half");
    std::raise(SIGKILL);
  };
  EXPECT_EXIT(die(), ::testing::KilledBySignal(SIGKILL), "");
  EXPECT_EQ(entries(), 0);
}

TEST_F(Writer, FailuresGiveTheReason) {
  EXPECT_THAT(refusal([&] { const OutputFile file(folder / "absent" / "out"); }),
              HasSubstr("No such file"));
  EXPECT_THAT([] { OutputFile("/dev/full").write("x"); },
              ::testing::ThrowsMessage<Error>(HasSubstr("No space")));
}

TEST(CsvCell, NeutralisesFormulasAndLeavesNumbers) {
  for (const std::string text : {"=A1", "+A1", "-1+A1", "@SUM(A1)", " =A1", "＝A1"}) {
    EXPECT_EQ(csv_cell(text), "'" + text);
  }
  for (const char* text : {"-1.5", "+3", "-", "a=b", ""}) EXPECT_EQ(csv_cell(text), text);
  EXPECT_EQ(csv_cell("a;=B1"), "\"a;=B1\"");
  EXPECT_EQ(csv_cell("=\"a\"\n"), "\"'=\"\"a\"\"\n\"");
}

}  // namespace
}  // namespace oddsmith::testing
