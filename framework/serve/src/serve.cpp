#include "qloom/serve/serve.hpp"

#include "check.hpp"
#include "qloom/config/experiment.hpp"
#include "qloom/config/stored_trials.hpp"
#include "qloom/io/json.hpp"
#include "qloom/io/yaml.hpp"
#include "qloom/loader/memory.hpp"
#include "qloom/sdk/features.hpp"
#include "stepper.hpp"
#include "stored_policy.hpp"

#include <fmt/format.h>

#include <cstdlib>
#include <filesystem>

namespace qloom::serve {
namespace {

/// JSON is YAML, whose reader keeps numbers as they were written.
Value read_arguments(std::string_view json, const char* function) {
  return io::parse_yaml(json,
                        {std::make_shared<Source>(function, std::filesystem::current_path())});
}

/// All that shapes the environment as an agent meets it.
Value surroundings(const Value& config) {
  return Value::list(std::array{config["environment"], config["goal"],
                                config["train"]["max_episode_steps"],
                                config["learner"]["discount"]});
}

class Server {
public:
  explicit Server(std::string_view version)
      : pipe_(fmt::format("qloom {}, protocol {}\n", version, protocol_version)) {}

  void run() {
    while (const std::optional<Pipe::Message> request = pipe_.receive()) {
      try {
        answer(request->kind, request->body);
      } catch (const InputError& error) {
        pipe_.send(Kind::bad_input, error.what());
      } catch (const std::exception& error) {
        pipe_.send(Kind::failure,
                   workshop_ ? loader::explain(error, workshop_->catalog, config_) : error.what());
      }
    }
  }

private:
  void answer(Kind kind, std::string_view body) {
    if (composition_.has_value() == (kind == Kind::make || kind == Kind::load)) {
      throw InputError("this request is out of order.");
    }
    switch (kind) {
    case Kind::step:
      return pipe_.send(Kind::outcomes, stepper().step(body));
    case Kind::reset:
      return pipe_.send(Kind::outcomes, stepper().reset(body));
    case Kind::rows:
      return pipe_.send(Kind::actions, policy_.value().act(body));
    case Kind::make:
      return reply(make(read_arguments(body, "qloom.make")));
    case Kind::load:
      return reply(load(std::string(body)));
    case Kind::discount:
      return reply(Value::map({{"discount", stepper().discount()}}));
    case Kind::state_names:
      return reply(Value::map({{"names", state_names()}}));
    case Kind::check:
      return reply(
          check(read_arguments(body, "qloom.check"), pipe_, *composition_, *workshop_, seed_));
    default:
      throw InputError("this request is unknown.");
    }
  }

  void reply(Value content) {
    const std::vector<std::string>& warnings = composition_->tree().warnings();
    content.set("warnings", Value::list(std::span(warnings).subspan(warned_)));
    warned_ = warnings.size();
    pipe_.send(Kind::json, io::to_json(content));
  }

  /// Resolves an experiment for its environment, its goal and its learner.
  void read(const std::string& name, config::Layers layers) {
    config::add_layers(
        layers,
        read_arguments("{analyses: [closed-loop], report: null, train.start_from: null}", ""));
    const config::Draft draft(name, std::move(layers), {});
    workshop_.emplace(loader::Catalog::installed(draft.plugin_path()));
    const config::Experiment experiment = draft.resolve(workshop_->catalog, {});
    config_ = experiment.variants.front().config;
    config_.set("analyses", Value::map());
    seed_ = experiment.seeds.front();
    for (const config::Variant& variant : experiment.variants) {
      if (surroundings(variant.config) != surroundings(config_)) {
        throw InputError(Location::in_file(name),
                         "the experiment's variants differ in their environment, goal, time limit "
                         "or discount. Give the folder of one trial.");
      }
    }
  }

  Value make(Value experiment) {
    const Value discount = experiment["discount"];
    const Value stored = experiment["stored"];
    experiment.erase("discount");
    experiment.erase("stored");
    config::Layers layers;
    if (!stored.is_nothing()) {
      const std::string path = stored.as_path();
      layers = std::filesystem::is_directory(path) ? config::read_trial_layers(path)
                                                   : config::read_layers(path);
    }
    config::add_layers(layers, experiment);
    read("qloom.make", std::move(layers));
    if (const Value& given = discount.is_nothing() ? config_["learner"]["discount"] : discount;
        !given.is_nothing()) {
      discount_ = given.as_number();
      if (*discount_ < 0 || *discount_ > 1) {
        given.fail("'discount' must be from 0 to 1.");
      }
    }
    // The client learns, so the goal uses a model wherever it does for a learner.
    config_.set("learner", Value::map());
    composition_.emplace(*workshop_, config_, seed_);
    return describe();
  }

  Value load(const std::string& folder) {
    read(folder + "/config.yaml", config::read_trial_layers(folder));
    if (config_["learner"].is_nothing()) {
      throw InputError(folder + ": this trial has no learner, and so no policy.");
    }
    composition_.emplace(*workshop_, config_, seed_);
    policy_.emplace(*composition_, workshop_->catalog, folder, seed_);
    return describe();
  }

  Value describe() {
    const Environment& environment = composition_->environment();
    const RowFormat format(composition_->goal());
    const auto* named = composition_->tree().find_capability<FeatureNames>();
    std::vector<std::string> features;
    if (named != nullptr) {
      features = named->feature_names();
      features.resize(environment.spaces().features);
      features.resize(format.view().spaces().features, "time left");
    }
    return Value::map({{"goal", composition_->goal().text()},
                       {"states", format.count()},
                       {"features", format.view().spaces().features},
                       {"feature_names", Value::list(features)},
                       {"action_names", Value::list(action_names_of(environment))},
                       {"max_episode_steps", composition_->tree().clock().max_episode_steps}});
  }

  Value state_names() {
    const Environment& environment = composition_->environment();
    Value names = Value::list();
    for (State state = 0; state < environment.spaces().states; ++state) {
      names.push(environment.state_name(state));
    }
    return names;
  }

  /// Made at first use, since a check needs no rewards, and its goal may give none.
  Stepper& stepper() {
    return stepper_ ? *stepper_ : stepper_.emplace(*composition_, *workshop_, seed_, discount_);
  }

  Pipe pipe_;
  std::optional<loader::Workshop> workshop_;
  Value config_;
  std::uint64_t seed_ = 0;
  std::optional<double> discount_;
  std::optional<trial::Composition> composition_;
  std::optional<Stepper> stepper_;
  std::optional<StoredPolicy> policy_;
  std::size_t warned_ = 0;
};

} // namespace

void serve(std::string_view version) {
  // As in a trial's worker, so that a network rounds alike.
  for (const char* variable : {"OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS"}) {
    setenv(variable, "1", 1);
  }
  Server(version).run();
}

} // namespace qloom::serve
