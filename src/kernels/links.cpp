#include "kernels/links.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/links.cpp"
#include <hwy/foreach_target.h>  // IWYU pragma: keep
#include <hwy/highway.h>

#include <hwy/contrib/math/math-inl.h>

#include "kernels/products.hpp"

HWY_BEFORE_NAMESPACE();
namespace oddsmith::kernels::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Tag = hn::CappedTag<double, 8>;
using Vec = hn::Vec<Tag>;
constexpr Tag d;
constexpr std::size_t lanes = hn::MaxLanes(Tag());

/// exp(x) for x <= 0. Results under 1e-290 become 0, since subnormal numbers are slow.
HWY_INLINE Vec small_exp(Vec x) {
  const Vec floor = hn::Set(d, -667.0);
  return hn::IfThenElseZero(hn::Gt(x, floor), hn::Exp(d, hn::Max(x, floor)));
}

/// Sums log(1 + e) for e from 0 to 1 with one logarithm, as the product's excess over 1. That keeps
/// its relative precision, and a tile's rows cannot overflow it.
class LogSum {
 public:
  HWY_INLINE LogSum() : excess_(hn::Zero(d)) {}
  HWY_INLINE void add(Vec e) { excess_ = hn::MulAdd(excess_, hn::Add(e, hn::Set(d, 1.0)), e); }
  HWY_INLINE Vec value() const { return hn::Log1p(d, excess_); }

 private:
  Vec excess_;
};

template <bool Weighted>
double binary_terms(const BinaryRows& tile, double* residuals, double* curvatures) {
  const auto [rows, logits, all_events, all_others] = tile;
  // Two short loops overlap their iterations better than one long one.
  for (std::size_t i = 0; i < rows; i += lanes) {
    hn::StoreU(small_exp(hn::Neg(hn::Abs(hn::LoadU(d, logits + i)))), d, curvatures + i);
  }
  const Vec one = hn::Set(d, 1.0);
  Vec loss = hn::Zero(d);
  LogSum logs;
  for (std::size_t i = 0; i < rows; i += lanes) {
    const Vec logit = hn::LoadU(d, logits + i);
    const Vec events = hn::LoadU(d, all_events + i);
    const Vec others = Weighted ? hn::LoadU(d, all_others + i) : hn::Sub(one, events);
    const Vec e = hn::LoadU(d, curvatures + i);
    const Vec larger = hn::Div(one, hn::Add(one, e));
    const Vec smaller = hn::Mul(e, larger);
    const auto negative = hn::Lt(logit, hn::Zero(d));
    const Vec p = hn::IfThenElse(negative, smaller, larger);
    const Vec q = hn::IfThenElse(negative, larger, smaller);
    hn::StoreU(hn::NegMulAdd(others, p, hn::Mul(events, q)), d, residuals + i);
    loss = hn::MulAdd(hn::IfThenElse(negative, events, others), hn::Abs(logit), loss);
    Vec curvature = hn::Mul(larger, smaller);
    if constexpr (Weighted) {
      const Vec trials = hn::Add(events, others);
      curvature = hn::Mul(curvature, trials);
      loss = hn::MulAdd(trials, hn::Log1p(d, e), loss);
    } else {
      logs.add(e);
    }
    hn::StoreU(curvature, d, curvatures + i);
  }
  return -hn::GetLane(hn::SumOfLanes(d, hn::Add(loss, logs.value())));
}

struct Normaliser {
  Vec top;   ///< the largest logit
  Vec rest;  ///< the sum of exp(logit - top), less the 1 of one top class
};

