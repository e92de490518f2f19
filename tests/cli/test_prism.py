"""PRISM's language, against values worked out by hand, a second interpreter and published ones."""

import csv
import functools
import itertools
import json
import math
import random

import pytest


def experiment(model, goal=None, **more):
    environment = {"plugin": "prism", "model": str(model), **more.pop("environment", {})}
    written = {"environment": environment, "analyses": {"optimal-control": {}}, **more}
    return json.dumps(written | ({"goal": goal} if goal else {}))


def solve(qloom, text, goal, status=0, **environment):
    qloom.write("m.prism", text)
    return qloom.run(experiment("m.prism", goal, environment=environment), status=status)


def value_of(trial):
    value = trial["analyses"]["optimal-control"]["value"]
    return value if isinstance(value, bool) else float(value)


def module(body, before="mdp", after=""):
    return f"{before}\nmodule m\n{body}\nendmodule\n{after}"


TWO_WAYS = "s : [0..2];\n[] s=0 -> (s'=1);\n[] s=0 -> (s'=2);"
COUNTERS = """
module a x : [0..1]; [go] x=0 -> (x'=1); endmodule
module b = a [x=y] endmodule
module c = b [y=z, go=run] endmodule
"""

BY_HAND = {
    "real division": (
        module("s : [0..7]; [] s=0 -> 1/2 : (s'=floor((7/2)*2)) + 1/2 : (s'=1);"),
        "Pmax=? [F s=7]",
        0.5,
    ),
    "mod": (module("s : [-2..3] init -2; [] s<0 -> (s'=mod(s,5));"), "Pmax=? [F s=3]", 1),
    "floor in a range": (
        module("s : [round(-2.5)..floor(pow(4,0.5))]; [] !s=2 -> (s'=s+1);"),
        "Tmin=? [F s=2]",
        4,
    ),
    "a deadlock earns no action reward": (
        module("s : bool; [] !s -> (s'=true);", after="rewards [] true : 3; endrewards"),
        "Rmax=? [C<=10]",
        3,
    ),
    "but a state reward": (
        module("s : bool; [] !s -> (s'=true);", after="rewards s : 2; endrewards"),
        "Rmax=? [C<=10]",
        18,
    ),
    "overlap in a chain": (module(TWO_WAYS, "dtmc"), "P=? [F s=1]", 0.5),
    "overlap in an mdp": (module(TWO_WAYS), "Pmin=? [F s=1]", 0),
    "deadlock and init": (module(TWO_WAYS), 'Pmin=? ["init" U "deadlock"]', 1),
    "formulas come before renaming": (
        module(
            "x : [0..1]; [] f -> (x'=1);",
            after="module n = m [x=y] endmodule formula f = x<T; const T = 1;",
        ),
        "Tmax=? [F x+y=2]",
        2,
    ),
    "a renamed constant": (
        module(
            "x : [0..3]; [] x<A -> (x'=x+1);",
            "const A=1; const B=3;",
            "module n = m [x=y, A=B] endmodule",
        ),
        'Tmax=? [F "deadlock"]',
        4,
    ),
    "assignments run at once": (
        module("x : [0..2] init 1; y : [0..2] init 2; [] x=1 -> (x'=y) & (y'=x);"),
        "Pmin=? [F x=2 & y=1]",
        1,
    ),
    "a branch of no probability may leave the range": (
        module("s : [0..1]; [] true -> 1-s : (s'=s+1) + s : true;"),
        "Tmin=? [F s=1]",
        1,
    ),
    "the mean of several initial states": (
        module("s : [0..9]; [] s>0 -> (s'=s-1);", after="init s>=2 & mod(s,2)=0 endinit"),
        "Tmin=? [F s=0]",
        5,
    ),
    "the worst of them": (
        module("s : [0..9]; [] s>0 -> (s'=s-1);", after="init s<8 endinit"),
        'filter(max, Tmin=? [F s=0], "init")',
        7,
    ),
    "an integer with no bounds": (
        module("s : int init 2; [] s>-70000 -> (s'=s-10000);"),
        'Tmin=? [F "deadlock"]',
        8,
    ),
    "the second structure": (
        module(
            TWO_WAYS,
            after='rewards true : 1; endrewards rewards "b" [] s=0 : 5; s=0 : 2; endrewards',
        ),
        'R{"b"}min=? [F s>0]',
        7,
    ),
    "the second structure, by its number": (
        module(TWO_WAYS, after='rewards "a" true : 1; endrewards rewards s=0 : 2; endrewards'),
        "R{2}min=? [F s>0]",
        2,
    ),
    "synchronized": (COUNTERS, 'Tmax=? [F "deadlock"]', 2),
    "interleaved": (COUNTERS + "system a ||| b ||| c endsystem", 'Tmax=? [F "deadlock"]', 3),
    "renamed to synchronize": (
        COUNTERS + "system (a || b) |[go]| c {run<-go} endsystem",
        'Tmax=? [F "deadlock"]',
        1,
    ),
    "hidden": (
        COUNTERS
        + "system a/{go} || b || c endsystem rewards [] true : 5; [go] true : 1; endrewards",
        'Rmax=? [F "deadlock"]',
        6,
    ),
    "blocked": (COUNTERS + "system (a || b) |[go]| c endsystem", "Pmax=? [F x=1]", 0),
}


