"""Machines and policies as CSV, YAML and semi-tensor-product matrices."""

import gzip

import pytest
from support.machines import analyse, experiment, exported_rows, optimum, refusal, rows_of

CLEAN = """\
state,action,next,probability
X1,U1,X1,0.25
X1,U1,X2,0.75
X1,U2,X1,1/3
X1,U2,X2,1/3
X1,U2,X10,1/3
X2,U2,X10,1
X10,U1,X10,1
"""
HEADER, *LINES = CLEAN.splitlines()
EXPECTED = [
    ("X1", "U1", "X1", 0.25),
    ("X1", "U1", "X2", 0.75),
    ("X1", "U2", "X1", 1 / 3),
    ("X1", "U2", "X2", 1 / 3),
    ("X1", "U2", "X10", 1 / 3),
    ("X2", "U2", "X10", 1),
    ("X10", "U1", "X10", 1),
]
MATRIX = """\
State,Action,X1,X2,X10
X1,U1,0.25,0.75,
X1,U2,1/3,1/3,1/3
X2,U1,0,0,0
X2,U2,0,0,1
X10,U1,,,1
"""
YAML = """\
labels: {goal: [X10]}
transitions:
  X10: {U1: X10}
  X1: {U2: {X1: 1/3, X2: 1/3, X10: 1/3}, U1: {X1: 0.25, X2: 0.75}}
  X2: {U2: X10}
"""


def each_line(text, change):
    return "".join(change(line) + "\n" for line in text.splitlines())


def quoted(line):
    return ",".join('"' + cell.replace(".", ",") + '"' for cell in line.split(","))


SAME_MACHINE = {
    "clean.csv": CLEAN,
    "semicolons.csv": CLEAN.replace(",", ";").replace(".", ","),
    "tabs.tsv": CLEAN.replace(",", "\t"),
    "quotes.csv": each_line(CLEAN, quoted),
    "windows.csv": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "macintosh.csv": CLEAN.replace("\n", "\r"),
    "headings.csv": CLEAN.replace(HEADER, "STATE, Action ,Next state,Probability (p)"),
    "columns-reversed.csv": each_line(CLEAN, lambda line: ",".join(line.split(",")[::-1])),
    "rows-reversed.csv": "\n".join([HEADER, *reversed(LINES)]),
    "notes.csv": "\n".join([f",{HEADER},note", *(f'7,{row},"a, ""b""\nc"' for row in LINES)]),
    "blanks.csv": CLEAN.replace("\n", "\n\n,,,\n# a comment, too\n").replace(",", " ,\u00a0"),
    "title.csv": 'sep=,\nThe "state" machine; version 2,,,\n\n' + CLEAN,
    "thirds.csv": CLEAN.replace("1/3", "0.333333"),
    "percent.csv": CLEAN.replace("0.25", "25%").replace("0.75", "75.0 %"),
    "zeros.csv": CLEAN + "X2,U1,X1,0\nX2,U1,X2,0\nX1,U1,X10,0\nX10,U2,,0\n",
    "matrix.csv": MATRIX,
    "matrix-lower-case.csv": MATRIX.replace("X1,X2,X10", "x1,x2,x10"),
    "matrix-semicolons.csv": MATRIX.replace(",", ";").replace(".", ","),
    "matrix-totals.csv": "".join(
        f"{line},{extra}\n"
        for line, extra in zip(
            MATRIX.splitlines(), ["Sum,note", "1,a", "1,", "0,b", "1,", "1,"], strict=True
        )
    ),
    "clean.yaml": YAML,
    "windows.YML": "\ufeff" + YAML.replace("\n", "\r\n"),
}


@pytest.mark.parametrize("name", SAME_MACHINE)
def test_every_way_of_saving_gives_the_same_machine(qloom, name):
    rows = rows_of(qloom, model=qloom.write(name, SAME_MACHINE[name]))
    assert rows == [pytest.approx(row, abs=1e-15) for row in EXPECTED]


@pytest.mark.parametrize("name", ["clean.csv", "matrix.csv", "clean.yaml"])
def test_gzipped(qloom, name):
    model = qloom.cwd / f"{name}.gz"
    model.write_bytes(gzip.compress(SAME_MACHINE[name].encode()))
    assert rows_of(qloom, model=model) == EXPECTED


