#include "tune.hpp"

#include "commands.hpp"
#include "qloom/io/yaml.hpp"
#include "qloom/report/report.hpp"
#include "qloom/report/scores.hpp"
#include "qloom/study/halving.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <numeric>

namespace qloom::cli {
namespace {

using study::Halving;

std::string search_folder(const std::string& folder) {
  return std::filesystem::path(folder) / "search";
}

/// This command again, for when a round has ended on a cluster.
std::vector<std::string> next_round_command(const Arguments& arguments) {
  std::vector<std::string> words{"run", "--no-retry"};
  for (const auto& [name, value] : arguments.options) {
    words.push_back(value.empty() ? "--" + name : fmt::format("--{}={}", name, value));
  }
  words.emplace_back("--");
  words.insert(words.end(), arguments.positional.begin(), arguments.positional.end());
  return words;
}

/// None of them is among those that will score the winner.
std::vector<std::uint64_t> search_seeds(std::uint64_t tune_seed, std::size_t count,
                                        const std::vector<std::uint64_t>& fresh) {
  std::vector<std::uint64_t> seeds;
  for (std::uint64_t seed = 1'000'000 * (tune_seed + 1); seeds.size() < count; ++seed) {
    if (std::ranges::find(fresh, seed) == fresh.end()) {
      seeds.push_back(seed);
    }
  }
  return seeds;
}

bool has_score(const report::Scores& scores) {
  return !std::ranges::all_of(scores.by_trial, [](double score) { return std::isnan(score); });
}

std::vector<double> higher_is_better(std::vector<double> numbers, const Meaning& meaning) {
  for (double& number : numbers) {
    number *= meaning.better == Better::lower ? -1 : 1;
  }
  return numbers;
}

/// Refuses scores by which the settings cannot be ranked.
std::vector<Halving::Sample> samples_of(const std::vector<report::Scores>& variants,
                                        std::size_t cells, const Value& space) {
  std::vector<Halving::Sample> samples;
  std::vector<std::optional<Meaning>> meanings(cells);
  for (const report::Scores& scores : variants) {
    std::optional<Meaning>& shared = meanings[samples.size() % cells];
    if (has_score(scores)) {
      if (scores.meaning.better == Better::unstated) {
        space.items().front().fail("tune: the metric does not say which end of it is good. Set "
                                   "report.better to higher or lower.");
      }
      if (shared && *shared != scores.meaning) {
        space.items().front().fail(
            fmt::format("tune: some settings are scored in {} and others in {}, so none can win. "
                        "Tune only keys that leave the goal as it is, or write the goal out.",
                        shared->unit, scores.meaning.unit));
      }
      shared = scores.meaning;
    }
    samples.push_back({higher_is_better(scores.by_trial, scores.meaning),
                       scores.area_meaning.better == Better::unstated
                           ? std::vector<double>()
                           : higher_is_better(scores.areas, scores.area_meaning)});
  }
  return samples;
}

/// What the winner's report tells of the search.
Value record_of(const config::Tuning& tuning, const Halving& halving,
                const std::vector<report::Scores>& variants) {
  Value rounds = Value::list();
  for (const Halving::Round& round : halving.rounds()) {
    rounds.push(Value::map({{"settings", round.settings}, {"seeds", round.seeds}}));
  }
  Value standing = Value::list();
  for (const std::size_t setting : halving.standing()) {
    Value& entry = standing.push(Value::map({{"setting", setting + 1},
                                             {"values", tuning.settings()[setting]},
                                             {"seeds", halving.seeds_of(setting)}}));
    // Several cells have no score in common.
    if (variants.size() == tuning.count()) {
      const std::vector<double>& scores = variants[setting].by_trial;
      entry.append("score", std::accumulate(scores.begin(), scores.end(), 0.0) /
                                static_cast<double>(scores.size()));
    }
  }
  return io::without_folders(
      Value::map({{"space", tuning.asked().space}, {"rounds", rounds}, {"standing", standing}}));
}

/// What best.yaml needs beyond the winner's config and seeds.
Value study_keys_of(const config::Experiment& experiment, const std::string& folder) {
  Value keys = Value::map({{"report", experiment.report}});
  keys.find("report")->erase("against");
  for (const std::string& plugins : experiment.plugin_path) {
    Value* listed = keys.find("plugin_path");
    (listed != nullptr ? *listed : keys.append("plugin_path", {}))
        .push(std::filesystem::relative(plugins, std::filesystem::absolute(folder)).string());
  }
  return keys;
}

Order with_winner(Order order, const Value& setting) {
  order.draft.add_ablation("tuned", setting);
  return order;
}

Order for_search(Order order) {
  order.options.folder = search_folder(order.options.folder);
  order.options.sequel = next_round_command(order.arguments);
  return order;
}

std::string describe(const Halving& halving, const Halving::Round& round) {
  return fmt::format("Round {} of {}: {} setting{} on {} seed{}.",
                     &round - halving.rounds().data() + 1, halving.rounds().size(), round.settings,
                     round.settings == 1 ? "" : "s", round.seeds, round.seeds == 1 ? "" : "s");
}

void print_plan(const Halving& halving, std::size_t cells, std::size_t fresh_seeds) {
  for (const Halving::Round& round : halving.rounds()) {
    fmt::print("{}\n", describe(halving, round));
  }
  fmt::print("The experiment is valid. Trials: {} for the search, and then {} for the winner and "
             "the base.\n",
             halving.trial_count() * cells, 2 * fresh_seeds * cells);
}

} // namespace

int tune(const Order& order) {
  config::Tuning tuning = order.draft.tuning(order.catalog);
  const config::TuneSettings& asked = tuning.asked();
  Halving halving(tuning.count(), tuning.count() == asked.settings);
  tuning.draw(halving.rounds().front().settings, {});
  const Order search_order = for_search(order);
  StudyRun search(search_order, [&] {
    config::Experiment experiment = order.resolve(tuning.settings());
    experiment.report.erase("against");
    experiment.tuning =
        Value::map({{"settings", asked.settings}, {"space", io::without_folders(asked.space)}});
    return experiment;
  }());
  const std::size_t cells = search.experiment.variants.size() / tuning.settings().size();
  const std::vector<std::uint64_t> fresh_seeds =
      std::exchange(search.experiment.seeds, search_seeds(asked.seed, halving.rounds().back().seeds,
                                                          search.experiment.seeds));

  // What would refuse the last study should not wait for the search.
  const Order rehearsal = with_winner(order, tuning.settings().front());
  const StudyRun never_run(rehearsal, rehearsal.resolve());
  study::holds_study(order.options.folder);
  report::check_report_files(order.options.folder, false, {});
  report::check_best_file(order.options.folder);

  std::vector<report::Scores> scores;
  for (const Halving::Round& round : halving.rounds()) {
    if (round.settings > tuning.settings().size()) {
      tuning.draw(round.settings, halving.standing());
      search.experiment.variants = order.resolve(tuning.settings()).variants;
    }
    halving.open(round);
    search.experiment.seed_counts.clear();
    for (std::size_t variant = 0; variant < search.experiment.variants.size(); ++variant) {
      search.experiment.seed_counts.push_back(halving.seeds_of(variant / cells));
    }
    if (!order.options.dry_run) {
      fmt::print(stderr, "{}\n", describe(halving, round));
    }
    const study::Outcome outcome = search.run();
    if (outcome == study::Outcome::complete && order.options.dry_run &&
        !order.arguments.has("json")) {
      print_plan(halving, cells, fresh_seeds.size());
      return status_done;
    }
    if (outcome != study::Outcome::complete || order.options.dry_run) {
      return search.conclude(outcome);
    }
    scores = report::read_scores(search_order.options.folder);
    if (std::ranges::none_of(scores, has_score)) {
      const int status = search.conclude(outcome);
      fmt::print(stderr, "No setting has a score, so the search has no winner.\n");
      return status == status_done ? status_bad_input : status;
    }
    halving.close(round, samples_of(scores, cells, asked.space));
  }
  report::write_report(search_order.options.folder);

  const Order last = with_winner(order, tuning.settings()[halving.standing().front()]);
  config::Experiment experiment = last.resolve();
  experiment.tuning = record_of(tuning, halving, scores);
  experiment.tuning.append("experiment", study_keys_of(experiment, order.options.folder));
  return conduct(last, std::move(experiment));
}

std::string study_under_way(const std::string& folder) {
  const std::string search = search_folder(folder);
  if (!std::filesystem::exists(search + study::study_file)) {
    return folder;
  }
  const Value results = study::stored_results(search);
  const bool has_pending = std::ranges::any_of(results["trials"].items(), [](const Value& trial) {
    return trial["status"] == Value("pending");
  });
  return has_pending || !std::filesystem::exists(folder + study::study_file) ? search : folder;
}

} // namespace qloom::cli
