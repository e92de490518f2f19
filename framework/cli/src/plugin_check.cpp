#include "commands.hpp"
#include "qloom/conformance/suite.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <filesystem>

namespace qloom::cli {
namespace {

std::vector<std::string> plugins_in(const std::string& project) {
  std::vector<std::string> names = keys_of(loader::Catalog({project}).entries());
  if (names.empty()) {
    throw InputError(
        fmt::format("{0}: holds no built plugin. Run `qloom plugin build {0}` first.", project));
  }
  return names;
}

int check_plugins(const Arguments& arguments) {
  const std::string& project = arguments.positional.front();
  std::vector<std::string> names(arguments.positional.begin() + 1, arguments.positional.end());
  if (names.empty()) {
    names = plugins_in(project);
  }
  const loader::Catalog catalog = loader::Catalog::installed({std::filesystem::absolute(project)});
  int status = status_done;
  for (const std::string& name : names) {
    const conformance::Verdict verdict = conformance::check_plugin(name, project, catalog);
    if (verdict.failure.empty()) {
      fmt::print("{} passes, in {} experiment{}:\n  {}\n", name, verdict.experiments,
                 verdict.experiments == 1 ? "" : "s", fmt::join(verdict.passed, "\n  "));
    } else {
      fmt::print("{} FAILS {}\n", name, verdict.failure);
      status = status_failed;
    }
    if (!verdict.warning.empty()) {
      fmt::print("Warning about {}: {}.\n", name, verdict.warning);
    }
  }
  return status;
}

} // namespace

Command plugin_check_command() {
  return {.name = "plugin check",
          .usage = "DIR [NAME ...]",
          .summary = "Run the conformance suite on a folder's plugins",
          .min_positional = 1,
          .max_positional = SIZE_MAX,
          .run = check_plugins};
}

} // namespace qloom::cli
