import itertools
import json

import pytest

MOVES = ["up", "down", "left", "right"]


def grid(**parameters):
    return {"plugin": "taxi-grid", **parameters}


def chances(state, action):
    return {to: chance for to, chance, _ in state["choices"][action]}


def neighbours(state):
    return {to for action in MOVES for to in chances(state, action)}


def test_table_one_of_the_paper(probe):
    # The paper lays its cells out as `3 2` over `1 0`, so its state s is cell 3 - s.
    states = probe.states(grid(size=2, walls=[], task="stay", goal=0))
    e = 0.7
    published = [
        [(1 - e) / 2, (1 - e) / 4, (3 * e + 1) / 4, 0],
        [(1 - e) / 4, (1 - e) / 2, 0, (3 * e + 1) / 4],
        [(1 - e) / 4, 0, (1 - e) / 2, (3 * e + 1) / 4],
        [0, (1 - e) / 4, (1 - e) / 4, (1 + e) / 2],
    ]
    for s, preferred in enumerate(["up", "up", "left", "up"]):
        row = [0.0] * 4
        for action in MOVES:
            for to, chance in chances(states[str(3 - s)], action).items():
                row[3 - int(to)] += chance * ((1 - e) / 4 + e * (action == preferred))
        assert row == pytest.approx(published[s])
    assert not any(state["terminal"] for state in states.values())


def test_a_slip_goes_sideways_and_a_wall_blocks_both_ways(probe):
    states = probe.states(grid(size=3, walls=[[4, 3]], slip=0.2, step_reward=-0.5, goal_reward=3))
    assert chances(states["4"], "up") == pytest.approx({"1": 0.8, "4": 0.1, "5": 0.1})
    assert chances(states["3"], "right") == pytest.approx({"3": 0.8, "0": 0.1, "6": 0.1})
    assert {to: r for to, _, r in states["7"]["choices"]["right"]} == {"8": 3, "4": -0.5, "7": -0.5}


@pytest.mark.parametrize("share", [0.2, 0.5])
def test_random_walls_cut_no_cell_off(probe, share):
    requests = [probe.request(grid(size=7, walls=share, task="stay"), seed=s) for s in range(10)]
    layouts = set()
    for answer in probe.send(requests):
        states = answer["model"]["states"]
        openings = {(a, b) for a in states for b in neighbours(states[a]) if a < b}
        assert len(openings) == max(48, 84 - round(share * 84))
        reached = {"0"}
        for _ in states:
            reached |= {to for cell in reached for to in neighbours(states[cell])}
        assert len(reached) == 49
        layouts.add(frozenset(openings))
    assert len(layouts) == 10


def test_a_layout_seed_replaces_the_trials(probe):
    drawn = {"goal": "random", "initial": "random"}
    model = probe(grid(layout_seed=4, **drawn), seed=1)["model"]
    assert model == probe(grid(**drawn), seed=4)["model"]
    (goal,) = model["labels"]["goal"]
    assert len(model["labels"]["unexplored"]) == 4 and goal not in model["labels"]["unexplored"]
    starts = {name: state["initial"] for name, state in model["states"].items()}
    assert starts[goal] == 0 and sum(starts.values()) == pytest.approx(1)
    assert len(set(starts.values())) == 25


@pytest.mark.parametrize(
    "text",
    [
        "S .|.\n  -\n. U .\n. . G\n",
        ["+-----+", "|s:.|.|", "+ +-+ +", "|.:u:.|", "+ + + +", "|.:.:g|", "+-----+"],
        "\r\nS.|.\r\n -\r\n.U.\r\n\r\n..G\r\n",
    ],
)
def test_a_text_map_equals_the_listed_layout(probe, text):
    listed = grid(size=3, walls=[[1, 2], [1, 4]], unexplored=[4], initial=0)
    assert probe(grid(map=text))["model"] == probe(listed)["model"]


def test_solid_cells_are_no_states(probe):
    states = probe.states(grid(map=[".#G", "..."]))
    assert list(states) == ["0", "2", "3", "4", "5"]
    assert chances(states["0"], "right") == {"0": 1} and chances(states["5"], "up") == {"2": 1}


@pytest.mark.parametrize("initial", [[0.25, 0, 0.75, 0], {"2": 0.75, "0": 0.25}])
def test_given_starts(probe, initial):
    states = probe.states(grid(size=2, initial=initial))
    assert [state["initial"] for state in states.values()] == [0.25, 0, 0.75, 0]


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"size": 100000}, "2000"),
        ({"size": 3, "walls": [[2, 3]]}, "not neighbours"),
        ({"walls": [0, 1]}, "pair"),
        ({"goal": 25}, "no cell 25"),
        ({"unexplored": 3}, "[3]"),
        ({"initial": {"0": 0.5}}, "sum to 0.5"),
        ({"initial": [0, 1]}, "each of the 25 cells"),
        ({"map": ["..", "..."]}, "line 2"),
        ({"map": "S.X"}, "position 3"),
        ({"map": "GG"}, "none to start"),
        ({"map": ""}, "two cells"),
        ({"map": "S.G", "size": 4}, "`size` is 4"),
    ],
)
def test_bad_grids_are_refused(probe, parameters, message):
    assert message in probe.error(grid(**parameters))


def test_one_path_through_the_deep_sea_pays(probe):
    size = 5
    paths = list(itertools.product((0, 1), repeat=size))
    answer = probe({"plugin": "deep-sea", "size": size}, actions=[a for p in paths for a in p])
    episodes = list(itertools.batched(answer["walk"], size))
    assert all([s["terminated"] for s in e] == [False] * (size - 1) + [True] for e in episodes)
    returns = sorted(sum(step["reward"] for step in episode) for episode in episodes)
    rights = sorted((sum(path) for path in paths), reverse=True)[1:]
    assert returns == pytest.approx([-0.01 * count / size for count in rights] + [0.99])


def test_the_seas_actions_are_drawn_from_its_seed(probe):
    sea = {"plugin": "deep-sea"}
    assert probe.states(sea, seed=1) != probe.states(sea, seed=2)
    assert probe.states({**sea, "mapping_seed": 2}, seed=1) == probe.states(sea, seed=2)


def test_the_windy_sea(probe):
    sea = {"plugin": "deep-sea", "size": 4, "deterministic": False, "randomize_actions": False}
    answer = probe(sea, steps=4000)
    assert chances(answer["model"]["states"]["5"], "1") == {"9": 0.25, "10": 0.75}
    left = [step for step in answer["walk"] if step["action"] == "0"]
    noise = [step["reward"] for step in left if step["from"]["index"] in (12, 15)]
    assert sum(r * r for r in noise) / len(noise) == pytest.approx(1, abs=0.3)
    assert all(step["reward"] == 0 for step in left if step["from"]["index"] not in (12, 15))
    probe.check_resumes(sea)


def test_the_learned_policy_is_drawn_on_the_map(qloom):
    run = qloom.run(
        "environment: {plugin: taxi-grid, map: ['.|G', '..']}\n"
        "learner: tabular-q\ntrain: {steps: 5000}\n"
    )
    (figure,) = json.loads(run.file("figures.json").read_text(encoding="utf-8"))
    assert figure["frames"][0]["texts"] == ["↓", "★", "→", "↑"]
    assert figure["walls"] == [{"cell": 0, "neighbour": 1}]
