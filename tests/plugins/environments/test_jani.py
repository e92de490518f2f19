import csv
import itertools
import json
import random

import pytest
from conftest import ROOT
from support.jani import (
    array,
    asked,
    automaton,
    bounded,
    edge,
    eventually,
    function,
    jani,
    model,
    variable,
)

ASSEMBLY_LINE = ROOT / "configs/models/programs/assembly-line.jani"


@pytest.fixture
def written(tmp_path):
    def write(content, **parameters):
        path = tmp_path / f"{len(list(tmp_path.iterdir()))}.jani"
        text = content if isinstance(content, str) else json.dumps(content, ensure_ascii=False)
        path.write_bytes(text.encode())
        return {"plugin": "jani", "model": str(path), **parameters}

    return write


@pytest.fixture
def moves(probe, written):
    """By state and action, the successors with their probabilities."""

    def find(content, **parameters):
        return {
            name: {
                action: {to: p for to, p, _ in outcomes}
                for action, outcomes in state["choices"].items()
            }
            for name, state in probe.states(written(content, **parameters)).items()
        }

    return find


def experiment(environment, goal):
    analyses = {"optimal-control": {}}
    return json.dumps({"environment": environment, "goal": goal, "analyses": analyses})


def optimum(qloom, environment, goal="asked"):
    return qloom.run(experiment(environment, goal)).trial["analyses"]["optimal-control"]


def test_an_automaton_composed_twice_has_its_own_location_and_variables(moves):
    lamp = automaton(edge("", at="off", to="on"), locations={"off": "", "on": ""})
    twice = [{"automaton": "A"}] * 2
    found = moves(model(lamp, elements=twice))
    assert len(found) == 4
    assert found["A_1=off&A_2=off"] == {
        "A_1.1": {"A_1=on&A_2=off": 1},
        "A_2.1": {"A_1=off&A_2=on": 1},
    }
    counter = automaton(edge("n = 1", guard="n == 0"), variables=[variable("n")])
    assert set(moves(model(counter, elements=twice))) == {
        f"A_1_n={a}&A_2_n={b}" for a in "01" for b in "01"
    }


def test_names_are_made_fit_for_goals(moves):
    odd = automaton(edge("", at="a=b", to="a&b"), name="P(1)", locations={"a=b": "", "a&b": ""})
    found = moves(model(odd, variables=[variable("x.y"), variable("x_y")]))
    assert list(found) == ["x_y_=0&x_y=0&P_1_=a_b", "x_y_=0&x_y=0&P_1_=a_b_"]


def test_assignments_run_by_index_across_the_automata(moves):
    first = automaton(edge("z = y + 1 @ 5; x = 1 @ -1; w = z @ 5", action="a", guard="x == 0"))
    second = automaton(edge("t = x + 1; y = t * 10 @ 2", action="b"), name="B")
    variables = [*map(variable, "xyzw"), variable("t", transient=True)]
    found = moves(model(first, second, syncs=[["go", "a", "b"]], variables=variables))
    assert found["x=0&y=0&z=0&w=0"] == {"go": {"x=1&y=20&z=21&w=0": 1}}


def test_vectors_and_input_enabling_decide_what_moves(moves):
    sender = automaton(edge("x = x + 1", action="a", guard="x < 2"), edge("x = 9", action="b"))
    listener = automaton(edge("y = 1", "y = 2", action="a", guard="y == 0"), name="B")
    shared = {"syncs": [["go", "a", "a"]], "variables": [variable("x"), variable("y")]}
    found = moves(model(sender, listener, **shared))
    assert found["x=0&y=0"] == {"go": {"x=1&y=1": 0.5, "x=1&y=2": 0.5}} and len(found) == 3
    elements = [{"automaton": "A"}, {"automaton": "B", "input-enable": ["a"]}]
    enabled = moves(model(sender, listener, elements=elements, **shared))
    assert enabled["x=0&y=0"] == found["x=0&y=0"] and enabled["x=1&y=2"] == {"go": {"x=2&y=2": 1}}
    assert set(moves(model(sender, variables=[variable("x")]))["x=0"]) == {"a", "b"}