REFUSED = [
    ("m.csv", CLEAN.replace("X1,U1,X2", "X7,U1,X2"), ["m.csv:2:", "rest is with state 'X7'"]),
    ("m.csv", CLEAN + "x2,U1,X1,1\n", ["m.csv:9:", "lead to it. Did you mean 'X2'"]),
    ("m.csv", CLEAN.replace("0.75", "0.7"), ["m.csv:2:", "'X1'", "'U1'", "0.95"]),
    ("m.csv", CLEAN.replace("1/3", "0.33"), ["m.csv:4:", "0.99"]),
    ("m.csv", CLEAN + "X1,U1,X2,0.75\n", ["m.csv:9:", "twice", "line 3"]),
    ("m.csv", CLEAN.replace("U2,X10,1\n", "U2,X100,1\n"), ["m.csv:7:", "Did you mean 'X10'"]),
    ("m.csv", CLEAN.replace("U1,X2", "U1,x2"), ["m.csv:3:", "Did you mean 'X2'"]),
    ("m.csv", CLEAN.replace("0.25", "-0.25"), ["m.csv:2:", "negative"]),
    ("m.csv", CLEAN.replace("0.25", "NaN"), ["m.csv:2:", "not a number"]),
    ("m.csv", CLEAN.replace("0.25", "0,25"), ["m.csv:2:", "decimal comma"]),
    ("m.csv", CLEAN.replace("probability", "probabilty"), ["m.csv:1:", "mean 'probability'"]),
    ("m.csv", CLEAN.replace("action", "acton"), ["m.csv:1:", "Did you mean 'action'"]),
    ("m.csv", CLEAN.replace(HEADER, HEADER + ",rewrd"), ["m.csv:1:", "Did you mean 'reward'"]),
    ("m.csv", CLEAN.replace(HEADER, HEADER + ",State"), ["m.csv:1:", "both named"]),
    ("m.csv", CLEAN.replace("X2,U2", ",U2"), ["m.csv:7:", "empty"]),
    ("m.csv", CLEAN.replace("X2,U2", '"X2,U2'), ["m.csv:7:", "quote"]),
    ("m.csv", CLEAN.replace("X2,U2", "#X2,U2"), ["m.csv:7:", "comment"]),
    ("m.csv", "\n".join(LINES), ["m.csv:1:", "no header"]),
    ("m.csv", HEADER, ["m.csv:1:", "no transitions"]),
    ("m.csv", CLEAN[:-5], ["m.csv:8:", "empty"]),
    ("m.csv", HEADER + ',reward\na,u,a,0.5,"1,000"\na,u,b,0.5,1\n', ["m.csv:2:", "ambiguous"]),
    ("m.csv", MATRIX + "X2,U2,0,0,1\n", ["m.csv:7:", "twice", "line 5"]),
    ("m.csv", MATRIX.replace("X2,X10", "X2,X100"), ["m.csv:3:", "Did you mean 'X10'"]),
    ("m.yaml", YAML.replace("0.75", "0.5"), ["m.yaml:4:", "0.75"]),
    ("m.yaml", YAML.replace("0.75", "0,75"), ["m.yaml:4:", "comma"]),
    ("m.yaml", YAML.replace("U2: X10", "U2: X01"), ["m.yaml:5:", "Did you mean"]),
    ("m.yaml", YAML.replace("[X10]", "[X19]"), ["m.yaml:1:", "unknown state 'X19'"]),
    ("m.yaml", YAML.replace("transitions", "transition"), ["m.yaml:2:", "mean 'transitions'"]),
    ("m.yaml", YAML + "  X2: {U1: X1}\n", ["m.yaml:6:", "twice"]),
    ("m.stp", "1 0 0\n0 1 1\n", ["m.stp:2:", "2 rows and 3 columns"]),
    ("m.stp", "1 0\n0\n", ["m.stp:2:", "1 entries"]),
    ("m.stp", "0.5 0\n0.4 1\n", ["m.stp:1:", "0.9"]),
    ("m.stp", "delta_2[1 3]", ["m.stp:1:", "'3'"]),
    ("m.stp", "delta_1000000000000[1]", ["m.stp:1:", "limit"]),
    ("m.nm", "mdp\n", ["export"]),
]


@pytest.mark.parametrize(("name", "text", "parts"), REFUSED, ids=[case[2][-1] for case in REFUSED])
def test_a_fault_is_named_with_its_line(qloom, name, text, parts):
    message = refusal(qloom, name, text)
    assert all(part in message for part in parts), message


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_another_encoding_is_named(qloom, encoding):
    model = qloom.cwd / "m.csv"
    model.write_bytes(CLEAN.replace("X2", "é").encode(encoding))
    assert "UTF-8" in analyse(qloom, {"export": {}}, status=2, model=model).err


def test_an_unknown_target_is_placed_in_the_experiment(qloom):
    message = refusal(qloom, "m.yaml", YAML, target="gaol")
    assert "experiment.yaml:1:" in message
    assert "Did you mean 'goal'" in message


