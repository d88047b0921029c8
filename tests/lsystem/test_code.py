import pickle
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from jingpac import Network
from jingpac.lsystem import CodeError, fixed_grammar, to_code, to_graph, to_network

SKIPS = st.lists(st.integers(0, 4), max_size=2)


def sequences(bodies):
    """A sequence is a list of (body, skips, comma); a body is None for a unit, or a sequence."""
    return st.lists(st.tuples(bodies, SKIPS, st.booleans()), min_size=1, max_size=4)


def written(sequence):
    items = [
        ("a" if body is None else f"[{written(body)}]", *map(str, skips), "," * comma)
        for body, skips, comma in sequence
    ]
    return "".join(map("".join, items)).rstrip(",")


def read_plainly(sequence, units, links):
    """The rules, by recursion. Returns the inputs, the outputs, and the skips that run past the end."""
    first, ends, jumps, beyond = len(units), [], [], []
    for place, (body, skips, comma) in enumerate(sequence):
        if body is None:
            units.append(len(units))
        inputs, outputs, inner = ([units[-1]], [units[-1]], []) if body is None else read_plainly(body, units, links)
        ends.append(inputs)
        own = skips + [0] * (not comma and place < len(sequence) - 1)
        jumps += [(sources, place + 1 + skip) for sources, skip in [(outputs, skip) for skip in own] + inner]
    for sources, landing in jumps:
        if landing < len(ends):
            links.update(product(sources, ends[landing]))
        else:
            beyond.append((sources, landing - len(ends)))
    fed, feeding = {target for _, target in links}, {source for source, _ in links}
    return [u for u in units[first:] if u not in fed], [u for u in units[first:] if u not in feeding], beyond


@pytest.mark.parametrize(
    ("code", "letters", "links"),
    [
        ("[a,b][c,d]e", "abcde", "ac ad bc bd ce de"),
        ("[a,b]1cd", "abcd", "ac bc ad bd cd"),
        ("a1,bc", "abc", "ac bc"),
        ("[a2[b,c]d]e", "abcde", "ab ac bd cd de ae"),
        ("a009 b", "ab", "ab"),
        ("a1,b,c", "abc", "ac"),
        ("a1b,c", "abc", "ab ac"),
        ("[ab,c]d", "acbd", "ab bd cd"),
    ],
)
def test_worked_examples(code, letters, links):
    network = to_network(code)
    assert sorted(letters[source] + letters[target] for source, target in network.links) == sorted(links.split())
    assert network.n_units == len(letters)


@given(sequences(st.recursive(st.none(), sequences, max_leaves=8)))
def test_any_code_reads_as_the_plain_reference_does(sequence):
    units, links = [], set()
    inputs, outputs, _ = read_plainly(sequence, units, links)
    order = inputs + [unit for unit in units if unit not in inputs]
    network = to_network(written(sequence))
    assert sorted((order[source], order[target]) for source, target in network.links) == sorted(links)
    assert (network.n_inputs, [order[unit] for unit in network.outputs]) == (len(inputs), outputs)


def test_modules_are_listed_inner_first():
    assert to_graph("[a2[b,c]d]e").modules == [[1, 2], [0, 1, 2, 3]]


@given(st.lists(st.integers(1, 14), min_size=2, max_size=13))
def test_any_layered_network_has_a_code(sizes):
    layered = Network.layered(sizes, ["tansig"] * (len(sizes) - 1))
    assert to_code(layered) == to_code(sizes)
    np.testing.assert_array_equal(to_network(to_code(sizes)).links, layered.links)


@pytest.mark.parametrize("code", ["[a,a][a,a]a", "[a,a]1aa", "[a,a,a]12a1a[a,a]", "a1,a1,a1,aa"])
def test_skip_links_survive_the_way_back(code):
    np.testing.assert_array_equal(to_network(to_code(to_network(code))).links, to_network(code).links)


def test_what_has_no_code_is_refused():
    chain = [(unit, unit + 1) for unit in range(12)]
    with pytest.raises(ValueError, match="would skip 11 items"):
        to_code(Network(1, ["tansig"] * 12, [*chain, (0, 12)], [12]))
    with pytest.raises(ValueError, match="unit 1 has no code"):
        to_code(Network(2, ["linear"], [(0, 2)], [2]))
    with pytest.raises(ValueError, match="layer's size"):
        to_code([2, 0, 1])


@pytest.mark.parametrize(
    ("code", "position", "message"),
    [
        ("a[a[a]", 1, "never closed"),
        ("aa]a", 2, "closes no bracket"),
        ("a[]", 2, "must follow"),
        ("a,1a", 2, "must follow"),
        ("a,,a", 2, "must follow"),
        ("a²a", 1, "is not a letter"),
        ("a,", 1, "ends where"),
        ("", 0, "ends where"),
        ("[" * 50_000 + "a" + "]" * 50_000, 100, "too deep"),
        (f"[{','.join('a' * 2000)}]" * 2, 8001, "1,000,000 links"),
    ],
    ids=range(10),
)
def test_errors_point_at_the_character(code, position, message):
    with pytest.raises(CodeError, match=f"character {position + 1} .*{message}") as caught:
        to_network(code)
    _, shown, caret = str(pickle.loads(pickle.dumps(caught.value))).split("\n")
    assert shown[caret.index("^") :][:1] == code[position:][:1]


@given(st.integers(1, 30), st.integers(1, 12), st.integers(1, 7), st.integers(0, 10**6))
def test_the_fixed_grammars_draw_valid_networks_of_any_shape(n_inputs, n_outputs, n_steps, seed):
    network = to_network(fixed_grammar(n_inputs, n_outputs, n_steps=n_steps, random_state=seed).code)
    assert (network.n_inputs, len(network.outputs)) == (n_inputs, n_outputs)
    assert network.outputs.min() >= n_inputs


def test_the_fixed_grammars_draw_many_networks():
    assert len({to_network(fixed_grammar(2, 1, random_state=seed).code).links.tobytes() for seed in range(50)}) > 30