def test_overlapping_edges_are_two_choices_or_half_of_a_chain(moves):
    both = automaton(edge("x = 1", guard="x == 0"), edge("x = 2", guard="x == 0"))
    assert moves(model(both, variables=[variable("x")]))["x=0"] == {
        "A.1": {"x=1": 1},
        "A.2": {"x=2": 1},
    }
    chain = moves(model(both, variables=[variable("x")], type="dtmc"))
    assert list(chain["x=0"].values()) == [{"x=1": 0.5, "x=2": 0.5}]


def test_initial_states_meet_every_restriction(probe, written):
    own = automaton(locations={"p": "", "q": "", "r": ""}, variables=[variable("y", None, "bool")])
    own |= {"initial-locations": ["p", "r"], "restrict-initial": {"exp": jani("not y")}}
    content = model(own, variables=[variable("x", None, bounded(0, 3))])
    states = probe.states(written(content | {"restrict-initial": {"exp": jani("x > 1")}}))
    assert {name: state["initial"] for name, state in states.items()} == {
        f"x={x}&A={at}&y=false": 0.25 for x in (2, 3) for at in "pr"
    }


def test_operators_and_functions(moves):
    results = {
        "floor(7 / 2 * x)": 7,
        "(0 - x) % 5": 3,
        "trc(-2.7 * x) + ceil(x / 4)": -4,
        "abs(x - 5) * sgn(x - 5)": -3,
        "floor(log(x ** 3, x))": 3,
        "min(x, 1) + max(x, 7)": 8,
        "factorial(5) + twice(twice(x))": 128,
        "total([x, 5, x * x], 3)": 11,
        "1 if [x, 1] == [2, 1] and [x, 1] != [2, 0] else 0": 1,
        "([1, 2, 3] if x > 0 else [4, 5, 6])[x]": 3,
        "[[i * 10 + j for j in range(4)] for i in range(3)][x][x + 1]": 23,
    }
    functions = [
        function("factorial", "1 if n == 0 else n * factorial(n - 1)", n="int"),
        function("twice", "x + x", x="int"),
        function("total", "0 if n == 0 else v[n - 1] + total(v, n - 1)", v=array("int"), n="int"),
    ]
    edges = [edge(f"y = {one}", guard="y == 0") for one in results]
    content = model(
        automaton(*edges), variables=[variable("x", 2), variable("y")], functions=functions
    )
    assert list(moves(content)["x=2&y=0"].values()) == [{f"x=2&y={y}": 1} for y in results.values()]


@pytest.mark.parametrize("seed", range(3))
def test_random_array_programs_run_as_python_runs_them(moves, seed):
    draw = random.Random(seed)

    def number(depth):
        if depth == 0:
            return draw.choice(["i", "1", "2"])
        a, b = number(depth - 1), number(draw.randrange(depth))
        forms = [f"m[{a} % 2][{b} % 3]", f"v[{a} % 3]", f"[{b}, 4, i][{a} % 3]", f"({a} - {b})"]
        return draw.choice([*forms, f"({a} if {b} < 2 else i)"])

    def statement():
        row = f"m[{number(1)} % 2]"
        cell = draw.choice([f"{row}[{number(2)} % 3]", f"v[{number(2)} % 3]", "i"])
        copies = [f"{row} = [v[k] for k in range(3)]", "v = [m[i % 2][2 - k] for k in range(3)]"]
        return draw.choice([*copies, *[f"{cell} = {number(3)} % 7"] * 4])

    values = {"n": 0, "i": 3, "v": [1, 2, 3], "m": [[4, 5, 6], [0, 2, 5]]}
    kinds = ["int", "int", array("int"), array(array(bounded(0, 6)))]
    variables = [variable(n, str(v), k) for (n, v), k in zip(values.items(), kinds, strict=True)]
    steps = [[statement(), statement(), "n = n + 1"] for _ in range(40)]
    indexed = ["; ".join(f"{one} @ {i}" for i, one in enumerate(step)) for step in steps]
    edges = [edge(text, guard=f"n == {n}") for n, text in enumerate(indexed)]
    expected = []
    for step in [[], *steps]:
        exec("\n".join(step), values)
        expected.append([values["n"], values["i"], *values["v"], *values["m"][0], *values["m"][1]])
    found = moves(model(automaton(*edges), variables=variables))
    assert [[int(one.split("=")[1]) for one in name.split("&")] for name in found] == expected
    assert next(iter(found)).endswith("v_2=3&m_0_0=4&m_0_1=5&m_0_2=6&m_1_0=0&m_1_1=2&m_1_2=5")


