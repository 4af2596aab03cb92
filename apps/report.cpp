#include "report.hpp"

#include <algorithm>
#include <array>
#include <iostream>

#include "slant/io/atomic_file.hpp"
#include "slant/run/file_ledger.hpp"

#include "commands.hpp"
#include "console.hpp"
#include "report_page.hpp"

namespace slant::app {
namespace {

struct ReportKind {
  std::string_view command;
  std::string_view page;  ///< A folder of pages/.
  void (*add_data)(ReportPage&);
};

constexpr std::array report_kinds{
    ReportKind{"quotes run", "quotes", add_quotes_data},
    ReportKind{"quotes model", "quotes", add_quotes_data},
    ReportKind{"images run", "images", add_images_data},
};

constexpr const char* report_name = "report.html";

void write_page(const run::Context& context, const std::filesystem::path& folder, const std::filesystem::path& path) {
  ReportPage page(context, folder);
  const auto command = page.summary()["command"].get<std::string>();
  const auto* const kind = std::ranges::find(report_kinds, command, &ReportKind::command);
  require<DataError>(kind != report_kinds.end(), folder.string(), " was written by 'slant ", command,
                     "', which has no report");
  kind->add_data(page);
  io::write_file(path, [&](std::ostream& stream) { page.write(stream, kind->page); });
  run::FileLedger ledger(folder);
  ledger.note_derived(report_name, command);
  ledger.save();
  std::cout << "The report is " << printable(path.string()) << '\n';
}

}  // namespace

void write_report(const run::Context& context, const run::Output& output) {
  write_page(context, output.folder(), output.path(report_name));
}

void add_report(CommandLine& line) {
  Command command = line.add("report", "Write report.html again from the files of a finished run");
  auto& folder = command.settings<std::filesystem::path>();
  command.option("folder", folder, "The run's output folder").required();
  command.action([&folder](const run::Context& context) { write_page(context, folder, folder / report_name); });
}

}  // namespace slant::app
