#include <arrow/array/array_base.h>
#include <arrow/io/memory.h>
#include <arrow/ipc/writer.h>
#include <arrow/json/from_string.h>
#include <arrow/table.h>
#include <fmt/core.h>
#include <parquet/arrow/writer.h>

#include <cmath>

#include "fixture.hpp"

namespace oddsmith::testing {
namespace {

using Columns = std::vector<std::pair<std::string, std::shared_ptr<arrow::Array>>>;

std::shared_ptr<arrow::Array> array(const std::shared_ptr<arrow::DataType>& type,
                                    const std::string& json) {
  return arrow::json::ArrayFromJSONString(type, json).ValueOrDie();
}

std::shared_ptr<arrow::Array> categorical(const std::shared_ptr<arrow::DataType>& type,
                                          const std::string& codes, const std::string& entries) {
  return arrow::json::DictArrayFromJSONString(arrow::dictionary(arrow::int8(), type), codes,
                                              entries)
      .ValueOrDie();
}

std::shared_ptr<arrow::Table> table_of(const Columns& columns) {
  arrow::FieldVector fields;
  arrow::ArrayVector arrays;
  for (const auto& [name, values] : columns) {
    fields.push_back(arrow::field(name, values->type()));
    arrays.push_back(values);
  }
  return arrow::Table::Make(arrow::schema(fields), arrays);
}

std::string parquet_of(const Columns& columns, std::int64_t group_rows = 2) {
  const auto sink = arrow::io::BufferOutputStream::Create().ValueOrDie();
  EXPECT_TRUE(
      parquet::arrow::WriteTable(*table_of(columns), arrow::default_memory_pool(), sink, group_rows,
                                 parquet::default_writer_properties(),
                                 parquet::ArrowWriterProperties::Builder().store_schema()->build())
          .ok());
  return sink->Finish().ValueOrDie()->ToString();
}

std::string arrow_of(const Columns& columns, bool stream) {
  const auto table = table_of(columns);
  const auto sink = arrow::io::BufferOutputStream::Create().ValueOrDie();
  const auto writer = (stream ? arrow::ipc::MakeStreamWriter(sink, table->schema())
                              : arrow::ipc::MakeFileWriter(sink, table->schema()))
                          .ValueOrDie();
  EXPECT_TRUE(writer->WriteTable(*table, 2).ok() && writer->Close().ok());
  return sink->Finish().ValueOrDie()->ToString();
}

std::vector<std::string> every_format() {
  const Columns columns{
      {"nested",
       array(arrow::struct_({arrow::field("a", arrow::int8()), arrow::field("b", arrow::int8())}),
             "[[1,2],[1,2],null]")},
      {"x", array(arrow::float64(), "[null, 1.5, -99]")},
      {"id", array(arrow::int64(), "[9007199254740993, null, 3]")},
      {"small", array(arrow::int8(), "[1, null, 3]")},
      {"price", array(arrow::decimal128(6, 2), R"(["1.10", "2.25", null])")},
      {"flag", array(arrow::boolean(), "[true, false, null]")},
      {"text", array(arrow::utf8(), R"([" 01", "NA", "02"])")},
      {"level", categorical(arrow::utf8(), "[1, 1, 0]", R"(["low", "high"])")},
      {"rank", categorical(arrow::int32(), "[1, 0, 1]", "[9, 10]")},
      {"day", array(arrow::date32(), "[19782, 0, null]")},
      {"__index_level_0__", array(arrow::int64(), "[5, 6, 7]")}};
  return {parquet_of(columns), arrow_of(columns, false), arrow_of(columns, true)};
}

using Columnar = FileTest;

TEST_F(Columnar, EveryTypeIsRead) {
  for (const std::string& file : every_format()) {
    const Table table = read(file);
    EXPECT_EQ(table.names().size(), 10);
    EXPECT_EQ(table.fields()[0].type, ColumnType::unread);
    EXPECT_THAT(numbers(table, "x"), ElementsAre(IsNan(), 1.5, -99));
    EXPECT_THAT(numbers(table, "id"), ElementsAre(0x1p53, IsNan(), 3));
    EXPECT_THAT(numbers(table, "small"), ElementsAre(1, IsNan(), 3));
    EXPECT_THAT(numbers(table, "price"), ElementsAre(1.1, 2.25, IsNan()));
    EXPECT_THAT(numbers(table, "flag"), ElementsAre(1, 0, IsNan()));
    EXPECT_THAT(labels(table, "text"), ElementsAre("01", missing_label, "02"));
    EXPECT_THAT(labels(table, "level"), ElementsAre("high", "high", "low"));
    EXPECT_THAT(table.fields()[table.find("level")].labels, ElementsAre("low", "high"));
    EXPECT_THAT(table.fields()[table.find("rank")].labels, ElementsAre("9", "10"));
    EXPECT_THAT(labels(table, "day"), ElementsAre("2024-02-29", "1970-01-01", missing_label));
    EXPECT_TRUE(table.fields()[table.find("day")].dates);
    EXPECT_EQ(table.place(2), "row 3");
  }
}

TEST_F(Columnar, NeedsAndMissingValuesApply) {
  for (const std::string& file : every_format()) {
    const Table table = read(
        file, {.na = {"-99"}, .memory = 1},
        needing({.any_type = {"x"}, .numbers = {"text"}, .labels = {"small"}, .verbatim = {"id"}}));
    EXPECT_THAT(numbers(table, "x"), ElementsAre(IsNan(), 1.5, IsNan()));
    EXPECT_THAT(numbers(table, "text"), ElementsAre(1, IsNan(), 2));
    EXPECT_THAT(labels(table, "small"), ElementsAre("1", missing_label, "3"));
    EXPECT_THAT(labels(table, "id"), ElementsAre("9007199254740993", missing_label, "3"));
    EXPECT_THAT(numbers(read(file, {.memory = 1}), "small"), ElementsAre(1, IsNan(), 3));
    EXPECT_THAT(refusal_of(file, {}, needing({{"nested"}})), HasSubstr("'nested' holds lists"));
    EXPECT_THAT(refusal_of(file, {.delimiter = ";"}), HasSubstr("does not apply"));
    EXPECT_THAT(refusal_of(file.substr(0, file.size() - 30)), HasSubstr("Cannot read"));
    with_standard_input(file, [] { EXPECT_EQ(read_table("-").rows(), 3); });
  }
}

TEST_F(Columnar, ALongRowGroupIsReadInSeveralBatches) {
  const std::string json =
      "[" +
      lines(140'000, [](std::size_t i) { return i % 7 == 0 ? "null," : fmt::format("{},", i); }) +
      "0]";
  const Table table = read(parquet_of({{"a", array(arrow::float64(), json)},
                                       {"b", array(arrow::int64(), json)},
                                       {"c", array(arrow::int32(), json)}},
                                      1'000'000),
                           {.memory = 1});
  EXPECT_EQ(table.batches(), 3);
  for (const char* name : {"a", "b", "c"}) {
    const auto values = numbers(table, name);
    for (std::size_t i = 0; i < 140'000; ++i) {
      ASSERT_TRUE(i % 7 == 0 ? std::isnan(values[i]) : values[i] == static_cast<double>(i))
          << name << i;
    }
  }
}

TEST_F(Columnar, MeasurementsStoredAsTextAreRefused) {
  const std::string json =
      "[" + lines(30, [](std::size_t i) { return fmt::format("\"{}.5\",", i); }) + "null]";
  EXPECT_THAT(refusal_of(parquet_of({{"x", array(arrow::utf8(), json)}})),
              HasSubstr("stores them as text"));
}

TEST_F(Columnar, AFolderIsOneTable) {
  const auto part = [](int value) {
    return parquet_of({{"x", array(arrow::int64(), fmt::format("[{}]", value))}});
  };
  save(part(3), "year=2024/site=a%20b/part-10.parquet");
  save(part(2), "year=2024/site=a%20b/part-2.parquet");
  save(parquet_of({{"x", array(arrow::null(), "[null]")}}),
       "year=2023/site=__HIVE_DEFAULT_PARTITION__/000000_0");
  save("", "_SUCCESS");
  save("About these files", "notes.txt");
  const Table table = read_table(folder);
  EXPECT_THAT(numbers(table, "x"), ElementsAre(IsNan(), 2, 3));
  EXPECT_THAT(numbers(table, "year"), ElementsAre(2023, 2024, 2024));
  EXPECT_THAT(labels(table, "site"), ElementsAre(missing_label, "a b", "a b"));
  EXPECT_THAT(table.notes, ElementsAre(HasSubstr("'notes.txt'")));

  const auto refusal_with = [&](const std::string& bytes, const std::string& name) {
    save(bytes, name);
    return refusal([&] { read_table(folder); });
  };
  const std::string late = "year=2025/site=c/0.parquet";
  EXPECT_THAT(refusal_with(parquet_of({{"x", array(arrow::utf8(), R"(["a"])")}}), late),
              HasSubstr("'x' is string"));
  EXPECT_THAT(refusal_with(parquet_of({{"z", array(arrow::int8(), "[1]")}}), late),
              HasSubstr("no column 'x'"));
  EXPECT_THAT(refusal_with("", "_delta_log/0.json"), HasSubstr("deleted rows"));
}

TEST_F(Columnar, ColumnsWithoutRoomToStayOpenGiveTheSameValues) {
  constexpr std::size_t rows = 150'000;  // more than a wave's, in one row group
  const auto counting = [](const std::shared_ptr<arrow::DataType>& type, bool nulls) {
    const auto value = [&](std::size_t i) {
      return nulls && i % 100'001 == 7 ? "null," : fmt::format("{},", i);
    };
    return array(type, "[" + lines(rows - 1, value) + "0]");
  };
  const arrow::ArrayVector kinds{counting(arrow::float64(), true), counting(arrow::int32(), true),
                                 counting(arrow::float32(), false)};
  Columns columns;
  for (std::size_t i = 0; i < 18; ++i) columns.emplace_back(fmt::format("x{}", i), kinds[i % 3]);
  const Table table = read(parquet_of(columns, rows), {.memory = 1});
  for (std::size_t i = 0; i < columns.size(); ++i) {
    const auto values = numbers(table, columns[i].first);
    ASSERT_EQ(values.size(), rows);
    for (std::size_t row = 0; row + 1 < rows; ++row) {
      const bool null = i % 3 < 2 && row % 100'001 == 7;
      ASSERT_TRUE(null ? std::isnan(values[row]) : values[row] == static_cast<double>(row))
          << "column " << i << ", row " << row;
    }
  }
}

}  // namespace
}  // namespace oddsmith::testing