def test_a_guard_reads_what_another_automaton_s_location_gives(moves):
    light = automaton(edge("", at="red", to="green"), locations={"red": "", "green": "free = True"})
    car = automaton(edge("x = 1", guard="free"), name="B")
    variables = [variable("x"), variable("free", False, "bool", transient=True)]
    assert set(moves(model(light, car, variables=variables))) == {
        "x=0&A=red",
        "x=0&A=green",
        "x=1&A=green",
    }


def test_two_automata_may_not_give_a_transient_variable_different_values(probe, written):
    def both_give(value):
        first = automaton(edge("", guard="t == 1"), locations={"l": "t = 1"})
        second = automaton(name="B", locations={"l": f"t = {value}"})
        return written(
            model(first, second, variables=[variable("x"), variable("t", transient=True)])
        )

    assert list(probe.states(both_give("x + 1"))["x=0"]["choices"]) == ["A.1"]
    assert "has a guard with no value" in probe.error(both_give("x"))


# x goes from 0 to 1 or 2, and from 1 to 2 or 3, where it stays.
WALK = automaton(
    edge("x = 1; r = 4", "x = 2", guard="x == 0"),
    edge("x = 2", "x = 3", guard="x == 1"),
    locations={"l": "s = 10 + x; done = x > 1"},
)
WALKED = [
    variable("x", 0, bounded(0, 3)),
    variable("r", 2, "real", transient=True),
    variable("s", transient=True),
    variable("done", False, "bool", transient=True),
]


def expected_sum(reward, *when, **end):
    return {"op": "Emin", "exp": jani(reward), "accumulate": when, **(end or {"reach": "done"})}


def probability(path):
    return {"op": "Pmax", "exp": path}


QUESTIONS = [
    (expected_sum("r", "steps", reach=jani("x > 0")), 'R{"r"}min=? [ F x>0 ]', 3),
    (expected_sum("r", "steps", **{"step-instant": 9}), 'R{"r"}min=? [ C<=9 ]', 4),
    (expected_sum("s", "exit"), 'R{"s"}min=? [ F done ]', 15.5),
    (expected_sum("s", "steps"), None, 0),
    (expected_sum("r + x", "exit", "steps"), None, 2 + 1.5 + 3 + 1.5 + (2 + 2.5) / 2),
    (expected_sum(1, "steps"), "Tmin=? [ F done ]", 1.5),
    (
        probability(eventually("x == 2", **{"step-bounds": {"upper": 2, "upper-exclusive": True}})),
        "Pmax=? [ F<=1 x=2 ]",
        0.5,
    ),
    (
        probability({"op": "U", "left": jani("not x == 1"), "right": "done"}),
        "Pmax=? [ !(x=1) U done ]",
        0.5,
    ),
    (probability({"op": "W", "left": jani("x < 3"), "right": False}), "Pmax=? [ G x<3 ]", 0.75),
    (probability({"op": "¬", "exp": eventually("x == 2")}), None, 0.25),
    (
        probability(eventually({"op": "G", "exp": jani("x % 2 == 1")})),
        "Pmax=? [ F G mod(x, 2)=1 ]",
        0.25,
    ),
    ({"op": "Smin", "exp": jani("x == 3")}, "LRAmin=? [ x=3 ]", 0.25),
    ({"op": "Smax", "exp": "s"}, None, 12.25),
    (
        {"op": "≥", "left": {"op": "Pmin", "exp": eventually({"op": "deadlock"})}, "right": 1},
        'P>=1 [ F "deadlock" ]',
        True,
    ),
    (
        {"op": "<", "left": 0.3, "right": probability(eventually("x == 3"))},
        "Pmax>0.3 [ F x=3 ]",
        False,
    ),
    ({"op": "=", "left": probability(eventually("s > 13")), "right": 0}, "P<=0 [ F s>13 ]", True),
]


