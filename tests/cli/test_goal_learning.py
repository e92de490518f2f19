"""With only a goal and a learner written, training comes near the goal's optimum."""

import json

import pytest
from support.goals import write_machine

REACH_AVOID = 'Pmax=? [ !"bad" U "goal" ]'
LEAST_COST = 'Rmin=? [ F "goal" ]'
GAMBLE = """state,action,next,probability
s,go,b,1
b,safe,w,1
b,gamble,goal,0.7
b,gamble,b,0.1
b,gamble,dead,0.2
w,go,goal,1
"""


def gaps(qloom, goal, learner, machines, **settings):
    environments = [write_machine(qloom, seed)[0] for seed in range(machines)]
    study = {"goal": goal, "learner": learner, "sweep": {"environment": environments}, **settings}
    trials = qloom.run(json.dumps(study), "evaluate.episodes=1").trials
    return [float(trial["evaluation"]["gap"]) for trial in trials]


@pytest.mark.parametrize("goal", [REACH_AVOID, LEAST_COST])
def test_a_table_comes_within_5_percent_on_27_of_30_machines(qloom, goal):
    assert sum(gap <= 0.05 for gap in gaps(qloom, goal, "tabular-q", 30)) >= 27


@pytest.mark.unsanitized(reason="trains networks in full")
@pytest.mark.parametrize("goal", [REACH_AVOID, LEAST_COST])
def test_a_network_comes_within_5_percent(qloom, goal):
    assert sum(gap <= 0.05 for gap in gaps(qloom, goal, "dqn", 4)) >= 3


@pytest.mark.parametrize(
    "goal",
    [
        'Pmin=? [ F<=8 "bad" ]',
        'Pmax=? [ G<=8 !"bad" ]',
        'Pmax=? [ F<=6 "goal" ]',
        'Tmin=? [ F "goal" ]',
        'Tmax=? [ F "goal" | "bad" ]',
        "Rmin=? [ C<=6 ]",
        "Rmax=? [ Cdiscount=0.9 ]",
        "Rmin=? [ LRA ]",
        'LRAmax=? [ "bad" ]',
    ],
)
def test_every_form_is_learned(qloom, goal):
    environment = write_machine(qloom, 100, states=12)[0]
    study = json.dumps({"environment": environment, "goal": goal, "learner": "tabular-q"})
    found = qloom.run(study, "train.steps=3e5", "evaluate.episodes=1").trial["evaluation"]
    assert found["value"] == pytest.approx(float(found["optimal_value"]), rel=0.1, abs=0.01)


@pytest.mark.parametrize("learner", ["tabular-q", "dqn"])
def test_a_step_bound_lets_the_agent_see_the_time(qloom, learner):
    # The first time in b the safe way still fits; the second time only the gamble does.
    qloom.write("model.csv", GAMBLE.replace("s,go,b,1", "s,go,b,0.5\ns,go,late,0.5\nlate,go,b,1"))
    study = f"environment: {{plugin: pfsm, model: model.csv, initial: s}}\nlearner: {learner}"
    trial = qloom.run(study, 'goal=Pmax=? [ F<=3 "goal" ]', "train.steps=8000").trial
    assert trial["evaluation"]["value"] == pytest.approx(0.5 * 1 + 0.5 * 0.7)


def test_a_dead_end_ends_the_episode(qloom):
    qloom.write("model.csv", GAMBLE + "dead,wait,dead,1\ngoal,wait,goal,1\n")
    study = "environment: {plugin: pfsm, model: model.csv, initial: s, target: goal}"
    trial = qloom.run(study, "learner=tabular-q", "train.steps=10000").trial
    assert trial["episodes"] > 3000
    assert trial["evaluation"]["value"] == 3


def test_waiting_for_free_does_not_beat_arriving(qloom):
    qloom.write("model.csv", "state,action,next,probability,cost\ns,wait,s,1,0\ns,go,goal,1,1\n")
    study = "environment: {plugin: pfsm, model: model.csv, target: goal, reward_sign: -1}"
    found = qloom.run(study, "learner=tabular-q").trial["evaluation"]
    assert (found["value"], found["gap"]) == (1, 0)


# A robot that may slip walks to the far corner, past a pit, and can wander there for ever.
FIELD = """mdp
const int LAST = 7;
module robot
  x : [0..LAST];
  y : [0..LAST];
  [east]  !pit & x<LAST -> 0.9:(x'=x+1) + 0.1:(y'=max(y-1,0));
  [west]  !pit & x>0    -> 0.9:(x'=x-1) + 0.1:(y'=min(y+1,LAST));
  [north] !pit & y<LAST -> 0.9:(y'=y+1) + 0.1:(x'=min(x+1,LAST));
  [south] !pit & y>0    -> 0.9:(y'=y-1) + 0.1:(x'=max(x-1,0));
endmodule
const int PIT;
formula pit = x=PIT & y=PIT;
label "home" = x=LAST & y=LAST;
"""
# Each of 300 steps has one safe action, which depends on a coin. Nothing is paid before the end.
LINE = """mdp
module line
  t : [0..300];
  heads : bool;
  lost : bool;
  [a] !lost & t<300 -> (heads?0:0.006):(lost'=true) + (heads?0.5:0.497):(t'=t+1)&(heads'=true)
                     + (heads?0.5:0.497):(t'=t+1)&(heads'=false);
  [b] !lost & t<300 -> (heads?0.006:0):(lost'=true) + (heads?0.497:0.5):(t'=t+1)&(heads'=true)
                     + (heads?0.497:0.5):(t'=t+1)&(heads'=false);
endmodule
"""
# The long way is sure but takes 40 steps. A discount of 0.98 would prefer the gamble.
DETOUR = """mdp
module walk
  s : [0..41];
  [gamble] s=0 -> 0.7:(s'=40) + 0.3:(s'=41);
  [on] s<40 -> (s'=s+1);
  [back] s>0 & s<40 -> (s'=s-1);
endmodule
"""


def values_with_no_model(qloom, program, goal, learner, *overrides, **constants):
    """The optimum, which comes from a run with the model, and four seeds' values."""
    environment = {"plugin": "prism", "model": "m.prism", "constants": constants}
    qloom.write("m.prism", program)
    study = json.dumps({"environment": environment, "goal": goal})
    best = qloom.run(study, "analyses=[optimal-control]").trial["analyses"]["optimal-control"]
    run = qloom.run(study, f"learner={learner}", "environment.max_states=0", "seeds=4", *overrides)
    return best["value"], [float(trial["evaluation"]["value"]) for trial in run.trials]


@pytest.mark.unsanitized(reason="trains networks in full")
@pytest.mark.parametrize(
    ("program", "goal", "constants"),
    [
        (FIELD, 'Pmax=? [ F "home" ]', {"PIT": 3}),
        (FIELD, 'Tmin=? [ F "home" ]', {"PIT": -1}),
        (LINE, "Pmax=? [ F t=300 ]", {}),
    ],
    ids=["probability", "steps", "no circles"],
)
def test_a_network_arrives_with_no_model_to_choose_its_discount(qloom, program, goal, constants):
    best, values = values_with_no_model(qloom, program, goal, "dqn", **constants)
    assert sum(value == pytest.approx(best, rel=0.05) for value in values) >= 3


def test_a_table_takes_the_long_sure_way_with_no_model(qloom):
    best, values = values_with_no_model(
        qloom, DETOUR, "Pmax=? [ F s=40 ]", "tabular-q", "train.steps=1e6"
    )
    assert values == pytest.approx([best] * 4) and best == 1
