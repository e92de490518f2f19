// The yardstick for tabular-q: Q-learning on Example 1 as one loop, with no plugin and no file.
// usage: inlined-q-learning example1.csv STEPS; prints CPU seconds and the value of the state X1.

#include "qloom/sdk/random.hpp"

#include <algorithm>
#include <cstdio>
#include <ctime>
#include <fstream>

namespace {

constexpr int states = 20;
constexpr int actions = 3;
constexpr int target = 2;

/// No action of Example 1 has more than two successors.
struct Choice {
  double first_chance = 0;
  std::array<int, 2> next{};
};
template <class Cell> using ByStateAndAction = std::array<std::array<Cell, actions>, states>;

ByStateAndAction<Choice> read_example(const char* path) {
  ByStateAndAction<Choice> model{};
  std::ifstream file(path);
  std::string header;
  std::getline(file, header);
  char skipped = 0;
  int from = 0;
  int action = 0;
  int to = 0;
  double chance = 0;
  while (file >> skipped >> from >> skipped >> skipped >> action >> skipped >> skipped >> to >>
         skipped >> chance) {
    Choice& choice = model.at(from - 1).at(action - 1);
    choice.next[1] = to - 1;
    if (choice.first_chance == 0) {
      choice = {chance, {to - 1, to - 1}};
    }
  }
  return model;
}

double learn(const ByStateAndAction<Choice>& model, long steps) {
  ByStateAndAction<double> q{};
  qloom::Random random(0);
  int state = 0;
  int episode_steps = 0;
  const double decay = 0.95 / (0.5 * static_cast<double>(steps));
  for (long step = 0; step < steps; ++step) {
    const double epsilon = std::max(0.05, 1 - (decay * static_cast<double>(step)));
    const std::size_t action = random.chance(epsilon)
                                   ? random.below(actions)
                                   : std::ranges::max_element(q[state]) - q[state].begin();
    const Choice& choice = model[state][action];
    const int next = choice.next[random.chance(choice.first_chance) ? 0 : 1];
    const double aim = next == target ? 1 : -0.1 + (0.99 * std::ranges::max(q[next]));
    q[state][action] += 0.1 * (aim - q[state][action]);
    state = next;
    if (next == target || ++episode_steps == 100) {
      state = static_cast<int>(random.below(states - 1));
      state += state >= target ? 1 : 0;
      episode_steps = 0;
    }
  }
  return std::ranges::max(q[0]);
}

} // namespace

int main(int argc, char** argv) try {
  if (argc != 3) {
    return 2;
  }
  const ByStateAndAction<Choice> model = read_example(argv[1]);
  const std::clock_t started = std::clock();
  const double value = learn(model, std::stol(argv[2]));
  std::printf("%g %g\n", static_cast<double>(std::clock() - started) / CLOCKS_PER_SEC, value);
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
