#pragma once

#include "slant/run/quotes_match.hpp"

#include "command.hpp"

namespace slant::app {

/// Binds the inputs and options of matching, for every command that matches quotes.
void bind_match_rules(Command& command, run::QuotesMatchSettings& settings);
/// Those, and the options of the tables that matching writes.
void bind_match_options(Command& command, run::QuotesMatchSettings& settings);

/// Prints what matching found.
void print_match_summary(const run::QuotesMatchSettings& settings, const run::QuotesMatchResult& result);

}  // namespace slant::app
