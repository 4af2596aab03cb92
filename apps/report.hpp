#pragma once

#include "slant/run/context.hpp"
#include "slant/run/output.hpp"

namespace slant::app {

/// Writes report.html after `output.finish()`, and says on standard output where it is.
void write_report(const run::Context& context, const run::Output& output);

}  // namespace slant::app