def test_values_by_hand(qloom):
    found = {name: value_of(solve(qloom, *case[:2]).trial) for name, case in BY_HAND.items()}
    assert found == pytest.approx({name: case[2] for name, case in BY_HAND.items()})


FAULTS = [
    (
        module("s : [1..4];\n[go] true -> (s'=s+1);"),
        "m.prism:4: the command m.1 [go] sets 's' to 5, outside its range [1..4], "
        "in the state s=4.",
    ),
    (module("s : [1..4] init 9;"), "m.prism:3: 's' starts at 9, outside its range [1..4]"),
    (module("s : [4..1];"), "m.prism:3: the range [4..1] of 's' is empty"),
    (
        module("s : bool;\n[] !s -> 0.5 : true + 0.4 : (s'=true);"),
        "m.prism:4: the command m.1 [] has probabilities that sum to 0.9",
    ),
    (
        module("s : bool;\n[] !s -> 1.5 : true + -0.5 : (s'=true);"),
        "has the probability -0.5, in the state s=false",
    ),
    (module("s : [0..1];\n[] mod(1,s)=0 -> true;"), "has a guard with no value, in the state s=0"),
    (
        module("s : [0..1];\n[] true -> (s'=s/2);"),
        "m.prism:4: column 16: expected an integer, and this is a real number. floor",
    ),
    (
        module("speed : bool;\n[] sped -> true;"),
        "m.prism:4: column 4: unknown name 'sped'. Did you mean 'speed'?",
    ),
    (module("s : bool\n[] s -> true;"), "m.prism:4: column 1: expected ';'"),
    (module("s : bool;", "ctmc"), "m.prism:1: column 1: the model type ctmc is not supported"),
    (module("s : [0..N];", "const int N;"), "m.prism:1: the constant 'N' has no value"),
    (
        module("[] f -> true;", "formula f = g; formula g = !f;"),
        "'f' is defined in terms of itself",
    ),
    (
        module("s : bool;", after="module n [] true -> (s'=true); endmodule"),
        "only the module m can write 's'",
    ),
    (
        module("s : bool;", after="module n = m [a=b] endmodule"),
        "the copy must rename the variable 's'",
    ),
    (
        module("[a] true -> (g'=1);", "global g : [0..1];", "module n = m [b=c] endmodule"),
        "writes 'g', which m.1 writes at the same time",
    ),
    (module("s : bool;", after="init s & !s endinit"), "no state meets the condition"),
    (
        module("[send] true -> true;", after="rewards [sned] true : 1; endrewards"),
        "no step has the action 'sned'. Did you mean 'send'?",
    ),
    (
        module(
            "s : bool; [] f40 -> true;",
            "formula f0 = s;" + "".join(f"formula f{i + 1} = f{i} & f{i};" for i in range(40)),
        ),
        "passes the limit of 10000000 terms",
    ),
]


