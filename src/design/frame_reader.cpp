#include "design/frame.hpp"
#include "design/input.hpp"
#include "kernels/scan.hpp"

namespace oddsmith {

struct Frame::Reader::Buffers {
  struct PerInput {
    RawValues raw;
    Buffer<std::int32_t> levels;
    Buffer<double> numbers;
  };

  explicit Buffers(std::shared_ptr<const State> frame)
      : state(std::move(frame)), per_input(state->inputs.size()) {
    for (const Variable& variable : state->encoding->variables) {
      block.numbers.resize(block.numbers.size() + variable.suffixes.size());
      if (variable.is_factor()) block.codes.emplace_back();
    }
  }

  void read(const Rows& rows) {
    statuses.reset(rows);
    block.offset = nullptr;
    for (std::size_t index = 0; index < per_input.size(); ++index) {
      const Input& input = state->inputs[index];
      PerInput& own = per_input[index];
      if (outcome_is_in_place(input)) {
        own.raw.read_as_numbers(input, rows);
      } else {
        own.raw.read(input, rows);
      }
      if (!input.complete && own.raw.any_unusable(rows.count)) {
        for (std::size_t i = 0; i < rows.count; ++i) {
          if (own.raw.unusable(i)) statuses.mark(i, RowStatus::missing);
        }
      }
      deliver(input, own, rows.count);
    }
    block.status = statuses.data();
  }

  bool outcome_is_in_place(const Input& input) const {
    return input.role == Role::outcome && !state->new_rows && input.levels.is_identity();
  }

  void deliver(const Input& input, PerInput& own, std::size_t count) {
    switch (input.role) {
      case Role::numbers:
        deliver_numbers(input, own, count);
        break;
      case Role::factor:
        block.codes[input.position] = levels(input, own, count);
        break;
      case Role::offset:
        block.offset = block.offset ? sum(block.offset, own, count) : own.raw.numbers;
        break;
      case Role::outcome:
        block.outcome = outcome_is_in_place(input) ? own.raw.numbers : classes(input, own, count);
        break;
      case Role::successes:
        block.outcome = own.raw.numbers;
        break;
      case Role::failures:
        block.failures = own.raw.numbers;
        break;
      case Role::weight:
        block.weight = own.raw.numbers;
        break;
      case Role::cluster:
        block.cluster = levels(input, own, count);
        break;
    }
  }

  void deliver_numbers(const Input& input, PerInput& own, std::size_t count) {
    if (!input.recipe->has_transform()) {
      block.numbers[input.position] = own.raw.numbers;
      return;
    }
    const std::size_t columns = input.recipe->columns();
    double* out = own.numbers.get(columns);
    input.recipe->apply_transform(own.raw.numbers, count, out, Rows::most);
    for (std::size_t j = 0; j < columns; ++j) {
      const double* column = out + j * Rows::most;
      block.numbers[input.position + j] = column;
      if (!state->new_rows || all_finite(column, count)) continue;
      for (std::size_t i = 0; i < count; ++i) {
        if (!std::isfinite(column[i])) statuses.mark(i, RowStatus::missing);
      }
    }
  }

  const std::int32_t* levels(const Input& input, PerInput& own, std::size_t count) {
    const RawValues& raw = own.raw;
    const LevelMap& map = input.levels;
    if (raw.codes && !state->new_rows && map.is_identity()) return raw.codes;
    std::int32_t* out = own.levels.get();
    if (raw.codes) {
      for (std::size_t i = 0; i < count; ++i) out[i] = map[raw.codes[i]];
    } else {
      for (std::size_t i = 0; i < count; ++i) out[i] = map[raw.key(i)];
    }
    if (state->new_rows && extent_of(out, count).min == LevelMap::unknown) {
      for (std::size_t i = 0; i < count; ++i) {
        if (out[i] == LevelMap::unknown) statuses.mark(i, RowStatus::unseen_level);
      }
    }
    return out;
  }

  const double* classes(const Input& input, PerInput& own, std::size_t count) {
    double* out = own.numbers.get();
    std::copy_n(levels(input, own, count), count, out);
    return out;
  }

  static const double* sum(const double* earlier, PerInput& own, std::size_t count) {
    double* out = own.numbers.get();
    for (std::size_t i = 0; i < count; ++i) out[i] = earlier[i] + own.raw.numbers[i];
    return out;
  }

  std::shared_ptr<const State> state;
  std::vector<PerInput> per_input;
  Statuses statuses;
  Block block;
};

Frame::Reader::Reader(const Frame& frame) : buffers_(std::make_unique<Buffers>(frame.state_)) {}

Frame::Reader::~Reader() = default;

const Block& Frame::Reader::read(const Batch& batch, std::size_t first, std::size_t count) {
  buffers_->block.rows = count;
  if (count > 0) buffers_->read({batch, first, count});
  return buffers_->block;
}

}  // namespace oddsmith
