#include "frame/rows.hpp"

#include <algorithm>

namespace oddsmith::testing {
namespace {

void append(AllRows& all, const Block& block) {
  all.numbers.resize(block.numbers.size());
  all.codes.resize(block.codes.size());
  for (std::size_t i = 0; i < block.rows; ++i) {
    all.status.push_back(block.status ? block.status[i] : RowStatus::ok);
    if (all.status.back() != RowStatus::ok) continue;
    const auto keep = [i](Numbers& kept, const auto* values) {
      if (values) kept.push_back(values[i]);
    };
    for (std::size_t j = 0; j < block.numbers.size(); ++j) keep(all.numbers[j], block.numbers[j]);
    for (std::size_t j = 0; j < block.codes.size(); ++j) keep(all.codes[j], block.codes[j]);
    keep(all.offset, block.offset);
    keep(all.weight, block.weight);
    keep(all.outcome, block.outcome);
    keep(all.failures, block.failures);
    keep(all.cluster, block.cluster);
  }
}

}  // namespace

AllRows read_all(const Frame& frame) {
  constexpr std::size_t step = 700;
  AllRows all;
  Frame::Reader reader(frame);
  for (std::size_t index = 0; index < frame.table().batches(); ++index) {
    const auto batch = frame.table().batch(index);
    for (std::size_t first = 0; first < batch->rows; first += step) {
      append(all, reader.read(*batch, first, std::min(step, batch->rows - first)));
    }
  }
  return all;
}

}  // namespace oddsmith::testing