@pytest.mark.parametrize(("text", "message"), FAULTS, ids=range(len(FAULTS)))
def test_a_fault_says_where_it_is(qloom, text, message):
    assert message in solve(qloom, text, "Pmax=? [F false]", status=2).err


def test_long_chains_of_definitions_take_no_stack(qloom):
    chain = "".join(f"const c{i} = c{i + 1} + 1;\n" for i in range(30_000)) + "const c30000 = 0;"
    text = module("s : [0..c0] init c0;\n[] " + "(" * 30_000 + "true" + ")" * 30_000 + " -> true;")
    assert value_of(solve(qloom, chain + text, "Pmax=? [F s=30000]").trial) == 1


def test_wide_states_with_more_sets_of_enabled_commands_than_are_remembered(qloom):
    """Each coin is tossed until heads. Its guard and update read variables in two words."""
    coins = range(13)
    body = "".join(f"c{i} : [0..2]; gap{i} : [0..100];" for i in coins)
    for i in coins:
        far = f"c{(i + 7) % len(coins)}"
        body += f"[] c{i} < 1 + 0*{far} -> 1/2 : (c{i}'=1 + ({far}=2 ? 1 : 0)) + 1/2 : true;"
    done = "+".join(f"c{i}" for i in coins)
    trial = solve(qloom, module(body), f"Tmax=? [F {done}={len(coins)}]").trial
    assert value_of(trial) == pytest.approx(2 * len(coins))


def test_a_chain_warns_of_overlapping_guards(qloom):
    run = solve(qloom, module(TWO_WAYS, "dtmc"), "P=? [F s=1]")
    assert "m.prism:4: the guards of m.1 and m.2 overlap" in run.err + run.out


