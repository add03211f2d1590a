#include "assess/number_summary.hpp"

#include <algorithm>
#include <cmath>

#include "kernels/sort.hpp"

namespace oddsmith {
namespace {

constexpr std::array shares{0.25, 0.5, 0.75};
/// A block stays in the nearest cache for all four passes over it.
constexpr std::size_t block_size = 2048;

}  // namespace

NumberSummary::NumberSummary(std::vector<double> sample, double margin) {
  if (sample.empty()) return;
  sort_numbers(sample);
  const auto size = static_cast<double>(sample.size());
  // The median lies within one standard deviation of the mean, so the variance loses no digits.
  if (const double median = sample[sample.size() / 2]; std::isfinite(median)) centre_ = median;
  for (std::size_t k = 0; k < shares.size(); ++k) {
    const double reach = margin * std::sqrt(size * shares[k] * (1 - shares[k])) + 2;
    const double low = size * shares[k] - reach;
    const double high = size * shares[k] + reach;
    if (low >= 0) brackets_[k].low = sample[static_cast<std::size_t>(low)];
    if (high < size) brackets_[k].high = sample[static_cast<std::size_t>(high)];
  }
}

std::size_t NumberSummary::sample_size(std::size_t count) {
  return static_cast<std::size_t>(std::pow(count, 2.0 / 3)) + 1;
}

double NumberSummary::numbers_held(std::size_t count, double margin) {
  const auto sample = static_cast<double>(sample_size(count));
  return sample + shares.size() * margin * static_cast<double>(count) / std::sqrt(sample);
}

void NumberSummary::add(std::span<const double> numbers) {
  while (numbers.size() >= summary_stride) {
    const std::size_t count =
        std::min(block_size, numbers.size() - numbers.size() % summary_stride);
    add_block(numbers.first(count));
    numbers = numbers.subspan(count);
  }
  if (numbers.empty()) return;
  std::array<double, summary_stride> padded;
  std::fill(std::ranges::copy(numbers, padded.begin()).out, padded.end(), undefined);
  add_block(padded);
}

void NumberSummary::add_block(std::span<const double> block) {
  add_moments(block, centre_, moments_);
  std::array<double, block_size> between;
  for (Bracket& bracket : brackets_) {
    const std::size_t found =
        scan_bracket(block, bracket.low, bracket.high, bracket.counts, between.data());
    bracket.between.insert(bracket.between.end(), between.begin(), between.begin() + found);
  }
}

double NumberSummary::Bracket::at(std::size_t rank) const {
  if (rank < counts.below_low || rank >= counts.up_to_high) return undefined;
  if (rank < counts.up_to_low) return low;
  return rank - counts.up_to_low < between.size() ? between[rank - counts.up_to_low] : high;
}

bool NumberSummary::finish(ColumnDescription& column) {
  if (count() == 0) return true;
  const auto n = static_cast<double>(count());
  std::array<double, shares.size()> quartiles{};
  for (std::size_t k = 0; k < shares.size(); ++k) {
    sort_numbers(brackets_[k].between);
    const double rank = (n - 1) * shares[k];
    const double before = brackets_[k].at(static_cast<std::size_t>(std::floor(rank)));
    const double after = brackets_[k].at(static_cast<std::size_t>(std::ceil(rank)));
    if (std::isnan(before) || std::isnan(after)) return false;
    const double part = rank - std::floor(rank);
    quartiles[k] = before == after ? before : (1 - part) * before + part * after;
  }
  column.quartiles = {moments_.min, quartiles[0], quartiles[1], quartiles[2], moments_.max};
  column.mean = centre_ + moments_.sum / n;
  const double squares = moments_.sum_of_squares - moments_.sum * (moments_.sum / n);
  column.sd = std::sqrt(std::max(squares, 0.0) / (n - 1));
  return true;
}

}  // namespace oddsmith
