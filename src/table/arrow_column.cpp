#include "table/arrow_column.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstring>
#include <limits>
#include <optional>
#include <string_view>

#include "base/text.hpp"
#include "oddsmith/error.hpp"
#include "table/dates.hpp"
#include "table/label_index.hpp"
#include "table/values.hpp"

namespace oddsmith {
namespace {

constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

template <class T>
T load(const void* buffer, std::size_t index) {
  T value;
  std::memcpy(&value, static_cast<const char*>(buffer) + index * sizeof(T), sizeof(T));
  return value;
}

bool bit(const void* bitmap, std::size_t index) {
  return (load<std::uint8_t>(bitmap, index / 8) & (1U << (index % 8))) != 0;
}

bool is_one_of(std::string_view format, std::string_view letters) {
  return format.size() == 1 && letters.find(format[0]) != std::string_view::npos;
}
bool is_text(std::string_view format) { return is_one_of(format, "uU") || format == "vu"; }
bool is_date(std::string_view format) {
  return format.starts_with("td") || format.starts_with("ts") || format.starts_with("tt");
}

std::int64_t ticks_per_second(char unit) {
  if (unit == 'm') return 1000;
  if (unit == 'u') return 1'000'000;
  return unit == 'n' ? 1'000'000'000 : 1;
}

double half_float(std::uint16_t bits) {
  const int exponent = bits / 1024 % 32;
  const int fraction = bits % 1024;
  double size = fraction == 0 ? std::numeric_limits<double>::infinity() : not_a_number;
  if (exponent == 0) size = std::ldexp(fraction, -24);
  if (exponent > 0 && exponent < 31) size = std::ldexp(fraction + 1024, exponent - 25);
  return bits < 0x8000 ? size : -size;
}

/// The exact digits of a two's complement integer of `count` 32-bit words, over 10^scale.
std::string decimal_text(const void* buffer, std::size_t index, std::size_t count, int scale) {
  std::array<std::uint32_t, 8> words{};
  for (std::size_t i = 0; i < count; ++i) words[i] = load<std::uint32_t>(buffer, index * count + i);
  const bool negative = words[count - 1] >> 31U != 0;
  std::uint64_t carry = 1;
  for (std::size_t i = 0; negative && i < count; ++i) {
    carry += ~words[i];
    words[i] = carry;
    carry >>= 32U;
  }
  std::string text(std::max(-scale, 0), '0');
  for (int place = 0; count > 0 || place <= scale; ++place) {
    std::uint64_t rest = 0;
    for (std::size_t i = count; i-- > 0; rest %= 10) {
      rest = rest << 32U | words[i];
      words[i] = rest / 10;
    }
    while (count > 0 && words[count - 1] == 0) --count;
    if (place == scale && place > 0) text += '.';
    text += static_cast<char>('0' + rest);
  }
  if (negative) text += '-';
  std::ranges::reverse(text);
  return text;
}

/// An array's values one at a time, for the layouts that cannot be read in place.
class Elements {
 public:
  Elements(const ArrowSchema& schema, const ArrowArray& array, std::size_t first)
      : format_(schema.format), array_(array), offset_(array.offset + first) {
    if (format_.starts_with("d:")) {  // "d:precision,scale[,bits]"
      const char* end = format_.data() + format_.size();
      const char* stop = std::from_chars(&format_[format_.find(',') + 1], end, scale_).ptr;
      if (stop != end) std::from_chars(stop + 1, end, bits_);
    }
  }

  bool present(std::size_t row) const {
    if (format_[0] == 'n') return false;
    return array_.null_count == 0 || array_.buffers[0] == nullptr ||
           bit(array_.buffers[0], offset_ + row);
  }

  std::int64_t whole(std::size_t row) const {
    switch (format_[0]) {
      case 'b':
        return bit(array_.buffers[1], offset_ + row) ? 1 : 0;
      case 'c':
        return at<std::int8_t>(row);
      case 'C':
        return at<std::uint8_t>(row);
      case 's':
        return at<std::int16_t>(row);
      case 'S':
        return at<std::uint16_t>(row);
      case 'i':
        return at<std::int32_t>(row);
      case 'I':
        return at<std::uint32_t>(row);
      case 't':
        if (format_ == "tdD" || format_ == "tts" || format_ == "ttm") return at<std::int32_t>(row);
        [[fallthrough]];
      default:
        return at<std::int64_t>(row);
    }
  }

