"""Writes JANI models, with expressions given in Python's syntax."""

import ast

SIGNS = {
    ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.Mod: "%", ast.Pow: "pow",
    ast.Eq: "=", ast.NotEq: "≠", ast.Lt: "<", ast.LtE: "≤", ast.Gt: ">", ast.GtE: "≥",
    ast.And: "∧", ast.Or: "∨",  # noqa: RUF001
}  # fmt: skip


def jani(python):
    """A Python expression as JANI writes it."""
    node = ast.parse(python, mode="eval").body if isinstance(python, str) else python
    match node:
        case ast.Constant(value) | ast.Name(value):
            return value
        case ast.UnaryOp(ast.USub(), ast.Constant(value)):
            return -value
        case ast.UnaryOp(ast.Not(), operand):
            return {"op": "¬", "exp": jani(operand)}
        case ast.BinOp(a, sign, b) | ast.Compare(a, [sign], [b]) | ast.BoolOp(sign, [a, b]):
            return {"op": SIGNS[type(sign)], "left": jani(a), "right": jani(b)}
        case ast.IfExp(test, a, b):
            return {"op": "ite", "if": jani(test), "then": jani(a), "else": jani(b)}
        case ast.Subscript(array, index):
            return {"op": "aa", "exp": jani(array), "index": jani(index)}
        case ast.List(elements):
            return {"op": "av", "elements": [jani(one) for one in elements]}
        case ast.ListComp(cell, [ast.comprehension(ast.Name(name), ast.Call(_, [length]))]):
            return {"op": "ac", "var": name, "length": jani(length), "exp": jani(cell)}
        case ast.Call(ast.Name("min" | "max" | "log" as name), [a, b]):
            return {"op": name, "left": jani(a), "right": jani(b)}
        case ast.Call(ast.Name("floor" | "ceil" | "abs" | "sgn" | "trc" | "sin" as name), [a]):
            return {"op": name, "exp": jani(a)}
        case ast.Call(ast.Name(name), arguments):
            return {"op": "call", "function": name, "args": [jani(one) for one in arguments]}
    return node


def bounded(lower, upper):
    return {"kind": "bounded", "base": "int", "lower-bound": lower, "upper-bound": upper}


def array(base):
    return {"kind": "array", "base": base}


def variable(name, initial=0, kind="int", **more):
    return {"name": name, "type": kind, "initial-value": jani(initial), **more}


def function(name, body, kind="int", **parameters):
    listed = [{"name": one, "type": its} for one, its in parameters.items()]
    return {"name": name, "type": kind, "parameters": listed, "body": jani(body)}


def assigned(text):
    """From `x = 1; y = x @ 2`, where 2 is the index."""
    parts = [(*one.split(" @ "), 0) for one in text.split("; ") if one]
    pairs = [(one.split(" = ", 1), int(index)) for one, index, *_ in parts]
    return [{"ref": jani(ref), "value": jani(value), "index": i} for (ref, value), i in pairs]


def edge(*branches, guard=True, action=None, at="l", to="l"):
    """Its branches are equally likely."""
    share = {"exp": 1 / len(branches)}
    ends = [{"location": to, "probability": share, "assignments": assigned(b)} for b in branches]
    return {"location": at, "action": action, "guard": {"exp": jani(guard)}, "destinations": ends}


def automaton(*edges, name="A", locations=None, **more):
    """`locations` gives each one's transient values, and the first is initial."""
    places = [
        {"name": place, "transient-values": [one | {"index": None} for one in assigned(values)]}
        for place, values in (locations or {"l": ""}).items()
    ]
    first = [places[0]["name"]]
    return {"name": name, "locations": places, "initial-locations": first, "edges": edges, **more}


def model(*automata, elements=None, syncs=None, **more):
    elements = elements or [{"automaton": one["name"]} for one in automata]
    vectors = syncs and [{"synchronise": one[1:], "result": one[0]} for one in syncs]
    return {
        "jani-version": 1,
        "name": "test",
        "type": "mdp",
        "actions": [{"name": name} for name in ("a", "b", "go")],
        "automata": automata,
        "system": {"elements": elements, "syncs": vectors},
        **more,
    }


def asked(values, how="values"):
    whole = {"op": "filter", "fun": how, "states": {"op": "initial"}, "values": values}
    return {"name": "asked", "expression": whole}


def eventually(condition, **more):
    return {"op": "F", "exp": jani(condition), **more}
