#include <filesystem>
#include <iostream>
#include <string>

#include "slant/run/output.hpp"

#include "commands.hpp"

namespace slant::app {
namespace {

void run_demo(const run::Context& context, const std::filesystem::path& out) {
  run::Output output(context, out, "demo");
  const std::filesystem::path newsroom = out / "sample-quotes", pictures = out / "sample-images";
  {
    const auto timer = output.time("quotes");
    std::cout << "== Quotes: a generated newsroom with a planted slant\n";
    run_command(context, {"sample", "quotes", "--out", newsroom});
    run_command(context,
                {"quotes", "run", "--speeches", newsroom / "speeches.jsonl", "--articles", newsroom / "articles.jsonl",
                 "--outlets", newsroom / "outlets.csv", "--out", out / "quotes", "--sentiment-model", "none"});
  }
  {
    const auto timer = output.time("images");
    std::cout << "\n== Images: generated pictures, and a small ResNet trained from random weights\n";
    run_command(context, {"sample", "images", "--out", pictures});
    run_command(context,
                {"images", "run", "--manifest", pictures / "manifest.jsonl", "--out", out / "images", "--weights",
                 "none", "--architecture", "resnet18", "--size", "48", "--batch", "32", "--epochs", "4"});
  }
  output.finish();
}

}  // namespace

void add_demo(CommandLine& line) {
  Command command = line.add("demo", "Run both pipelines on generated data, with no download");
  auto& out = command.settings<std::filesystem::path>();
  command.out(out);
  command.action([&out](const run::Context& context) { run_demo(context, out); });
}

}  // namespace slant::app