def test_properties_have_their_values_and_read_as_goals(qloom, written):
    properties = [asked(one) | {"name": f"p{i}"} for i, (one, _, _) in enumerate(QUESTIONS)]
    environment = written(model(WALK, variables=WALKED, properties=properties))
    named = [(f"p{i}", text, value) for i, (_, text, value) in enumerate(QUESTIONS)]
    cases = named + [(text, text, value) for _, text, value in QUESTIONS if text]
    goals = list(dict.fromkeys(goal for goal, _, _ in cases))
    trials = qloom.run(experiment(environment, "p0"), f"sweep.goal={json.dumps(goals)}").trials
    for (goal, text, value), trial in zip(cases, trials, strict=True):
        found = trial["analyses"]["optimal-control"]
        assert found["value"] == pytest.approx(value, abs=1e-6), goal
        assert text in (None, found["goal"])


@pytest.mark.parametrize(("how", "steps"), [("max", 3), ("min", 1), ("avg", 2)])
def test_a_filter_combines_the_initial_states(qloom, written, how, steps):
    question = asked(expected_sum(1, "exit", reach=jani("x == 0")), how)
    down = automaton(
        edge("x = x - 1", guard="x > 0"), **{"restrict-initial": {"exp": jani("x > 0")}}
    )
    content = model(down, variables=[variable("x", None, bounded(0, 3))], properties=[question])
    assert optimum(qloom, written(content))["value"] == pytest.approx(steps)


@pytest.mark.parametrize(
    ("question", "message"),
    [
        (
            probability(eventually("done", **{"reward-bounds": [{}]})),
            "a reward bound is not supported",
        ),
        (probability(eventually("done", **{"step-bounds": {"upper": "T"}})), "'T' has no value"),
        (
            probability(eventually(probability(eventually("done")))),
            "'Pmax' is not supported inside",
        ),
        ({"op": "Emax", "exp": "s", "step-instant": 2}, "an instantaneous reward"),
    ],
)
def test_a_property_is_refused_only_when_it_is_asked_for(qloom, written, question, message):
    constants = [{"name": "T", "type": "int"}]
    environment = written(
        model(WALK, variables=WALKED, constants=constants, properties=[asked(question)])
    )
    assert optimum(qloom, environment, "Pmax=? [ F x=3 ]")["value"] == pytest.approx(0.25)
    assert message in qloom.run(experiment(environment, "asked"), status=2).err


def stepping(assignments, *variables, **more):
    return model(
        automaton(edge(assignments)),
        variables=[variable("x", 0, bounded(0, 1)), *variables],
        **more,
    )


def with_edge(**members):
    return model(automaton(edge("") | members))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (stepping("", type="ctmc"), "'ctmc', a continuous-time Markov chain, is not supported"),
        (stepping("x = x + 1"), "sets 'x' to 2, outside its range [0..1], in the state x=1"),
        (stepping("", variable("y", 9, bounded(1, 4))), "9 is outside the range [1..4] of 'y'"),
        (stepping("x = 1; x = 0"), "at the same time"),
        (stepping("x = True"), "expected a number, and this is a truth value"),
        (stepping("x = v[x + 1]", variable("v", "[0, 1]", array("int"))), "has no value"),
        (
            stepping("x = m[0][x + 2]", variable("m", "[[0, 0], [0, 0]]", array(array("int")))),
            "has no value",
        ),
        (
            stepping("v[x - 1] = 1", variable("v", "[0, 1]", array("int"))),
            "outside the array",
        ),
        (stepping("v = [1]", variable("v", "[0, 1]", array("int"))), "keeps the length"),
        (stepping("x = [[1], [1, 0]][x][0]"), "rows differ in length"),
        (
            stepping("x = f(x)", functions=[function("f", "0 if n == 0 else f(n - 1)", n="int")]),
            "nest more than",
        ),
        (stepping("x = f()", functions=[function("f", "n", n="int")]), "takes 1 argument(s)"),
        (stepping("x = sin(x)"), "the operator 'sin' is not supported"),
        (stepping("x = K", constants=[{"name": "K", "type": "int"}]), "'K' has no value"),
        (stepping("K = 1", constants=[{"name": "K", "type": "int", "value": 1}]), "is a constant"),
        (stepping("", variable("c", 0, "clock")), "the type 'clock' is not supported"),
        (stepping("", variable("x")), "'x' is declared twice"),
        (stepping("", variable("v", "[0 for i in range(10 ** 9)]", array("int"))), "from 1 to"),
        (stepping("", syncs=[["go", "a", "a"]]), "for each of the system's 1 element(s)"),
        (with_edge(gaurd={"exp": False}), "unknown member \"gaurd\". Did you mean 'guard'?"),
        (with_edge(rate={"exp": 2}), "rate is not supported"),
        (with_edge(action="og"), "does not declare 'og'"),
        (with_edge(location="m"), "'A' has no location 'm'"),
        ("", ":1: column 1: this is not JSON"),
        ("mdp\nmodule m", "this is not JSON"),
        ('{\r\n "name": "é≤",, }', ":2: column 15: this is not JSON"),
        (
            '\ufeff{"name": "≤", "jani-version": [1]}',
            ":1: column 31: expected a number, not a list",
        ),
        ("[" * 1_100_000, "nested at most"),
    ],
    ids=itertools.count(),
)
def test_faults_are_named(probe, written, content, message):
    assert message in probe.error(written(content))


