#include "explicit/parts.hpp"
#include "model_stream.hpp"
#include "reward_structures.hpp"

namespace qloom::formats {
namespace {

/// With the scanner on the file's first row.
RowScanner open_part(const std::string& path) {
  RowScanner rows(path, "#");
  if (!rows.next()) {
    rows.fail("the file has no rows. Is it truncated?");
  }
  return rows;
}

/// The name in `# Reward structure "time"`, or none.
std::string reward_structure(const std::string& comments) {
  constexpr std::string_view before = "# Reward structure \"";
  const std::size_t found = comments.find(before);
  const std::size_t start = found + before.size();
  return found == std::string::npos
             ? ""
             : comments.substr(start, comments.find_first_of("\"\n", start) - start);
}

void pass_section(RowScanner& rows) {
  while (rows.next()) {
  }
}

/// Of a .sta file, or of the section `# States` of a .pexp file.
std::shared_ptr<const mdp::Valuations> valuations_in(const std::string& path, std::size_t states) {
  return valuations_on_demand([path, states] {
    RowScanner rows = open_part(path);
    if (ending_of(path) == ".pexp") {
      rows.split_into_sections();
      do {
        pass_section(rows);
      } while (rows.next_section() && !rows.follows_comment("# States"));
    }
    return read_variables(rows, states);
  });
}

/// What follows the transitions in a .pexp file.
std::vector<RewardStructure> read_sections(RowScanner& rows, const Reading& reading,
                                           ExplicitModel& read) {
  std::vector<RewardStructure> structures;
  bool follows_state_rewards = false;
  while (rows.next_section()) {
    const bool is_by_state = rows.follows_comment("# State rewards");
    if (is_by_state || rows.follows_comment("# Transition rewards")) {
      const std::string name = reward_structure(rows.comments());
      const bool continues = !structures.empty() && name == structures.back().name &&
                             (!name.empty() || (follows_state_rewards && !is_by_state));
      if (!continues) {
        structures.push_back({name, std::vector<double>(read.model.action.size())});
      }
      follows_state_rewards = is_by_state;
      read_rewards(rows, {is_by_state, true}, read, structures.back().by_choice);
    } else if (rows.follows_comment("# Labels")) {
      read_labels(rows, read.model);
    } else if (rows.follows_comment("# States")) {
      read.model.valuations = valuations_in(reading.path, read.model.state_count());
      pass_section(rows);
    } else {
      rows.fail("the comment above starts no known section. Those are '# States', '# Labels', "
                "'# State rewards' and '# Transition rewards'.");
    }
  }
  return structures;
}

RewardStructure read_reward_file(const std::string& path, const ExplicitModel& read) {
  const std::string ending = ending_of(path);
  RewardStructure structure{.by_choice = std::vector<double>(read.model.action.size())};
  RewardLayout layout{.is_by_state = ending == ".srew",
                      .has_counts = ending == ".srew" || ending == ".trew"};
  if (layout.has_counts && read.is_prism) {
    RowScanner rows = open_part(path);
    structure.name = reward_structure(rows.comments());
    read_rewards(rows, layout, read, structure.by_choice);
    return structure;
  }
  if (!layout.has_counts && ending != ".rew") {
    throw InputError(Location::in_file(path),
                     "a reward file's name must end in .srew or .trew (PRISM's), or in .state.rew "
                     "or .trans.rew (Storm's). Rename it.");
  }
  // Storm's files have no header, so the width of the first row tells which kind this is.
  RowScanner first_row(path, "#");
  if (!first_row.next()) {
    return structure;
  }
  first_row.word();
  first_row.word();
  RowScanner rows = open_part(path);
  read_rewards(rows, {.is_by_state = first_row.at_end()}, read, structure.by_choice);
  return structure;
}

} // namespace

mdp::Model read_explicit_model(Reading& reading) {
  RowScanner rows = open_part(reading.path);
  const bool is_combined = ending_of(reading.path) == ".pexp";
  if (is_combined) {
    rows.split_into_sections();
  }
  ExplicitModel read =
      read_transitions(rows, reading, is_combined || !reading.reward_paths.empty());
  std::vector<RewardStructure> structures;
  if (is_combined) {
    structures = read_sections(rows, reading, read);
  }
  if (!reading.labels_path.empty()) {
    RowScanner labels = open_part(reading.labels_path);
    read_labels(labels, read.model);
  }
  if (!reading.variables_path.empty()) {
    read.model.valuations = valuations_in(reading.variables_path, read.model.state_count());
  }
  if (reading.reward_paths.empty()) {
    choose_cost(structures, 0, reading, read.model);
  } else {
    structures.clear();
  }
  for (const std::string& path : reading.reward_paths) {
    add_rewards(structures.emplace_back(read_reward_file(path, read)).by_choice, read.model.cost);
  }
  add_named(std::move(structures), read.model);
  finish_numbered(read.model);
  return std::move(read.model);
}

} // namespace qloom::formats
