#include "qloom/study/study.hpp"

#include "qloom/io/files.hpp"
#include "qloom/study/progress.hpp"
#include "qloom/study/signals.hpp"
#include "qloom/trial/learned.hpp"
#include "qloom/trial/trial.hpp"

#include <fmt/format.h>

#include <filesystem>

namespace qloom::study {

Study::Study(const config::Experiment& experiment, loader::Catalog catalog, Options options)
    : experiment_(experiment), workshop_(std::move(catalog)), options_(std::move(options)) {}

bool Study::run() {
  count_stop_requests();
  Pool pool(options_.jobs);
  if (!check_variants(pool)) {
    return false;
  }
  if (!options_.dry_run) {
    lock_.emplace(options_.folder);
  }
  if (stop_requests() > 0) {
    return false;
  }
  make_plan();
  if (options_.dry_run) {
    return true;
  }
  plan_->store();
  return run_trials(pool);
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
      throw InputError(variants.size() == 1
                           ? reply.content.as_text()
                           : fmt::format("{}\n  in the variant '{}'", reply.content.as_text(),
                                         variants[index].name));
    }
  };
  return pool.serve(
      {.count = variants.size(),
       .time_limit = experiment_.trial.time_limit.value_or(INFINITY),
       .request =
           [&](std::size_t index) {
             return Request{options_.dry_run ? Request::Kind::check_quickly : Request::Kind::check,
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

void Study::make_plan() {
  const std::string trained =
      options_.trained_folder.empty()
          ? ""
          : io::digest_of_file(options_.trained_folder + trial::learned_file);
  std::vector<Identity> identities;
  for (std::size_t i = 0; i < fingerprints_.size(); ++i) {
    identities.push_back(identify(experiment_.variants[i], fingerprints_[i], trained));
  }
  plan_.emplace(experiment_, std::move(identities), options_.folder, options_.keep_finished);
  for (const std::string& note : plan_->notes()) {
    fmt::print(stderr, "{}\n", note);
  }
}

bool Study::run_trials(Pool& pool) {
  std::vector<PlannedTrial*> waiting;
  for (PlannedTrial& planned : plan_->trials) {
    if (planned.result.is_nothing() && &plan_->trials[planned.original] == &planned) {
      waiting.push_back(&planned);
    }
  }
  Progress progress(waiting.size());
  const auto finish = [&](std::size_t index, Value result) {
    const bool has_failed = result["status"] == Value("failed");
    progress.finish(index, has_failed);
    if (has_failed) {
      progress.say(fmt::format("{}, seed {}, failed: {}", result["variant"].as_text(),
                               waiting[index]->seed, result["reason"].as_text()));
    }
    waiting[index]->result = std::move(result);
  };
  const auto on_reply = [&](std::size_t index, const Reply& reply) {
    if (reply.kind == Reply::Kind::progress) {
      progress.advance(index, reply.content.as_number());
    } else if (reply.kind == Reply::Kind::note) {
      progress.say(reply.content.as_text());
    } else {
      finish(index, reply.content);
    }
  };
  return pool.serve(
      {.count = waiting.size(),
       .time_limit = experiment_.trial.time_limit.value_or(INFINITY),
       .request =
           [&](std::size_t index) { return Request{Request::Kind::run, job_for(*waiting[index])}; },
       .on_reply = on_reply,
       .on_lost =
           [&](std::size_t index, const std::string& reason) {
             finish(index, trial::record_failure(job_for(*waiting[index]), reason));
           }});
}

trial::Job Study::job_for(const PlannedTrial& planned) const {
  return {.variant = experiment_.variants[planned.variant],
          .seed = planned.seed,
          .folder = std::filesystem::path(options_.folder) / planned.dir,
          .plugin_path = experiment_.plugin_path,
          .checkpoint_every = experiment_.trial.checkpoint_every,
          .planned = fingerprints_[planned.variant],
          .analysis_identity = plan_->identity(planned.variant).analyses,
          .trained_folder = options_.trained_folder};
}

} // namespace qloom::study
