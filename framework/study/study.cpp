#include "qloom/study/study.hpp"

#include "qloom/io/files.hpp"
#include "qloom/io/json.hpp"
#include "qloom/study/progress.hpp"
#include "qloom/study/signals.hpp"
#include "qloom/study/slurm/launcher.hpp"
#include "qloom/study/slurm/ledger.hpp"
#include "qloom/study/slurm/watch.hpp"
#include "qloom/trial/learned.hpp"
#include "qloom/trial/trial.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <filesystem>

namespace qloom::study {

Study::Study(const config::Experiment& experiment, loader::Catalog catalog, Options options)
    : experiment_(experiment), workshop_(std::move(catalog)), options_(std::move(options)) {}

Outcome Study::run() {
  count_stop_requests();
  std::optional<Pool> pool(options_.jobs);
  if (!check_variants(*pool)) {
    return Outcome::interrupted;
  }
  std::vector<Identity> identities = identify_variants();
  if (options_.dry_run) {
    make_plan(std::move(identities));
    return Outcome::complete;
  }
  std::string request;
  if (options_.slurm) {
    pool.reset();
    request = digest_of_request(identities);
  }

  lock_.emplace(options_.folder);
  const std::optional<slurm::Submission> joined =
      slurm::settle(options_.folder, {.joins_study = request, .waits = !options_.detach});
  if (stop_requests() > 0) {
    return Outcome::interrupted;
  }
  make_plan(std::move(identities));
  if (joined) {
    return follow(*joined);
  }
  plan_->store();
  if (waiting_.empty()) {
    return Outcome::complete;
  }
  return pool ? run_here(*pool)
              : follow(slurm::launch(options_.folder, request, list_jobs(), *options_.slurm));
}

bool Study::check_variants(Pool& pool) {
  const std::vector<config::Variant>& variants = experiment_.variants;
  for (const config::Variant& variant : variants) {
    fingerprints_.push_back(trial::fingerprint(variant, {}, workshop_));
  }
  const auto on_reply = [&](std::size_t index, const Reply& reply) {
    if (reply.kind == Reply::Kind::dependencies) {
      loader::Dependencies dependencies;
      for (const Value& entry : reply.content.items()) {
        dependencies[entry.key()] = entry.as_text();
      }
      fingerprints_[index] = trial::fingerprint(variants[index], dependencies, workshop_);
    } else if (reply.kind == Reply::Kind::rejected) {
      throw InputError(
          config::in_variant(reply.content.as_text(), variants[index].name, variants.size()));
    }
  };
  // A login node may lack the memory or the device that a learner takes.
  const Request::Kind kind =
      options_.dry_run || options_.slurm ? Request::Kind::check_quickly : Request::Kind::check;
  return pool.serve(
      {.count = variants.size(),
       .time_limit = experiment_.trial.time_limit.value_or(INFINITY),
       .request =
           [&](std::size_t index) {
             return Request{kind,
                            {.variant = variants[index],
                             .seed = experiment_.seeds.front(),
                             .plugin_path = experiment_.plugin_path}};
           },
       .on_reply = on_reply,
       // Its trials will meet the same fault, and must not take the other variants with them.
       .on_lost =
           [&](std::size_t index, const std::string& reason) {
             fmt::print(stderr, "{}: its check {}.\n", variants[index].name, reason);
           }});
}

std::vector<Identity> Study::identify_variants() const {
  const std::string trained =
      options_.trained_folder.empty()
          ? ""
          : io::digest_of_file(options_.trained_folder + trial::learned_file);
  std::vector<Identity> identities;
  for (std::size_t i = 0; i < fingerprints_.size(); ++i) {
    identities.push_back(identify(experiment_.variants[i], fingerprints_[i], trained));
  }
  return identities;
}

std::string Study::digest_of_request(const std::vector<Identity>& identities) const {
  std::string text =
      fmt::format("{} {}", io::to_json(experiment_.report), fmt::join(experiment_.seeds, ","));
  for (std::size_t i = 0; i < identities.size(); ++i) {
    text += fmt::format("\n{} {} {}", experiment_.variants[i].name, identities[i].digest(),
                        io::to_json(identities[i].analyses));
  }
  return io::digest(text);
}

void Study::make_plan(std::vector<Identity> identities) {
  plan_.emplace(experiment_, std::move(identities), options_.folder, options_.keep_finished);
  for (const std::string& note : plan_->notes()) {
    fmt::print(stderr, "{}\n", note);
  }
  for (PlannedTrial& planned : plan_->trials) {
    if (planned.result.is_nothing() && &plan_->trials[planned.original] == &planned) {
      waiting_.push_back(&planned);
    }
  }
}

JobList Study::list_jobs() const {
  JobList jobs{.time_limit = experiment_.trial.time_limit.value_or(INFINITY)};
  for (std::size_t i = 0; i < experiment_.variants.size(); ++i) {
    jobs.variants.push_back({.variant = experiment_.variants[i],
                             .plugin_path = experiment_.plugin_path,
                             .checkpoint_every = experiment_.trial.checkpoint_every,
                             .planned = fingerprints_[i],
                             .analysis_identity = plan_->identity(i).analyses,
                             .trained_folder = options_.trained_folder});
  }
  for (const PlannedTrial* planned : waiting_) {
    jobs.trials.push_back({planned->variant, planned->seed, folder_of(*planned)});
  }
  return jobs;
}

std::string Study::folder_of(const PlannedTrial& planned) const {
  return std::filesystem::path(options_.folder) / planned.dir;
}

Outcome Study::run_here(Pool& pool) {
  const JobList jobs = list_jobs();
  Progress progress(waiting_.size());
  const Listener listener{
      .on_progress = [&](std::size_t index, double share) { progress.advance(index, share); },
      .on_note = [&](const std::string& note) { progress.say(note); },
      .on_result =
          [&](std::size_t index, const Value& result) {
            progress.finish(index, result);
            waiting_[index]->result = result;
          }};
  return pool.serve(batch_of(jobs, listener)) ? Outcome::complete : Outcome::interrupted;
}

Outcome Study::follow(const slurm::Submission& submission) {
  if (options_.detach) {
    return Outcome::detached;
  }
  // The open submission guards the folder now, and lets other runs learn what is going on.
  const JobList jobs = submission.jobs();
  lock_.reset();
  const bool has_ended = slurm::watch(submission, jobs);
  bool is_complete = true;
  for (PlannedTrial* planned : waiting_) {
    planned->result = slurm::read_shared(folder_of(*planned) + trial::result_file);
    is_complete = is_complete && !planned->result.is_nothing() &&
                  planned->result["status"] != Value("pending");
  }
  if (!has_ended) {
    return Outcome::interrupted;
  }
  if (!is_complete) {
    fmt::print(stderr, "{}\n", slurm::describe_early_end(submission));
  }
  lock_.emplace(options_.folder);
  slurm::retire(submission);
  return is_complete ? Outcome::complete : Outcome::interrupted;
}

} // namespace qloom::study
