#include <exception>
#include <iostream>
#include <new>

#include "commands.hpp"
#include "console.hpp"

namespace slant::app {
namespace {

void run_arguments(std::vector<std::string> arguments, const run::Context* parent) {
  CommandLine line;
  // In the order that --help lists them.
  add_demo(line);
  add_collect(line);
  add_extract(line);
  add_check(line);
  add_quotes_run(line);
  add_quotes_match(line);
  add_quotes_model(line);
  add_referee(line);
  add_text(line);
  add_images(line);
  add_images_explain(line);
  add_images_baselines(line);
  add_images_faces(line);
  add_report(line);
  add_sample_images(line);
  add_sample_quotes(line);
  add_devices(line);

  line.run(std::move(arguments), parent);
}

int fail(std::string_view reason, int exit_code) {
  std::cerr << "slant: " << printable(reason) << '\n';
  return exit_code;
}

}  // namespace

void run_command(const run::Context& context, std::vector<std::string> arguments) {
  run_arguments(std::move(arguments), &context);
}

}  // namespace slant::app

int main(int argc, char** argv) {
  using slant::app::fail;
  try {
    slant::app::run_arguments({argv + 1, argv + argc}, nullptr);
    return std::cout.flush() ? 0 : fail("cannot write to standard output", 1);
  } catch (const slant::InvalidArgument& error) {
    return fail(error.what(), 2);
  } catch (const std::bad_alloc&) {
    return fail("out of memory", 1);
  } catch (const std::exception& error) {
    return fail(error.what(), 1);
  }
}
