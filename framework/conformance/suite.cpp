#include "qloom/conformance/suite.hpp"

#include "qloom/conformance/checks.hpp"
#include "qloom/conformance/fixtures.hpp"
#include "qloom/io/files.hpp"

#include <fmt/format.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <fstream>

namespace qloom::conformance {
namespace {

namespace fs = std::filesystem;

constexpr unsigned seconds_for_a_fixture = 300;

// The child's exit statuses, apart from any that a plugin may end it with.
constexpr int conforms = 70;
constexpr int fails = 71;
constexpr int does_not_apply = 72;

void run_checks(const Description& plugin, const config::Variant& fixture,
                const loader::Catalog& catalog, const std::string& scratch,
                const Announce& announce) {
  loader::Workshop workshop(catalog);
  check_training(fixture, workshop, scratch, announce);
  if (plugin.kind == Environment::kind) {
    trial::Composition composition(workshop, fixture.config, 0);
    if (composition.environment().task() != nullptr) {
      announce("samples fit the model");
      check_model(composition);
    }
  } else if (plugin.kind == "solver") {
    announce("solves known programs");
    loader::Tree tree(workshop, 0);
    const auto use = std::ranges::find(fixture.plugins, plugin.name, &config::Use::name);
    check_solver(tree.build_component("solver", config::at_path(fixture.config, use->path)));
  }
}

/// Leaves the checks that it starts in `scratch`/checks, and its complaint in `scratch`/reason.
[[noreturn]] void run_as_child(const Description& plugin, const config::Variant& fixture,
                               const loader::Catalog& catalog, const std::string& scratch) {
  alarm(seconds_for_a_fixture);
  dup2(STDERR_FILENO, STDOUT_FILENO);
  std::ofstream checks(scratch + "/checks");
  int status = conforms;
  try {
    run_checks(plugin, fixture, catalog, scratch, [&](std::string_view check) {
      checks << check << '\n' << std::flush;
    });
  } catch (const std::exception& error) {
    io::write_file(scratch + "/reason", error.what());
    status = dynamic_cast<const loader::UnmetNeed*>(&error) != nullptr ? does_not_apply : fails;
  }
  _exit(status);
}

std::string reason_for(int status, const std::string& scratch) {
  if (WIFSIGNALED(status)) {
    return WTERMSIG(status) == SIGALRM
               ? fmt::format("it did not finish in {} s", seconds_for_a_fixture)
               : fmt::format("it crashed ({})", strsignal(WTERMSIG(status)));
  }
  const std::string reason = scratch + "/reason";
  return fs::exists(reason) ? io::read_file(reason) : "it ended the process";
}

/// Returns why the fixture does not apply, if it does not.
std::string check_in(const config::Variant& fixture, const Description& plugin,
                     const loader::Catalog& catalog, Verdict& verdict) {
  std::string scratch = fs::temp_directory_path() / "qloom-check-XXXXXX";
  std::fflush(nullptr);
  const pid_t child = mkdtemp(scratch.data()) != nullptr ? fork() : -1;
  if (child < 0) {
    throw std::system_error(errno, std::generic_category(), "cannot start a check");
  }
  if (child == 0) {
    run_as_child(plugin, fixture, catalog, scratch);
  }
  int status = 0;
  waitpid(child, &status, 0);
  const int outcome = WIFEXITED(status) ? WEXITSTATUS(status) : fails;
  std::string reason = reason_for(status, scratch);

  std::string last;
  std::ifstream checks(scratch + "/checks");
  for (std::string check; std::getline(checks, check); last = check) {
    if (outcome == conforms && std::ranges::find(verdict.passed, check) == verdict.passed.end()) {
      verdict.passed.push_back(check);
    }
  }
  fs::remove_all(scratch);
  if (outcome == does_not_apply) {
    return reason;
  }
  verdict.experiments += 1;
  if (outcome != conforms) {
    verdict.failure = fmt::format("'{}': {}\n  in {}", last, reason, fixture.name);
  }
  return {};
}

} // namespace

Verdict check_plugin(const std::string& name, const std::string& project,
                     const loader::Catalog& catalog) try {
  const Description& plugin = catalog.describe(name, {});
  Verdict verdict;
  std::string unmet_need;
  for (const config::Variant& fixture : fixtures_for(plugin, project, catalog)) {
    if (verdict.failure.empty()) {
      unmet_need = check_in(fixture, plugin, catalog, verdict);
    }
  }
  if (verdict.experiments == 0) {
    verdict.failure = fmt::format("no standard experiment can run it. Put one that does in "
                                  "test.yaml. {}",
                                  unmet_need);
  }
  return verdict;
} catch (const InputError& error) {
  return {.failure = fmt::format("'loads': {}", error.what())};
}

} // namespace qloom::conformance
