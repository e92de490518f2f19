"""What the tests of pfsm's readers and of `export` share."""

import json


def experiment(environment, analyses):
    """JSON is YAML, and leaves no doubt about quoting."""
    document = {"environment": {"plugin": "pfsm", **environment}, "analyses": analyses}
    return json.dumps(document, default=str, ensure_ascii=False)


def analyse(qloom, analyses, status=0, **environment):
    return qloom.run(experiment(environment, analyses), "--jobs", "1", status=status)


def rows_of(qloom, **environment):
    """The machine as it was understood: its CSV export, as tuples with numbers parsed."""
    return exported_rows(analyse(qloom, {"export": {"format": "csv"}}, **environment))


def exported_rows(run):
    rows = [list(row.values()) for row in run.table("export.csv")]
    return [(*row[:3], *map(float, row[3:])) for row in rows]


def refusal(qloom, name, text, **environment):
    """The message with which a model file is refused."""
    model = qloom.write(name, text)
    return analyse(qloom, {"export": {}}, status=2, model=model, **environment).err


def optimum(qloom, objective, horizon=None, **environment):
    settings = {"objective": objective} | ({} if horizon is None else {"horizon": horizon})
    run = analyse(qloom, {"optimal-control": settings}, task="reach", **environment)
    return float(run.trial["analyses"]["optimal-control"]["value"])
