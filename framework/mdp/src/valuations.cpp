#include "qloom/mdp/valuations.hpp"

#include "qloom/expressions/compiled.hpp"
#include "qloom/io/unicode.hpp"

namespace qloom::mdp {

const expressions::Vocabulary& vocabulary_of(const Model& model) {
  static const expressions::Vocabulary none;
  return model.valuations ? model.valuations->vocabulary() : none;
}

expressions::VocabularyScope::OtherLabels labels_of(const Model& model) {
  return {[&](std::string_view name) {
            return model.labels.contains(io::normalized(name)) ||
                   model.state_names.find(name).has_value();
          },
          [&] {
            constexpr std::size_t max_compared = 100'000;
            std::vector<std::string> known = keys_of(model.labels);
            const std::vector<std::string> states = model.state_names.first(max_compared);
            known.insert(known.end(), states.begin(), states.end());
            return known;
          }};
}

StateSet states_where(const Model& model, const expressions::Expression& condition,
                      const std::vector<StateSet>& labels) {
  const std::size_t variables = vocabulary_of(model).variables.size();
  const std::vector<std::uint32_t> read = condition.slots();
  const bool reads_variables = !read.empty() && read.front() < variables;
  expressions::Compiled code(variables + labels.size());
  const expressions::Compiled::Handle handle = code.add(condition);
  std::vector<double> values = code.registers();
  StateSet set(model.state_count());
  for (const State state : model.states()) {
    if (reads_variables) {
      model.valuations->read(state, std::span(values).first(variables));
    }
    for (std::size_t label = 0; label < labels.size(); ++label) {
      values[variables + label] = labels[label][state];
    }
    set[state] = code.evaluate(handle, values.data()) == 1 ? 1 : 0;
  }
  return set;
}

} // namespace qloom::mdp
