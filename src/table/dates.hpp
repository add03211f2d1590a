#pragma once

#include <cstdint>
#include <string>

namespace oddsmith {

inline constexpr std::int64_t seconds_per_day = 86400;

/// "2024-03-09", or "2024-03-09 14:30:00" unless it is midnight, for ticks since 1970.
std::string date_label(std::int64_t ticks, std::int64_t ticks_per_second = 1);
/// The same for seconds since 1970, to the millisecond.
std::string rounded_date_label(double seconds);
/// "14:30:00", for ticks since midnight.
std::string time_label(std::int64_t ticks, std::int64_t ticks_per_second = 1);

}  // namespace oddsmith
