#include "table/dates.hpp"

#include <fmt/core.h>

#include <chrono>
#include <cmath>

#include "base/text.hpp"

namespace oddsmith {

std::string date_label(std::int64_t ticks, std::int64_t ticks_per_second) {
  const std::int64_t per_day = seconds_per_day * ticks_per_second;
  const std::int64_t days = ticks / per_day - (ticks % per_day < 0 ? 1 : 0);
  const std::int64_t rest = (ticks % per_day + per_day) % per_day;
  // The calendar ends at the year 32767.
  if (std::abs(days) > 10'000'000) return std::to_string(ticks);
  const std::chrono::year_month_day date{std::chrono::sys_days(std::chrono::days(days))};
  const std::string day =
      fmt::format("{:04}-{:02}-{:02}", static_cast<int>(date.year()),
                  static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day()));
  return rest == 0 ? day : day + ' ' + time_label(rest, ticks_per_second);
}

std::string rounded_date_label(double seconds) {
  return std::abs(seconds) < 1e12 ? date_label(std::llround(seconds * 1000), 1000)
                                  : number_label(seconds);
}

std::string time_label(std::int64_t ticks, std::int64_t ticks_per_second) {
  const std::int64_t seconds = ticks / ticks_per_second;
  std::string text =
      fmt::format("{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60);
  if (const std::int64_t rest = ticks % ticks_per_second; rest != 0) {
    text += fmt::format(".{:09}", rest * (1'000'000'000 / ticks_per_second));
    text.erase(text.find_last_not_of('0') + 1);
  }
  return text;
}

}  // namespace oddsmith