HWY_INLINE Normaliser softmax_at(std::span<double* const> logits, std::size_t i,
                                 std::span<double* const> probabilities,
                                 std::span<double* const> complements) {
  const Vec one = hn::Set(d, 1.0);
  Vec top = hn::LoadU(d, logits[0] + i);
  for (const double* column : logits) top = hn::Max(top, hn::LoadU(d, column + i));
  Vec rest = hn::Zero(d);
  Vec extra_tops = hn::Neg(one);
  for (std::size_t k = 0; k < logits.size(); ++k) {
    const Vec e = small_exp(hn::Sub(hn::LoadU(d, logits[k] + i), top));
    hn::StoreU(e, d, probabilities[k] + i);
    rest = hn::Add(rest, hn::IfThenZeroElse(hn::Eq(e, one), e));
    extra_tops = hn::Add(extra_tops, hn::IfThenElseZero(hn::Eq(e, one), one));
  }
  rest = hn::Add(rest, extra_tops);
  const Vec share = hn::Div(one, hn::Add(one, rest));
  for (std::size_t k = 0; k < logits.size(); ++k) {
    const Vec e = hn::LoadU(d, probabilities[k] + i);
    hn::StoreU(hn::Mul(e, share), d, probabilities[k] + i);
    hn::StoreU(hn::Mul(hn::Add(hn::Sub(one, e), rest), share), d, complements[k] + i);
  }
  return {top, rest};
}

}  // namespace

// NOLINTBEGIN(misc-use-internal-linkage): Highway finds these in each target's namespace.

double binary_likelihood(const BinaryRows& rows, double* residuals, double* curvatures) {
  return rows.others ? binary_terms<true>(rows, residuals, curvatures)
                     : binary_terms<false>(rows, residuals, curvatures);
}

void softmax(std::span<double* const> logits, std::size_t rows,
             std::span<double* const> probabilities, std::span<double* const> complements) {
  for (std::size_t i = 0; i < rows; i += lanes) softmax_at(logits, i, probabilities, complements);
}

double multinomial_likelihood(const MultinomialRows& rows, std::span<double* const> probabilities,
                              std::span<double* const> complements,
                              std::span<double* const> residuals) {
  Vec loss = hn::Zero(d);
  for (std::size_t i = 0; i < rows.rows; i += lanes) {
    const auto [top, rest] = softmax_at(rows.logits, i, probabilities, complements);
    const Vec weight = rows.weights ? hn::LoadU(d, rows.weights + i) : hn::Set(d, 1.0);
    const Vec observed = hn::LoadU(d, rows.classes + i);
    Vec own_logit = hn::Zero(d);
    for (std::size_t k = 0; k < rows.logits.size(); ++k) {
      const auto own = hn::Eq(observed, hn::Set(d, static_cast<double>(k)));
      own_logit = hn::IfThenElse(own, hn::LoadU(d, rows.logits[k] + i), own_logit);
      const Vec residual = hn::IfThenElse(own, hn::LoadU(d, complements[k] + i),
                                          hn::Neg(hn::LoadU(d, probabilities[k] + i)));
      hn::StoreU(hn::Mul(weight, residual), d, residuals[k] + i);
    }
    loss = hn::MulAdd(weight, hn::Add(hn::Sub(top, own_logit), hn::Log1p(d, rest)), loss);
  }
  return -hn::GetLane(hn::SumOfLanes(d, loss));
}
// NOLINTEND(misc-use-internal-linkage)

}  // namespace oddsmith::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace oddsmith::kernels {

static_assert(max_rows < 1024, "LogSum may double with every row");

HWY_EXPORT(binary_likelihood);
double binary_likelihood(const BinaryRows& rows, double* residuals, double* curvatures) {
  return HWY_DYNAMIC_DISPATCH(binary_likelihood)(rows, residuals, curvatures);
}

HWY_EXPORT(softmax);
void softmax(std::span<double* const> logits, std::size_t rows,
             std::span<double* const> probabilities, std::span<double* const> complements) {
  HWY_DYNAMIC_DISPATCH(softmax)(logits, rows, probabilities, complements);
}

HWY_EXPORT(multinomial_likelihood);
double multinomial_likelihood(const MultinomialRows& rows, std::span<double* const> probabilities,
                              std::span<double* const> complements,
                              std::span<double* const> residuals) {
  return HWY_DYNAMIC_DISPATCH(multinomial_likelihood)(rows, probabilities, complements, residuals);
}

}  // namespace oddsmith::kernels
#endif
