#include "reading/study.hpp"
#include "reading/format1.hpp"

#include "qloom/io/files.hpp"
#include "qloom/io/json.hpp"
#include "qloom/io/stored_file.hpp"
#include "qloom/sdk/text.hpp"
#include "qloom/statistics/estimates.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <filesystem>

namespace qloom::report {
namespace {

constexpr std::array<std::string_view, 4> status_names{"done", "failed", "refused", "pending"};

std::string text_or_none(const Value& value) { return value.is_scalar() ? value.as_text() : ""; }

std::vector<std::string> texts_of(const Value& list) {
  std::vector<std::string> texts;
  for (const Value& item : list.items()) {
    texts.push_back(item.as_text());
  }
  return texts;
}

double number_of(const Value& scalar) {
  const std::string& text = scalar.as_text();
  if (text == "true" || text == "false") {
    return text == "true" ? 1 : 0;
  }
  // Other quoted text is a name, even one such as "011".
  const bool is_number = scalar.type() == Value::Type::plain || text == "inf" || text == "-inf";
  return is_number ? parse_number(text).value_or(undefined) : undefined;
}

void collect_results(const Value& map, const std::string& prefix, std::vector<Result>& results) {
  for (const Value& entry : map.items()) {
    if (entry.is_map()) {
      collect_results(entry, prefix + entry.key() + '.', results);
    } else if (entry.is_scalar()) {
      results.push_back({prefix + entry.key(), entry.as_text(), number_of(entry)});
    }
  }
}

Status status_of(const Value& name) {
  const auto* found = std::ranges::find(status_names, name.as_text());
  if (found == status_names.end()) {
    name.fail("'" + name.as_text() + "' is not a trial's status.");
  }
  return static_cast<Status>(found - status_names.begin());
}

void read_result(Trial& trial) {
  Value result = io::parse_json(io::read_file(trial.file("result.json")));
  trial.format = result.at("format").as_integer();
  trial.status = status_of(result.at("status"));
  trial.reason = text_or_none(result["reason"]);
  trial.unmet = texts_of(result["unmet"]);
  trial.warnings = texts_of(result["warnings"]);
  for (const Value& line : result["verdict"].items()) {
    trial.verdict.push_back({line.at("source").as_text(), line.at("text").as_text()});
  }
  for (const Value& meaning : result["meanings"].items()) {
    trial.meanings[meaning.key()] = meaning_from(meaning);
  }
  result.erase("meanings");
  collect_results(result, "", trial.results);
}

Trial read_trial(const std::string& study_folder, const Value& listed) {
  Trial trial{.seed = listed.at("seed").as_integer(), .dir = listed.at("dir").as_text()};
  trial.folder = std::filesystem::path(study_folder) / trial.dir;
  if (trial.has_file("result.json")) {
    try {
      read_result(trial);
    } catch (const InputError& error) {
      trial.status = Status::failed;
      trial.reason = std::string("its result.json is damaged: ") + error.what();
    }
  }
  return trial;
}

} // namespace

std::string_view name_of(Status status) {
  return status_names.at(static_cast<std::size_t>(status));
}

const Result* Trial::find(std::string_view path) const {
  const auto found = std::ranges::find(results, path, &Result::path);
  return found == results.end() ? nullptr : &*found;
}

const Meaning& Trial::meaning_at(std::string_view path) const {
  static const Meaning unstated;
  const auto found = meanings.find(path);
  return found == meanings.end() ? unstated : found->second;
}

std::string Trial::file(std::string_view name) const { return folder + '/' + std::string(name); }

bool Trial::has_file(std::string_view name) const { return std::filesystem::exists(file(name)); }

Meaning Variant::meaning_at(std::string_view path) const {
  std::map<std::pair<std::int64_t, std::string_view>, std::size_t> counts;
  std::pair<std::int64_t, std::size_t> leading;
  Meaning meaning;
  for (const Trial& trial : trials) {
    if (trial.status != Status::failed &&
        (trial.meanings.contains(path) || trial.find(path) != nullptr)) {
      const Meaning& own = trial.meaning_at(path);
      const std::pair standing{trial.format, ++counts[{trial.format, own.unit}]};
      if (standing > leading) {
        leading = standing;
        meaning = own;
      }
    }
  }
  return meaning;
}

std::vector<const Result*> Variant::results_at(std::string_view path) const {
  const Meaning meaning = meaning_at(path);
  std::vector<const Result*> found;
  for (const Trial& trial : trials) {
    const Result* result = trial.status == Status::failed ? nullptr : trial.find(path);
    if (result != nullptr && trial.meaning_at(path) == meaning) {
      found.push_back(result);
    }
  }
  return found;
}

double Variant::mean_at(std::string_view path) const {
  const std::vector<const Result*> results = results_at(path);
  double sum = 0;
  bool all_agree = true;
  for (const Result* result : results) {
    sum += result->number;
    all_agree = all_agree && result->text == results.front()->text;
  }
  return all_agree && !results.empty() ? results.front()->number
                                       : sum / static_cast<double>(results.size());
}

Estimate Variant::estimate_at(std::string_view path, double confidence) const {
  const double mean = mean_at(path);
  Sample numbers;
  for (const Result* result : results_at(path)) {
    numbers.push_back(result->number);
  }
  if (numbers.size() == 1) {
    const std::string own(path);
    const auto method = results_at(own.substr(0, own.rfind('.') + 1) + "method");
    return method.empty() || method.front()->text != "simulation"
               ? Estimate{mean}
               : Estimate{mean, mean_at(own + "_low"), mean_at(own + "_high")};
  }
  const Estimate found = std::isnan(mean) ? Estimate() : estimate_mean({numbers}, confidence);
  // No controller is better than the optimum.
  return {mean, path == gap_metric ? std::max(found.low, 0.0) : found.low, found.high};
}

std::size_t Variant::count(Status status) const {
  return std::ranges::count(trials, status, &Trial::status);
}

std::size_t Study::count(Status status) const {
  std::size_t total = 0;
  for (const Variant& variant : variants) {
    total += variant.count(status);
  }
  return total;
}

std::size_t Study::trial_count() const {
  std::size_t total = 0;
  for (const Variant& variant : variants) {
    total += variant.trials.size();
  }
  return total;
}

bool Study::has_learner() const {
  return std::ranges::any_of(
      variants, [](const Variant& variant) { return !variant.config["learner"].is_nothing(); });
}

bool Study::is_format1() const {
  std::int64_t newest = 0;
  for (const Variant& variant : variants) {
    for (const Trial& trial : variant.trials) {
      newest = std::max(newest, trial.format);
    }
  }
  return newest == 1;
}

std::string Study::file(std::string_view file_name) const {
  return std::filesystem::path(folder) / file_name;
}

Study read_study(const std::string& folder) {
  const std::string path = std::filesystem::path(folder) / "study.json";
  if (!std::filesystem::exists(path) && std::filesystem::exists(folder + "/search/study.json")) {
    throw InputError(folder + ": its search has no winner yet. `qloom run` continues it, and the "
                              "folder 'search' in it is a study of its own.");
  }
  if (!std::filesystem::exists(path)) {
    throw InputError(folder + ": there is no study.json here. Name the folder that `qloom run` "
                              "wrote, such as runs/NAME.");
  }
  const Value listed = io::read_json(path);
  io::check_format(path, listed.at("format").as_integer());
  Study study{folder, listed.at("name").as_text(), bind_parameters<Settings>(listed["report"])};
  for (const Value& entry : listed.at("variants").items()) {
    const Value& older_build = entry["older_build"];
    Variant variant{entry.at("name").as_text(), entry["cell"], entry.at("ablation").as_text(),
                    entry["config"], !older_build.is_nothing() && older_build.as_truth()};
    for (const Value& trial : entry.at("trials").items()) {
      variant.trials.push_back(read_trial(folder, trial));
    }
    if (variant.trials.empty()) {
      entry.fail("the variant '" + variant.name + "' has no trials.");
    }
    study.variants.push_back(std::move(variant));
  }
  if (study.variants.empty()) {
    listed.fail("this study has no variants.");
  }
  study.tuning = listed["tuning"];
  add_format1_meanings(study);
  return study;
}

} // namespace qloom::report
