#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>
#include <cstring>
#include <deque>

#include "oddsmith/error.hpp"
#include "support/columns.hpp"
#include "support/refusal.hpp"
#include "table/arrow_abi.hpp"

namespace oddsmith::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsNan;

/// A stream of one column, laid out by hand as Arrow's specification describes.
class Stream {
 public:
  explicit Stream(const char* format, const char* dictionary_format = nullptr)
      : entries_{.format = dictionary_format},
        column_{
            .format = format, .name = "x", .dictionary = dictionary_format ? &entries_ : nullptr} {}

  ArrowArray* array(std::int64_t length, std::vector<const void*> buffers,
                    std::int64_t offset = 0) {
    auto& kept = buffers_.emplace_back(std::move(buffers));
    return &arrays_.emplace_back(
        ArrowArray{.length = length, .null_count = -1, .offset = offset, .buffers = kept.data()});
  }

  Stream& add(std::int64_t length, std::vector<const void*> buffers, std::int64_t offset = 0,
              ArrowArray* dictionary = nullptr) {
    children_.push_back(array(length, std::move(buffers), offset));
    children_.back()->dictionary = dictionary;
    return *this;
  }

  Table table() {
    ArrowArrayStream stream{schema, next, [](ArrowArrayStream*) { return "the disk is on fire"; },
                            [](ArrowArrayStream* self) { self->release = nullptr; }, this};
    Table result = Table::from_arrow(&stream);
    EXPECT_EQ(stream.release, nullptr);
    return result;
  }

  std::int64_t skipped_rows = 0;
  int live_batches = 0;
  bool fails = false;

 private:
  static int schema(ArrowArrayStream* stream, ArrowSchema* out) {
    auto& self = *static_cast<Stream*>(stream->private_data);
    *out = {
        .format = "+s", .n_children = 1, .children = &self.columns_, .release = [](ArrowSchema*) {
        }};
    return 0;
  }

  static int next(ArrowArrayStream* stream, ArrowArray* out) {
    auto& self = *static_cast<Stream*>(stream->private_data);
    if (self.sent_ == self.children_.size()) return self.fails ? 5 : 0;
    ArrowArray*& child = self.children_[self.sent_++];
    ++self.live_batches;
    *out = {
        .length = child->length - self.skipped_rows,
        .offset = self.skipped_rows,
        .n_children = 1,
        .children = &child,
        .release =
            [](ArrowArray* batch) { --static_cast<Stream*>(batch->private_data)->live_batches; },
        .private_data = &self};
    return 0;
  }

  ArrowSchema entries_;
  ArrowSchema column_;
  ArrowSchema* columns_ = &column_;
  std::deque<std::vector<const void*>> buffers_;
  std::deque<ArrowArray> arrays_;
  std::deque<ArrowArray*> children_;
  std::size_t sent_ = 0;
};

template <class T>
std::vector<double> numbers_of(const char* format, const std::vector<T>& values,
                               std::size_t per_row = 1) {
  return numbers(Stream(format).add(values.size() / per_row, {nullptr, values.data()}).table(),
                 "x");
}

template <class T>
std::vector<std::string> dates_of(const char* format, const std::vector<T>& values) {
  Stream stream(format);
  const Table table = stream.add(values.size(), {nullptr, values.data()}).table();
  EXPECT_TRUE(table.fields()[0].dates);
  return labels(table, "x");
}

