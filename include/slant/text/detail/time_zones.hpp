#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include <unicode/ucal.h>

namespace slant::text::detail {

/// Seconds ahead of UTC, for a lower-case abbreviation. Those with several common meanings, such as IST, are left out.
inline std::optional<std::int32_t> fixed_zone_offset(std::string_view name) {
  static constexpr auto hours = std::to_array<std::pair<std::string_view, int>>(
      {{"z", 0},    {"ut", 0},   {"utc", 0},  {"gmt", 0},   {"est", -5},  {"edt", -4},  {"cst", -6},  {"cdt", -5},
       {"mst", -7}, {"mdt", -6}, {"pst", -8}, {"pdt", -7},  {"akst", -9}, {"akdt", -8}, {"hst", -10}, {"bst", 1},
       {"wet", 0},  {"west", 1}, {"cet", 1},  {"cest", 2},  {"eet", 2},   {"eest", 3},  {"msk", 3},   {"hkt", 8},
       {"sgt", 8},  {"jst", 9},  {"kst", 9},  {"aest", 10}, {"aedt", 11}, {"nzst", 12}, {"nzdt", 13}});
  for (const auto& [known, offset] : hours)
    if (known == name) return offset * 3600;
  return {};
}

/// The tz database's name for a US zone that follows daylight saving time, or nothing.
inline std::string_view us_region(std::string_view name) {
  if (name == "et" || name == "eastern") return "America/New_York";
  if (name == "ct" || name == "central") return "America/Chicago";
  if (name == "mt" || name == "mountain") return "America/Denver";
  if (name == "pt" || name == "pacific") return "America/Los_Angeles";
  return {};
}

/// Seconds ahead of UTC in a region of the tz database, when its clocks show `local_seconds`.
inline std::optional<std::int32_t> region_offset(std::string_view region, std::int64_t local_seconds) {
  const std::u16string name(region.begin(), region.end());
  const auto length = static_cast<std::int32_t>(name.size());
  UErrorCode status = U_ZERO_ERROR;
  std::array<UChar, 128> canonical{};  // Asked for because ucal_open accepts any name.
  ucal_getCanonicalTimeZoneID(name.data(), length, canonical.data(), canonical.size(), nullptr, &status);
  const icu::LocalUCalendarPointer calendar(ucal_open(name.data(), length, "", UCAL_GREGORIAN, &status));
  if (U_FAILURE(status) != 0) return {};
  ucal_setMillis(calendar.getAlias(), static_cast<double>(local_seconds) * 1000, &status);
  std::int32_t standard = 0, daylight = 0;
  ucal_getTimeZoneOffsetFromLocal(calendar.getAlias(), UCAL_TZ_LOCAL_FORMER, UCAL_TZ_LOCAL_FORMER, &standard, &daylight,
                                  &status);
  if (U_FAILURE(status) != 0) return {};
  return (standard + daylight) / 60'000 * 60;  // Whole minutes, which ISO 8601 can write.
}

}  // namespace slant::text::detail
