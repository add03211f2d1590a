#include "design/input.hpp"

#include "base/fill.hpp"
#include "table/values.hpp"

namespace oddsmith {
namespace {

bool fits_codes(const Values& values) {
  return values.validity == nullptr && !is_floating(values) && values.storage != Storage::int64;
}

}  // namespace

void RawValues::read(const Input& input, const Rows& rows) {
  if (!input.has_levels() || !input.program.column) {
    read_as_numbers(input, rows);
    return;
  }
  const Values& values = rows.batch.columns[*input.program.column];
  is_text_ = input.is_text();
  if (is_text_ || fits_codes(values)) {
    numbers = nullptr;
    codes = read_codes(values, rows.first, rows.count, code_buffer_.get());
    return;
  }
  read_as_numbers(input, rows);
  if (input.role == Role::cluster && values.storage == Storage::int64) {
    long_keys_ = static_cast<const std::int64_t*>(values.data) + rows.first * values.stride;
    long_stride_ = values.stride;
  }
}

void RawValues::read_as_numbers(const Input& input, const Rows& rows) {
  codes = nullptr;
  long_keys_ = nullptr;
  if (input.program.column && !input.is_text()) {
    const Values& values = rows.batch.columns[*input.program.column];
    if (values.storage == Storage::float64 && values.stride == 1 && !values.validity) {
      numbers = static_cast<const double*>(values.data) + rows.first;
      return;
    }
  }
  numbers = input.program.run(rows, number_buffer_.get(input.program.scratch_blocks));
}

void RawValues::prefer_codes(std::size_t count) {
  if (codes || !to_codes(numbers, count, code_buffer_.get())) return;
  codes = code_buffer_.get();
  is_text_ = false;
}

void Statuses::reset(const Rows& rows) {
  const std::uint8_t* selected = rows.batch.selected ? rows.batch.selected + rows.first : nullptr;
  all_ok_ =
      selected == nullptr || std::find(selected, selected + rows.count, 0) == selected + rows.count;
  if (all_ok_) return;
  fill_rows(statuses_.data(), rows.count, [selected](std::size_t i) {
    return selected[i] == 0 ? RowStatus::filtered : RowStatus::ok;
  });
}

}  // namespace oddsmith