TEST(FromArrow, ReadsEveryNumericType) {
  EXPECT_THAT(numbers_of<std::int8_t>("c", {-128, 5}), ElementsAre(-128, 5));
  EXPECT_THAT(numbers_of<std::uint8_t>("C", {255}), ElementsAre(255));
  EXPECT_THAT(numbers_of<std::int16_t>("s", {-300}), ElementsAre(-300));
  EXPECT_THAT(numbers_of<std::uint16_t>("S", {65535}), ElementsAre(65535));
  EXPECT_THAT(numbers_of<std::int32_t>("i", {-70000}), ElementsAre(-70000));
  EXPECT_THAT(numbers_of<std::uint32_t>("I", {4'000'000'000}), ElementsAre(4e9));
  EXPECT_THAT(numbers_of<std::int64_t>("l", {-5'000'000'000}), ElementsAre(-5e9));
  EXPECT_THAT(numbers_of<std::uint64_t>("L", {1ULL << 63U}), ElementsAre(0x1p63));
  EXPECT_THAT(numbers_of<float>("f", {0.25}), ElementsAre(0.25));
  EXPECT_THAT(numbers_of<std::uint16_t>("e", {0x3C00, 0xC100, 0x0001, 0x7E00}),
              ElementsAre(1, -2.5, 0x1p-24, IsNan()));
}

TEST(FromArrow, RoundsDecimalsAsTheirTextWould) {
  EXPECT_THAT(numbers_of<std::int64_t>("d:10,2", {12345, 0, -7, -1, 0, 0, 0, 1}, 2),
              ElementsAre(123.45, -0.07, 0, 184467440737095516.16));
  EXPECT_THAT(numbers_of<std::int32_t>("d:5,-2,32", {-12}), ElementsAre(-1200));
  EXPECT_THAT(numbers_of<std::int64_t>("d:40,1,256", {-3, -1, -1, -1}, 4), ElementsAre(-0.3));
}

TEST(FromArrow, ReadsDoublesInPlaceAndHoldsThemAsLongAsTheTable) {
  const std::vector<double> values{1, 2};
  Stream stream("g");
  {
    const Table table = stream.add(0, {nullptr, nullptr}).add(2, {nullptr, values.data()}).table();
    ASSERT_EQ(table.batches(), 1);
    EXPECT_EQ(table.batch(0)->columns[0].data, values.data());
    EXPECT_EQ(stream.live_batches, 1);
  }
  EXPECT_EQ(stream.live_batches, 0);
}

TEST(FromArrow, AddsTheOffsetsOfBatchAndColumn) {
  const std::vector<double> values{0, 1, 2, 3, 4};
  const std::uint8_t valid = 0b10111;
  const std::uint8_t truths = 0b00100;
  Stream doubles("g");
  Stream booleans("b");
  doubles.skipped_rows = booleans.skipped_rows = 1;
  EXPECT_THAT(numbers(doubles.add(4, {&valid, values.data()}, 1).table(), "x"),
              ElementsAre(2, IsNan(), 4));
  const Table table = booleans.add(4, {&valid, &truths}, 1).table();
  EXPECT_EQ(table.fields()[0].type, ColumnType::boolean);
  EXPECT_THAT(numbers(table, "x"), ElementsAre(1, IsNan(), 0));
}

TEST(FromArrow, ReadsTextInNfc) {
  const std::string text = "e\u0301\u00E9b";
  const std::vector<std::int32_t> offsets{0, 3, 5, 5, 6};
  const std::vector<std::int64_t> large(offsets.begin(), offsets.end());
  const std::uint8_t valid = 0b0111;
  Stream stream("u");
  const Table table = stream.add(4, {&valid, offsets.data(), text.data()}).table();
  EXPECT_THAT(labels(table, "x"), ElementsAre("\u00E9", "\u00E9", missing_label, missing_label));
  EXPECT_THAT(table.fields()[0].labels, ElementsAre("\u00E9"));
  EXPECT_THAT(labels(Stream("U").add(1, {nullptr, large.data(), text.data()}, 3).table(), "x"),
              ElementsAre("b"));
}

TEST(FromArrow, ReadsStringViews) {
  const std::string text = "..longer than twelve";
  std::vector<std::int32_t> views{5, 0, 0, 0, 18, 0, 1, 2};
  std::string("short").copy(reinterpret_cast<char*>(&views[1]), 5);
  EXPECT_THAT(
      labels(Stream("vu").add(2, {nullptr, views.data(), nullptr, text.data()}).table(), "x"),
      ElementsAre("short", "longer than twelve"));
}

TEST(FromArrow, JoinsDictionariesThatDiffer) {
  const std::vector<std::int32_t> offsets{0, 1, 2};
  const std::vector<std::int8_t> codes{1, 0};
  Stream stream("c", "u");
  stream.add(2, {nullptr, codes.data()}, 0, stream.array(2, {nullptr, offsets.data(), "zb"}));
  stream.add(2, {nullptr, codes.data()}, 0, stream.array(2, {nullptr, offsets.data(), "az"}));
  const Table table = stream.table();
  EXPECT_THAT(labels(table, "x"), ElementsAre("b", "z", "z", "a"));
  EXPECT_THAT(table.fields()[0].labels, ElementsAre("z", "b", "a"));
  EXPECT_TRUE(table.fields()[0].labels_in_order);
}

TEST(FromArrow, LabelsADictionaryOfNumbersAndChecksItsCodes) {
  const std::vector<double> entries{2.5, 10};
  const std::vector<std::int32_t> codes{1, 0, 2};
  const auto read = [&](std::int64_t rows) {
    Stream stream("i", "g");
    stream.add(rows, {nullptr, codes.data()}, 0, stream.array(2, {nullptr, entries.data()}));
    return labels(stream.table(), "x");
  };
  EXPECT_THAT(read(2), ElementsAre("10", "2.5"));
  EXPECT_THAT(refusal([&] { read(3); }), HasSubstr("damaged"));
}

TEST(FromArrow, SpellsDatesAndTimes) {
  EXPECT_THAT(dates_of<std::int32_t>("tdD", {0, -1, 19782}),
              ElementsAre("1970-01-01", "1969-12-31", "2024-02-29"));
  EXPECT_THAT(dates_of<std::int64_t>("tdm", {86'400'000}), ElementsAre("1970-01-02"));
  EXPECT_THAT(dates_of<std::int64_t>("tsn:UTC", {-500'000'000}),
              ElementsAre("1969-12-31 23:59:59.5"));
  EXPECT_THAT(dates_of<std::int32_t>("tts", {3725}), ElementsAre("01:02:05"));
}

TEST(FromArrow, LeavesOtherTypesUnread) {
  EXPECT_EQ(Stream("+l").add(1, {}).table().fields()[0].type, ColumnType::unread);
  EXPECT_THAT(numbers(Stream("n").add(1, {}).table(), "x"), ElementsAre(IsNan()));
}

TEST(FromArrow, ReleasesWhatItTookWhenTheStreamFails) {
  const double value = 1;
  Stream stream("g");
  stream.fails = true;
  EXPECT_THAT([&] { stream.add(1, {nullptr, &value}).table(); },
              ::testing::ThrowsMessage<Error>(HasSubstr("on fire")));
  EXPECT_EQ(stream.live_batches, 0);
}

}  // namespace
}  // namespace oddsmith::testing
