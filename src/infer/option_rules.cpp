#include "infer/option_rules.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "infer/sandwich.hpp"
#include "oddsmith/error.hpp"

namespace oddsmith {
namespace {

void refuse_if(bool condition, const char* reason) {
  if (condition) throw InputError(reason);
}

}  // namespace

void check_options(const ModelOptions& options) {
  const bool other_than_hc0 = options.vcov && options.vcov != Covariance::hc0;
  refuse_if(options.weights && options.sampling_weights,
            "--weights counts repeated rows and --sampling-weights undoes unequal sampling. Give "
            "one of them.");
  refuse_if(options.cluster && other_than_hc0,
            "--cluster has a covariance of its own, HC0 times G/(G-1). Leave out --vcov.");
  refuse_if(options.sampling_weights && other_than_hc0,
            "--sampling-weights has a covariance of its own, HC0 times n/(n-1). Leave out --vcov.");
  refuse_if(options.firth && wants_sandwich(options),
            "--firth corrects the likelihood of independent, equally sampled rows, so it does not "
            "go with --cluster, --sampling-weights or a sandwich --vcov.");
  refuse_if(options.prevalence && options.sampling_weights,
            "--prevalence and --sampling-weights both undo the sampling, so together they would "
            "undo it twice. Give one of them.");
  refuse_if(options.prevalence && !(*options.prevalence > 0 && *options.prevalence < 1),
            "--prevalence is the event's share of the population, and must lie between 0 and 1, "
            "such as 0.02.");
}

void check_options(const ModelOptions& options, const Frame& frame) {
  const Encoding& encoding = *frame.encoding();
  const bool multinomial = encoding.outcome.family == Family::multinomial;
  refuse_if(multinomial && options.prevalence,
            "--prevalence is the share of one event, so it needs a binary outcome.");
  refuse_if(encoding.outcome.classes.size() > 2 && !encoding.offsets.empty(),
            "An offset does not say which class's log-odds it adds to, so a multinomial model "
            "cannot have one.");
  refuse_if(options.prevalence && !encoding.has_intercept(),
            "--prevalence corrects the intercept, and this formula has none.");
  refuse_if(options.cluster && frame.tally().clusters < 2,
            "--cluster needs at least two clusters, and these rows have one.");
  for (std::size_t k = 0; k < encoding.outcome.classes.size(); ++k) {
    if (frame.tally().class_totals[k] > 0) continue;
    throw InputError(fmt::format(
        "Every row of class {} of {} has a weight of 0. Leave those rows out with --where.",
        quote(encoding.outcome.classes[k]), quote(encoding.outcome.name)));
  }
}

}  // namespace oddsmith
