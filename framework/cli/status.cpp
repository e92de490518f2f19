#include "qloom/cli/commands.hpp"
#include "qloom/io/json.hpp"
#include "qloom/report/report.hpp"
#include "qloom/study/plan.hpp"
#include "qloom/study/slurm/launcher.hpp"

#include <fmt/format.h>

namespace qloom::cli {
namespace {

int status(const Arguments& arguments) {
  const std::string& folder = arguments.positional.front();
  if (arguments.has("json")) {
    fmt::print("{}\n", io::to_json(study::stored_results(folder), 1));
  } else {
    fmt::print("{}", report::describe_status(folder));
    fmt::print("{}", study::slurm::describe_queue(folder));
  }
  return status_done;
}

} // namespace

Command status_command() {
  return {.name = "status",
          .usage = "DIR",
          .summary = "Show a study's progress and failures",
          .least_positional = 1,
          .most_positional = 1,
          .options = {{"json", "", "Print every trial's result.json"}},
          .run = status};
}

} // namespace qloom::cli
