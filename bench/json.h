#pragma once

#include "bench/report.h"

namespace egc::bench {

/// A field may be added without raising this. Whatever is changed needs a higher version, and a migration in
/// `from_json`.
constexpr int report_format = 1;

using Results = std::map<std::string, Result>; // By function.

/// A report's JSON also has its summaries.
std::string to_json(const Report& report);
std::string to_json(const Unit& unit);
std::string to_json(const Result& result);
std::string to_json(const Results& results);

/// For each of those types. Throws an Error that says what is wrong with the text.
template <class T>
T from_json(std::string_view text);

Report read_report(const std::string& path);

} // namespace egc::bench