def test_a_fault_has_its_line_and_column(probe, written):
    text = json.dumps(stepping("x = 1 - speed"), indent=2)
    ((number, line),) = [(i + 1, one) for i, one in enumerate(text.split("\n")) if "speed" in one]
    place = f".jani:{number}: column {line.index('speed')}: unknown name 'speed'"
    assert place in probe.error(written("\ufeff" + text.replace("\n", "\r\n")))


def test_expressions_nest_deeply(moves):
    depth = 20_001
    deep = '{"op": "-", "left": 1, "right": ' * depth + '"x"' + "}" * depth
    found = moves(json.dumps(stepping("x = deep")).replace('"deep"', deep))
    assert found == {"x=0": {"A.1": {"x=1": 1}}, "x=1": {"A.1": {"x=0": 1}}}


def test_steps_follow_the_model(probe):
    environment = {"plugin": "jani", "model": str(ASSEMBLY_LINE), "constants": {"ORDER": 6}}
    probe.check_resumes(environment)
    assert "no open constant 'ORDR'" in probe.error(environment | {"constants": {"ORDR": 6}})


def test_the_assembly_line_is_learned_and_proved(qloom):
    analyses = qloom.run(ROOT / "experiments/programs/assembly-line.yaml", "seeds=1").trial[
        "analyses"
    ]
    assert analyses["optimal-control"]["value"] == pytest.approx(6.823179192, abs=1e-6)  # By Storm.
    assert analyses["closed-loop"]["gap"] < 0.05


def test_published_values(qloom, outside_data):
    """The smallest instance of each family, with all its properties."""
    folder = outside_data / "qvbs"
    with open(folder / "reference.tsv", newline="") as file:
        rows = [row for row in csv.DictReader(file, delimiter="\t") if row["jani"]]
    smallest = {}
    for row in sorted(rows, key=lambda row: int(row["states"])):
        if 8 < int(row["states"]) < 10_000 and row["constants"].count("1000000") == 0:
            smallest.setdefault(row["jani"].split("/")[0], (row["jani"], row["constants"]))
    rows = [row for row in rows if (row["jani"], row["constants"]) in smallest.values()]
    ablations = {
        f"row-{i}": {
            "environment.model": str(folder / row["jani"]),
            "environment.constants": row["constants"],
            "goal": row["property"],
        }
        for i, row in enumerate(rows)
    }
    line = {"plugin": "jani", "model": str(ASSEMBLY_LINE), "constants": "ORDER=1"}
    _, *trials = qloom.run(experiment(line, "least_cost"), f"ablate={json.dumps(ablations)}").trials
    assert len(smallest) > 10
    for row, trial in zip(rows, trials, strict=True):
        value = trial["analyses"]["optimal-control"]["value"]
        assert value == pytest.approx(json.loads(row["value"]), rel=1e-6), row
