#include "slant/run/quotes_model.hpp"

#include <iostream>

#include "commands.hpp"

namespace slant::app {
namespace {

struct QuotesModelSettings {
  run::QuotesModelFiles files;
  std::filesystem::path out;
  quotes::ModelOptions model;
};

void add_model_options(Command& command, std::optional<std::filesystem::path>& outlets, quotes::ModelOptions& model) {
  command.option("--outlets", outlets, "Labels: outlet, leaning; optionally category");
  command.option("--dimensions", model.map.dimensions, "Singular vectors to report");
  command.option("--min-quotes", model.map.min_quotes, "Quotes that an outlet must share with others to be placed");
  command.option("--bootstrap", model.map.intervals.replicates, "Resamples for the positions' intervals; 0 for none");
  command.option("--rewirings", model.surprise.samples, "Rewired graphs for the categories' surprise");
  command.option("--max-rank", model.prediction.max_rank, "Highest rank of the completed matrix");
}

void print_findings(const run::QuotesModel& model, const run::Output& output) {
  for (const std::string& sentence : model.findings) std::cout << sentence << '\n';
  std::cout << "Results are in " << output.folder().string() << '\n';
}

}  // namespace

void add_quotes_model(CommandLine& line) {
  Command command = line.add("quotes model", "Place outlets by who quotes what, and test the map");
  auto& settings = command.settings<QuotesModelSettings>();
  command.option("--edges", settings.files.edges, "Edges: outlet, cluster; optionally speech_id, date").required();
  command.out(settings.out);
  add_model_options(command, settings.files.outlets, settings.model);
  command.action([&settings](const run::Context& context) {
    run::Output output(context, settings.out, "quotes model");
    const run::QuotesModel model = run::quotes_model(context, settings.files, settings.model, output);
    output.finish();
    print_findings(model, output);
  });
}

}  // namespace slant::app