@pytest.mark.parametrize("line_end", ["\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "latin-1"])
def test_a_file_reads_however_it_was_saved(qloom, line_end, encoding):
    text = module(TWO_WAYS, "// Déjà vu\ndtmc").replace("\n", line_end)
    (qloom.cwd / "m.prism").write_bytes(text.encode(encoding))
    assert value_of(qloom.run(experiment("m.prism", "P=? [F s=1]")).trial) == 0.5


def test_a_property_file_may_hold_what_is_not_asked(qloom):
    qloom.write(
        "m.props",
        """const int T; const double unused;
        label "far" = s >= T;
        "next": P=? [ X s=1 ]
        "both": P>0 [ F s=1 ] & P>0 [ F s=2 ];
        "soon": Pmax=? [ F<=T
            "far" ]
        Tmin=? [ F s=4 ]
        "open": Pmax=? [ F s>unused ]""",
    )
    text = module("s : [0..4]; [] s<4 -> 0.5 : (s'=s+1) + 0.5 : true;")
    ask = functools.partial(solve, qloom, text, properties="m.props", constants={"T": 3})
    assert value_of(ask("soon").trial) == pytest.approx(1 / 8)
    assert value_of(ask("4").trial) == pytest.approx(8)
    assert "m.props:3: column 23: the operator X is not supported" in ask("next", 2).err
    assert "expected the end of the property" in ask("both", 2).err
    assert "the constant 'unused' has no value" in ask("open", 2).err
    assert "Did you mean 'unused'?" in ask("soon", 2, constants="T=3, unusd=1").err


class RandomProgram:
    """Three modules over a variable each, with an interpreter that shares nothing with qloom."""

    STEPS = 5

    def __init__(self, seed):
        self.draw = random.Random(seed)
        self.is_chain = seed % 3 == 0
        self.commands = [[self.command() for _ in range(self.draw.randint(3, 6))] for _ in "xyz"]
        used = sorted({""} | {command[0] for own in self.commands for command in own})
        self.rewards = [(action, self.guard(), self.term()) for action in [None, *used]]

    def term(self):
        a, b = self.draw.choices(["x", "y", "z", "1", "2"], k=2)
        return self.draw.choice([a, f"mod({a}+{b},3)", f"min({a},{b})", f"max({a}-{b},0)"])

    def guard(self):
        def test():
            operator = self.draw.choice(["<", "<=", ">=", "!=", "="])
            return f"({self.draw.choice('xyz')}{operator}{self.term()})"

        return self.draw.choice([test(), test(), f"{test()}&{test()}", f"{test()}|{test()}"])

    def command(self):
        shares = self.draw.choice([["1"], ["0.3", "0.7"], ["x/4", "y/4", "1-(x+y)/4"]])
        action = self.draw.choice(["", "", "a", "a", "b"])
        return action, self.guard(), [(share, self.term()) for share in shares]

    def text(self):
        lines = ["dtmc" if self.is_chain else "mdp"]
        for name, own in zip("xyz", self.commands, strict=True):
            lines.append(f"module m{name} {name} : [0..2];")
            for action, guard, updates in own:
                written = " + ".join(f"{share} : ({name}'={to})" for share, to in updates)
                lines.append(f"[{action}] {guard} -> {written};")
            lines.append("endmodule")
        items = [f"{'' if a is None else f'[{a}]'} {g} : {v};" for a, g, v in self.rewards]
        return "\n".join([*lines, "init x!=y endinit rewards", *items, "endrewards"])

    @staticmethod
    @functools.cache
    def evaluate(text, state):
        python = text.replace("=", "==").replace("<==", "<=").replace(">==", ">=")
        names = dict(zip("xyz", state, strict=True), mod=lambda a, b: a % b)
        return eval(python.replace("!==", "!="), names)

    def choices(self, state):
        for action in ["", "a", "b"]:
            enabled = [
                [(i, c[2]) for c in own if c[0] == action and self.evaluate(c[1], state)]
                for i, own in enumerate(self.commands)
                if any(c[0] == action for c in own)
            ]
            if action and enabled:
                yield from ((action, picked) for picked in itertools.product(*enabled))
            elif not action:
                yield from ((action, [one]) for one in itertools.chain(*enabled))

    def paid(self, action, state):
        items = [item[1:] for item in self.rewards if item[0] == action]
        return sum(self.evaluate(g, state) * self.evaluate(v, state) for g, v in items)

    def backup(self, state, later):
        options = []
        for action, picked in self.choices(state):
            total = self.paid(action, state)
            for branches in itertools.product(*(updates for _, updates in picked)):
                after = list(state)
                for (i, _), (_, to) in zip(picked, branches, strict=True):
                    after[i] = self.evaluate(to, state)
                weight = math.prod(self.evaluate(share, state) for share, _ in branches)
                total += weight * later[tuple(after)]
            options.append(total)
        options = options or [later[state]]
        chosen = sum(options) / len(options) if self.is_chain else max(options)
        return self.paid(None, state) + chosen

    def value(self):
        values = dict.fromkeys(itertools.product(range(3), repeat=3), 0)
        for _ in range(self.STEPS):
            values = {state: self.backup(state, values) for state in values}
        return sum(value for (x, y, _), value in values.items() if x != y) / 18


def test_random_programs_agree_with_a_second_interpreter(qloom):
    programs = [RandomProgram(seed) for seed in range(30)]
    files = [qloom.write(f"{i}.prism", one.text()).name for i, one in enumerate(programs)]
    goal = f"Rmax=? [C<={RandomProgram.STEPS}]"
    run = qloom.run(experiment(files[0], goal, sweep={"environment.model": files}))
    assert [value_of(trial) for trial in run.trials] == pytest.approx(
        [one.value() for one in programs], rel=1e-9
    )


def test_the_smallest_of_each_published_benchmark(qloom, outside_data):
    folder = outside_data / "qvbs"
    with open(folder / "reference.tsv", encoding="utf-8") as file:
        rows = sorted(csv.DictReader(file, delimiter="\t"), key=lambda row: -int(row["states"]))
    smallest = {(row["properties"], row["property"]): row for row in rows if row["prism"]}
    for row in (row for row in smallest.values() if int(row["states"]) < 20_000):
        environment = {"properties": str(folder / row["properties"]), "constants": row["constants"]}
        run = qloom.run(experiment(folder / row["prism"], row["property"], environment=environment))
        assert value_of(run.trial) == pytest.approx(json.loads(row["value"]), rel=1e-6), row