  double number(std::size_t row) const {
    switch (format_[0]) {
      case 'g':
        return at<double>(row);
      case 'f':
        return at<float>(row);
      case 'e':
        return half_float(at<std::uint16_t>(row));
      case 'L':
        return static_cast<double>(at<std::uint64_t>(row));
      case 'd':  // through its digits, so that it rounds as it would from a text file
        return parse_number(decimal(row)).value_or(not_a_number);
      default:
        return static_cast<double>(whole(row));
    }
  }

  /// Empty for NaN. The result may lie in `scratch`.
  std::string_view label(std::size_t row, std::string& scratch) const {
    if (format_[0] == 'u') return between(at<std::int32_t>(row), at<std::int32_t>(row + 1));
    if (format_[0] == 'U') return between(at<std::int64_t>(row), at<std::int64_t>(row + 1));
    if (format_[0] == 'v') return viewed(row);
    scratch = spelled(row);
    return scratch;
  }

 private:
  template <class T>
  T at(std::size_t row) const {
    return load<T>(array_.buffers[1], offset_ + row);
  }

  std::string_view between(std::size_t begin, std::size_t end) const {
    return {static_cast<const char*>(array_.buffers[2]) + begin, end - begin};
  }

  /// A view is a length and then up to 12 bytes of text, or else a prefix, a buffer and an offset.
  std::string_view viewed(std::size_t row) const {
    const char* view = static_cast<const char*>(array_.buffers[1]) + 16 * (offset_ + row);
    const std::size_t size = load<std::uint32_t>(view, 0);
    if (size <= 12) return {view + 4, size};
    const auto* buffer = static_cast<const char*>(array_.buffers[2 + load<std::uint32_t>(view, 2)]);
    return {buffer + load<std::uint32_t>(view, 3), size};
  }

  std::string decimal(std::size_t row) const {
    return decimal_text(array_.buffers[1], offset_ + row, std::clamp(bits_ / 32, 1, 8), scale_);
  }

  std::string spelled(std::size_t row) const {
    switch (format_[0]) {
      case 'b':
        return whole(row) == 0 ? "FALSE" : "TRUE";
      case 'd':
        return decimal(row);
      case 'L':
        return std::to_string(at<std::uint64_t>(row));
      case 'f':
        return std::isnan(number(row)) ? "" : fmt::format("{}", at<float>(row));
      case 'e':
      case 'g':
        return std::isnan(number(row)) ? "" : number_label(number(row));
      case 't':
        if (format_ == "tdD") return date_label(whole(row) * seconds_per_day);
        return (format_[1] == 't' ? time_label : date_label)(whole(row),
                                                             ticks_per_second(format_[2]));
      default:
        return std::to_string(whole(row));
    }
  }

