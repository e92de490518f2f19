#include "qloom/cli/studies.hpp"

#include "qloom/cli/commands.hpp"
#include "qloom/io/json.hpp"
#include "qloom/loader/tree.hpp"
#include "qloom/report/early_check.hpp"
#include "qloom/report/report.hpp"
#include "qloom/report/settings.hpp"
#include "qloom/study/signals.hpp"
#include "qloom/study/slurm/sbatch.hpp"
#include "qloom/study/study.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace qloom::cli {
namespace {

std::size_t read_jobs(const Arguments& arguments) {
  constexpr std::int64_t most_jobs = 4096;
  if (!arguments.has("jobs")) {
    return study::usable_cores();
  }
  const std::int64_t jobs = Value().append("--jobs", arguments.options.at("jobs")).as_integer();
  if (jobs < 1 || jobs > most_jobs) {
    throw InputError(fmt::format("--jobs must be from 1 to {}, not {}.", most_jobs, jobs));
  }
  return static_cast<std::size_t>(jobs);
}

void read_launcher(const Arguments& arguments, const config::Experiment& experiment,
                   study::Options& options) {
  const std::string launcher = arguments.get("launcher", "local");
  options.detach = arguments.has("detach");
  if (launcher == "slurm") {
    options.slurm = study::slurm::read_settings(experiment.slurm);
    if (arguments.has("jobs")) {
      options.slurm->cpus = std::min(options.slurm->cpus, options.jobs);
      options.slurm->tasks = options.jobs / options.slurm->cpus;
    }
    options.jobs = std::min(options.jobs, study::usable_cores());
  } else if (launcher != "local") {
    throw InputError(
        fmt::format("unknown launcher '{}'. {}", launcher, suggest(launcher, {"local", "slurm"})));
  } else if (options.detach) {
    throw InputError("--detach needs --launcher slurm.");
  }
}

/// A command line that removes the learner or an analysis need not also change the file's metric.
void settle_report(config::Experiment& experiment, const Value& overrides) try {
  std::vector<const Value*> configs;
  configs.reserve(experiment.variants.size());
  for (const config::Variant& variant : experiment.variants) {
    configs.push_back(&variant.config);
  }
  report::check_before_training(experiment.report, configs);
} catch (const InputError&) {
  const auto changes = [&](std::string_view key) {
    return std::ranges::any_of(overrides.items(), [&](const Value& change) {
      return loader::is_under(change.key(), key);
    });
  };
  const bool drops_learner =
      changes("learner") && experiment.variants.front().config["learner"].is_nothing();
  if (changes("report") || !(drops_learner || changes("analyses"))) {
    throw;
  }
  fmt::print(stderr, "This run does not measure what `report` names, so it shows the default.\n");
  experiment.report.erase("metric");
  experiment.report.erase("curve");
}

int exit_status(const std::vector<Value>& trials) {
  const auto any = [&](auto holds) { return std::ranges::any_of(trials, holds); };
  if (any([](const Value& trial) { return trial.find("bad_input") != nullptr; })) {
    return status_bad_input;
  }
  if (any([](const Value& trial) { return trial["status"] == Value("failed"); })) {
    return status_failed;
  }
  return any([](const Value& trial) {
    return trial["status"] == Value("refused") || !trial["unmet"].items().empty();
  })
             ? status_unmet
             : status_done;
}

void print_listing(const std::vector<Value>& trials) {
  std::size_t width = std::string_view("variant").size();
  std::size_t pending = 0;
  for (const Value& trial : trials) {
    width = std::max(width, trial["variant"].as_text().size());
    pending += trial["status"] == Value("pending") ? 1 : 0;
  }
  fmt::print("{:<{}}  seed  status   folder\n", "variant", width);
  for (const Value& trial : trials) {
    fmt::print("{:<{}}  {:>4}  {:<7}  {}\n", trial["variant"].as_text(), width,
               trial["seed"].as_text(), trial["status"].as_text(), trial["dir"].as_text());
  }
  fmt::print("The experiment is valid. Trials: {}, of which pending: {}.\n", trials.size(),
             pending);
}

} // namespace

int conduct(const config::Draft& draft, const Arguments& arguments,
            const std::string& default_folder, const std::string& trained_folder) {
  study::Options options{.folder = arguments.get("out", default_folder),
                         .jobs = read_jobs(arguments),
                         .dry_run = arguments.has("dry-run"),
                         .keep_finished = arguments.has("keep-finished"),
                         .trained_folder = trained_folder};
  loader::Catalog catalog = loader::Catalog::installed(draft.plugin_path());
  config::Experiment experiment = draft.resolve(catalog, declared_parameters<report::Settings>());
  settle_report(experiment, draft.overrides());
  if (!trained_folder.empty()) {
    experiment.name = "evaluation";
  }
  read_launcher(arguments, experiment, options);
  study::Study study(experiment, std::move(catalog), options);
  const study::Outcome outcome = study.run();

  const Value results = study.is_planned() ? study.results() : Value();
  const bool as_json = arguments.has("json");
  if (as_json && study.is_planned()) {
    fmt::print("{}\n", io::to_json(results, 1));
  }
  if (outcome == study::Outcome::detached) {
    fmt::print(stderr, "`qloom status` shows how {} stands.\n", options.folder);
    return status_done;
  }
  if (outcome == study::Outcome::interrupted) {
    fmt::print(stderr, "Interrupted. The same command continues from here.\n");
    return study::interrupted_status;
  }
  if (options.dry_run) {
    if (!as_json) {
      print_listing(results["trials"].items());
    }
    return status_done;
  }
  const int status = exit_status(results["trials"].items());
  const std::string verdict = report::write_report(options.folder);
  if (!as_json || status == status_unmet) {
    fmt::print(as_json ? stderr : stdout, "{}", verdict);
  }
  return status;
}

} // namespace qloom::cli