def test_names_stay_as_typed(qloom):
    names = ["no", "on", "null", "011", "11", "1e3", "État zéro", "=1+1", "$(x)", "</script>"]
    moves = zip(names, names[1:] + names[:1], strict=True)
    text = "transitions:\n" + "".join(f"  {here}:\n    off: {there}\n" for here, there in moves)
    first = analyse(qloom, {"export": {}}, model=qloom.write("m.yaml", text))
    assert {row[0] for row in exported_rows(first)} == {*names, "'=1+1"} - {"=1+1"}
    second = analyse(qloom, {"export": {}}, model=first.file("export.csv"), target="=1+1")
    assert second.file("export.csv").read_bytes() == first.file("export.csv").read_bytes()


@pytest.mark.parametrize(
    "text",
    [
        "state,action,next,probability\nX1,U1,X2,0.25\nX1,U1,crash,0.75\n",
        "state,action,X1,X2,crash\nX1,U1,0,0.25,0.75\n",
    ],
)
def test_states_without_rows_end_the_run(qloom, text):
    model = qloom.write("m.csv", text)
    run = analyse(qloom, {"export": {}}, model=model, target="X2")
    assert ("crash", "U1", "crash", 1) in exported_rows(run)
    assert "'crash' has no transitions" in run.trial["warnings"][0]
    assert optimum(qloom, "probability", model=model, target="X2", initial="X1") == pytest.approx(
        0.25
    )


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (
            "m.csv",
            "state;action;next;p;Reward;Cost\na;u;a;0,5;\u22121,125;2\na;u;b;0,5;;4\nb;u;b;1\n",
        ),
        (
            "m.yaml",
            "transitions:\n  b: {u: b}\n  a: {u: {a: {probability: 0.5, reward: -1.125, cost: 2},"
            " b: {probability: 0.5, cost: 4}}}\n",
        ),
    ],
)
def test_rewards_go_by_transition_and_costs_by_choice(qloom, name, text):
    assert rows_of(qloom, model=qloom.write(name, text)) == [
        ("a", "u", "a", 0.5, -1.125, 3),
        ("a", "u", "b", 0.5, 0, 3),
        ("b", "u", "b", 1, 0, 0),
    ]


@pytest.mark.parametrize(
    "text",
    [
        "# U1, then U2\n0.25 0  0 0\n0.75 1  1 0\n",
        "0.25,0,0,0\r\n3/4,1,1,0\r\n",
        "0,25;0;0;0\n0,75;1;1;0\n",
        "F = [0.25, 0, ... % first input\n 0, 0; 0.75 1 1 0];\n",
    ],
)
def test_a_semi_tensor_product_matrix_has_a_block_of_columns_for_each_input(qloom, text):
    assert rows_of(qloom, model=qloom.write("m.stp", text)) == [
        ("X1", "U1", "X1", 0.25),
        ("X1", "U1", "X2", 0.75),
        ("X1", "U2", "X2", 1),
        ("X2", "U1", "X2", 1),
    ]


def test_a_logical_matrix_lists_the_next_states(qloom):
    rows = rows_of(qloom, model=qloom.write("m.stp", "F = δ_{2}[2 1\n  0 2]\n"))
    assert rows == [("X1", "U1", "X2", 1), ("X2", "U1", "X1", 1), ("X2", "U2", "X2", 1)]


def closed_loop(qloom, policy, status=0):
    analyses = {"export": {"closed_loop": True, "policy": qloom.write("p.csv", policy)}}
    return analyse(qloom, analyses, status, model=qloom.write("m.csv", CLEAN), target="X10")


@pytest.mark.parametrize(
    "policy",
    [
        "state,action\nX1,U2\nX2,U2\nX10,U1\n",
        '\ufeffMy plan\r\n\r\nAction;Value;STATE\r\n"U2";1,5;X2\r\n;;\r\nU2;2;X1\r\n;0;X10\r\n',
        "state\taction\nX1\tU2\n",
    ],
)
def test_policies_as_spreadsheets_save_them(qloom, policy):
    assert exported_rows(closed_loop(qloom, policy)) == EXPECTED[2:]


@pytest.mark.parametrize(
    ("rows", "parts"),
    [
        ("X1,U1\nX1,U2\n", ["p.csv:3:", "twice"]),
        ("x1,U1\n", ["p.csv:2:", "Did you mean 'X1'"]),
        ("X1,u2\n", ["p.csv:2:", "Did you mean 'U2'"]),
        ("X1,U1\nX2,U1\n", ["p.csv:3:", "not legal"]),
        ("X2,U2\n", ["p.csv:2:", "no action for state 'X1'"]),
    ],
)
def test_a_faulty_policy_is_named_with_its_line(qloom, rows, parts):
    message = closed_loop(qloom, "state,action\n" + rows, status=2).err
    assert all(part in message for part in parts), message


def test_a_model_or_a_random_machine_is_needed(qloom):
    assert "`random`" in qloom.run(experiment({}, {"export": {}}), status=2).err
