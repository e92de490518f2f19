#include "qloom/io/csv_writer.hpp"
#include "qloom/io/json.hpp"
#include "qloom/io/yaml.hpp"
#include "qloom/sdk/policy.hpp"
#include "qloom/sdk/text.hpp"
#include "support/files.hpp"

#include <doctest/doctest.h>

#include <cmath>

using namespace qloom;
using doctest::Contains;

namespace {

Value yaml(std::string_view text) { return io::parse_yaml(text, Location::in_file("a.yaml", 1)); }

} // namespace

TEST_CASE("the generator gives xoshiro256++'s outputs from the state 1, 2, 3, 4") {
  std::array<std::uint64_t, 4> state{1, 2, 3, 4};
  std::string saved;
  Archive::saving(saved).operator()(state);
  Random random(0);
  Archive::loading(saved).operator()(random);
  // By hand: rotl(1 + 4, 23) + 1; then the state is 7, 0, 262146, 6 << 45.
  CHECK(random() == (5ULL << 23U) + 1);
  CHECK(random() == (7ULL << 23U) + (6ULL << 4U) + 7);
}

TEST_CASE("streams differ by seed and by name, and normal draws have the right moments") {
  CHECK(Random(1, "a")() == Random(1, "a")());
  CHECK(Random(1, "a")() != Random(2, "a")());
  CHECK(Random(1, "a")() != Random(1, "b")());
  Random random(3);
  constexpr int draws = 100'000;
  double sum = 0;
  double squares = 0;
  for (int i = 0; i < draws; ++i) {
    const double drawn = random.normal();
    sum += drawn;
    squares += drawn * drawn;
  }
  CHECK(std::abs(sum / draws) < 0.02);
  CHECK(std::abs((squares / draws) - 1) < 0.03);
}

TEST_CASE("ties are broken evenly while training, and by the first action otherwise") {
  const std::vector<double> values{9, 0, 0, 0, -1};
  const std::vector<Action> legal{1, 2, 3, 4};
  Random random(0);
  std::array<double, 5> shares{};
  for (int i = 0; i < 30'000; ++i) {
    shares.at(greedy_action(values, legal, random)) += 1.0 / 30'000;
  }
  for (const Action tied : {1, 2, 3}) {
    CHECK(std::abs(shares.at(tied) - (1.0 / 3)) < 0.015);
  }
  CHECK(shares[0] + shares[4] == 0);
  CHECK(greedy_action(values, legal) == 1);
}

TEST_CASE("an archive that ends early throws, whatever size it claims") {
  std::vector<double> numbers{1, 2, 3};
  std::string saved;
  Archive::saving(saved).operator()(numbers);
  CHECK_THROWS(Archive::loading(saved.substr(0, saved.size() - 1)).operator()(numbers));
  saved[7] = '\x7f';
  CHECK_THROWS_AS(Archive::loading(saved).operator()(numbers), std::runtime_error);
}

TEST_CASE("numbers are read as users type them, and written for any YAML reader") {
  CHECK(yaml("1e5").as_integer() == 100'000);
  CHECK(yaml("010").as_integer() == 10);
  CHECK(yaml("1/4").as_number() == 0.25);
  CHECK_THROWS_WITH((void)yaml("steps: 1.5")["steps"].as_integer(),
                    "a.yaml:1: 'steps' must be a whole number, not '1.5'.");
  CHECK_THROWS((void)yaml("nan").as_number());
  CHECK(format_number(1e-3) == "0.001");
  CHECK(format_number(1e-7) == "1.0e-07");
  CHECK(format_number(-1e-7) == "-1.0e-07");
  CHECK(format_number(2.5e-7) == "2.5e-07");
  CHECK(format_number(-0.0) == "0");
  Random random(0);
  for (int i = 0; i < 1000; ++i) {
    const double number = std::ldexp(random.normal(), static_cast<int>(random.below(400)) - 200);
    REQUIRE(parse_number(format_number(number)) == number);
  }
}

TEST_CASE("names stay text as typed, also through YAML and back") {
  const Value names = yaml("\xEF\xBB\xBF"
                           "empty:\nnull: [no, on, null, 011, 1e3, ~]\n");
  CHECK(names["empty"].is_nothing());
  const std::vector<std::string> typed{"no", "on", "null", "011", "1e3", "~"};
  CHECK(names["null"] == Value::list(typed));
  CHECK(yaml(io::to_yaml(names))["null"] == Value::list(typed));
  CHECK(io::to_yaml(Value::list(typed)) == "[\"no\", \"on\", \"null\", \"011\", \"1e3\", \"~\"]\n");
}

TEST_CASE("an empty value is still empty through YAML and back") {
  const Value written = yaml("a:\nb: {c: , d: ~}\ne:\n  -\n  - 1\n");
  CHECK(written["b"]["c"].is_nothing());
  CHECK(yaml(io::to_yaml(written)) == written);
}

TEST_CASE("a key given twice names both lines") {
  CHECK_THROWS_WITH(yaml("a: 1\nb: 2\na: 3\n"),
                    "a.yaml:3: the key 'a' is given twice, here and at a.yaml:1. Keep one.");
}

TEST_CASE("anchors and << merge, with the map's own keys first") {
  const Value merged = yaml("a: &a {x: 1, y: 2}\nb: {<<: *a, y: 3}\n");
  CHECK(merged["b"]["x"].as_integer() == 1);
  CHECK(merged["b"]["y"].as_integer() == 3);
  CHECK(merged["a"]["y"].as_integer() == 2);
  CHECK_THROWS_WITH(yaml("a: &a [*a]"), Contains("its own anchor"));
}

TEST_CASE("JSON keeps numbers, truth and text apart, and writes infinity as text") {
  const Value value = Value::map({{"n", 0.5}, {"t", true}, {"s", "1"}, {"i", HUGE_VAL}});
  CHECK(io::to_json(value) == R"({"n":0.5,"t":true,"s":"1","i":"inf"})");
  CHECK(io::parse_json(io::to_json(value))["i"].as_number() == HUGE_VAL);
}

TEST_CASE("a table guards formulas, and appears only when it is committed") {
  const test::Scratch scratch;
  io::CsvWriter table(scratch.path("t.csv"), {"a", "b"});
  table.row("=1+1", "-1");
  table.row("x,\"y\"", HUGE_VAL);
  CHECK_THROWS(io::read_file(scratch.path("t.csv")));
  table.commit();
  CHECK(io::read_file(scratch.path("t.csv")) == "a,b\n'=1+1,-1\n\"x,\"\"y\"\"\",inf\n");
}

TEST_CASE("a misspelt name is answered with the nearest, and a strange one with the choices") {
  const std::vector<std::string> known{"learning_rate", "learning_starts", "loss"};
  CHECK(suggest("learnign_rate", known) == "Did you mean 'learning_rate'?");
  CHECK(suggest("LOSS", known) == "Did you mean 'loss'?");
  CHECK(suggest("gamma", known) == "Choose from: learning_rate, learning_starts, loss.");
}