  std::string_view format_;
  const ArrowArray& array_;
  std::size_t offset_;
  int scale_ = 0;
  int bits_ = 128;
};

template <class T>
T* allocate(ArrowColumn& column, std::size_t rows, Storage storage) {
  const auto values = std::make_shared<std::vector<T>>(rows);
  column.converted = values;
  column.values = {.data = values->data(), .storage = storage};
  return values->data();
}

std::optional<Values> in_place(std::string_view format, const ArrowArray& array,
                               std::size_t first) {
  struct Layout {
    std::string_view format;
    Storage storage;
  };
  static constexpr std::array<Layout, 7> layouts{{{"g", Storage::float64},
                                                  {"f", Storage::float32},
                                                  {"l", Storage::int64},
                                                  {"i", Storage::int32},
                                                  {"s", Storage::int16},
                                                  {"c", Storage::int8},
                                                  {"C", Storage::uint8}}};
  const auto* layout = std::ranges::find(layouts, format, &Layout::format);
  if (layout == layouts.end()) return std::nullopt;
  const std::size_t width = storage_size(layout->storage);
  if (reinterpret_cast<std::uintptr_t>(array.buffers[1]) % width != 0) return std::nullopt;
  const std::size_t offset = array.offset + first;
  const void* validity = array.null_count == 0 ? nullptr : array.buffers[0];
  return Values{.data = static_cast<const char*>(array.buffers[1]) + offset * width,
                .storage = layout->storage,
                .validity = static_cast<const std::uint8_t*>(validity),
                .validity_offset = offset};
}

void read_dictionary(const ArrowSchema& schema, const ArrowArray& array, const Elements& indices,
                     std::size_t rows, ArrowColumn& column) {
  const Elements entries(*schema.dictionary, *array.dictionary, 0);
  std::string scratch;
  for (std::int64_t i = 0; i < array.dictionary->length; ++i) {
    column.labels.emplace_back(entries.present(i) ? entries.label(i, scratch) : "");
  }
  for (std::size_t row = 0; row < rows; ++row) {
    column.codes[row] = -1;
    if (!indices.present(row)) continue;
    const std::int64_t index = indices.whole(row);
    if (index < 0 || index >= array.dictionary->length) {
      throw InputError("The data are damaged: a code lies outside its column's categories.");
    }
    column.codes[row] = static_cast<std::int32_t>(index);
  }
}

void read_labels(const Elements& elements, std::size_t rows, bool distinct, ArrowColumn& column) {
  LabelIndex index;
  std::string scratch;
  if (!distinct) column.labels.reserve(rows);
  for (std::size_t row = 0; row < rows; ++row) {
    if (!elements.present(row)) {
      column.codes[row] = -1;
    } else if (distinct) {
      column.codes[row] = index.code(elements.label(row, scratch));
    } else {
      column.codes[row] = static_cast<std::int32_t>(column.labels.size());
      column.labels.emplace_back(elements.label(row, scratch));
    }
  }
  if (distinct) column.labels = std::move(index).release();
}

/// Metadata are a count and then keys and values, each after its length.
std::optional<std::string_view> metadata(const ArrowSchema& schema, std::string_view prefix) {
  const char* at = schema.metadata;
  if (!at) return std::nullopt;
  const auto size = [&] { return load<std::uint32_t>(std::exchange(at, at + 4), 0); };
  const auto text = [&] {
    const std::size_t length = size();
    return std::string_view(std::exchange(at, at + length), length);
  };
  for (std::size_t pairs = size(); pairs > 0; --pairs) {
    const std::string_view key = text();
    const std::string_view value = text();
    if (key.starts_with(prefix)) return value;
  }
  return std::nullopt;
}

/// Polars lists an Enum's categories as "3;low4;high"; its dictionaries may hold only some.
std::vector<std::string> polars_enum(std::string_view text) {
  std::vector<std::string> labels;
  for (std::size_t mark = 0; (mark = text.find(';')) != std::string_view::npos;) {
    std::size_t size = 0;
    std::from_chars(text.begin(), text.begin() + mark, size);
    labels.emplace_back(text.substr(mark + 1, size));
    text.remove_prefix(mark + 1 + labels.back().size());
  }
  return labels;
}

}  // namespace

Field arrow_field(const ArrowSchema& schema) {
  const std::string_view format = (schema.dictionary ? *schema.dictionary : schema).format;
  Field field{.name = schema.name ? nfc(schema.name) : "",
              .type = ColumnType::unread,
              .dates = is_date(format)};
  if (is_one_of(format, "ncCsSiIlLefg") || format.starts_with("d:")) {
    field.type = ColumnType::number;
  }
  if (format == "b") field.type = ColumnType::boolean;
  if (is_text(format) || field.dates) field.type = ColumnType::category;
  if (schema.dictionary && field.type != ColumnType::unread) {
    field.type = ColumnType::category;
    // A Polars Categorical sorts as text, whatever the order of its dictionary.
    field.labels_in_order = !metadata(schema, "_PL_CATEGORICAL");
    field.labels = polars_enum(metadata(schema, "_PL_ENUM_VALUES").value_or(""));
  }
  return field;
}

ArrowColumn read_arrow_column(const ArrowSchema& schema, const ArrowArray& array, std::size_t first,
                              std::size_t rows, ArrowReading reading) {
  const std::string_view format = schema.format;
  const Elements elements(schema, array, first);
  ArrowColumn column;
  if (schema.dictionary || is_text(format) || is_date(format) || reading != ArrowReading::typed) {
    column.codes = allocate<std::int32_t>(column, rows, Storage::int32);
    if (schema.dictionary) {
      read_dictionary(schema, array, elements, rows, column);
    } else {
      read_labels(elements, rows, reading != ArrowReading::repeated_labels, column);
    }
  } else if (const auto values = in_place(format, array, first)) {
    column.values = *values;
  } else {
    auto* numbers = allocate<double>(column, rows, Storage::float64);
    for (std::size_t row = 0; row < rows; ++row) {
      numbers[row] = elements.present(row) ? elements.number(row) : not_a_number;
    }
  }
  return column;
}

}  // namespace oddsmith
