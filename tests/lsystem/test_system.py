from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from jingpac.lsystem import LSystem, Rule

WORDS = st.text("ab[](1)-+", max_size=4)
CONTEXTS = st.text("ab", max_size=2)


def test_the_deterministic_example_of_the_source_grows_by_fibonacci_numbers():
    words = LSystem.from_text("ω : a\n p1: a → ab\n p2: b → a").derivation(7)
    assert words[:5] == ["a", "ab", "aba", "abaab", "abaababa"]
    assert list(map(len, words)) == [1, 2, 3, 5, 8, 13, 21, 34]


def test_the_stochastic_example_of_the_source_takes_each_rule_a_third_of_the_time():
    system = LSystem.from_text("ω : A\np1: A →(.33) A\np2: A →(.33) AA\np3: A →(.33) AAA")
    counts = Counter(system.derive(1, seed) for seed in range(1500))
    assert counts == pytest.approx({"A": 500, "AA": 500, "AAA": 500}, abs=60)
    assert system.derivation(6, 1) == system.derivation(6, 1) != system.derivation(6, 2)


def test_each_symbol_draws_for_itself_with_the_stated_odds():
    assert LSystem("a" * 2000, "a ->(0.9) b\na ->(0.1) c").derive(1, 0).count("c") == pytest.approx(200, abs=45)


def test_context_is_read_from_the_old_word():
    assert LSystem("baaa", ["b < a -> b", "b -> a"]).derivation(4) == ["baaa", "abaa", "aaba", "aaab", "aaaa"]
    assert LSystem("aab", ["a > b -> b", "b -> a"]).derivation(2) == ["aab", "aba", "baa"]


def test_more_context_wins_and_a_symbol_with_no_rule_stays():
    assert LSystem("lar.la.ar.a", ["a -> 0", "l < a -> 1", "a > r -> 3", "l < a > r -> 2"]).derive(1) == "l2r.l1.3r.0"


@given(st.text("ab", max_size=8), st.dictionaries(st.tuples(CONTEXTS, st.sampled_from("ab"), CONTEXTS), WORDS))
def test_a_step_equals_the_plain_reference_and_text_reads_back(word, table):
    expected = ""
    for at, symbol in enumerate(word):
        fits = [k for k in table if k[1] == symbol and word[:at].endswith(k[0]) and word[at + 1 :].startswith(k[2])]
        expected += table[max(fits, key=lambda key: len("".join(key)))] if fits else symbol
    system = LSystem(word, [Rule(symbol, to, left=left, right=right) for (left, symbol, right), to in table.items()])
    assert system.derive(1) == expected
    assert LSystem.from_text(str(system)) == system


@pytest.mark.parametrize("text", ["a -> ab", "A ->(0.33) AA", "l < a > r -> x", "a ->", "S -> (S)", "- > - -> -"])
def test_a_rule_prints_as_it_was_written(text):
    assert str(Rule.from_text(text)) == text


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        ("a ->(0.5) b\na ->(0.4) c", "rules for 'a' sum to 0.9"),
        ("a -> b\na -> c", "sum to 2"),
        ("b < a ->(0.5) b\na ->(0.5) c", "'b < a' sum to 0.5"),
        ("a ->(-1) b", "line 2: .* above 0"),
        ("a ->(0,5) b", "line 2: .* like 0.33"),
        ("\nab -> b", "line 3: .* one symbol"),
        ("a = b", "one arrow"),
        ("axiom: b", "this text has 2"),
    ],
)
def test_bad_rules_are_named(rules, message):
    with pytest.raises(ValueError, match=message):
        LSystem.from_text(f"axiom: a\n{rules}")


@pytest.mark.parametrize("rule", ["a -> aa", "a -> ab", "a -> " + "a" * 90_000], ids=["doubling", "slow", "explosive"])
def test_endless_growth_stops_at_a_stated_length(rule):
    with pytest.raises(ValueError, match=r"length.*limit.*100,000"):
        LSystem("a", [rule]).derive(10**9)


def test_the_limit_is_the_callers():
    assert LSystem("a", "a -> aa").derive(3, max_length=8) == "a" * 8
    with pytest.raises(ValueError, match=r"8 symbols.*max_length=7"):
        LSystem("a", "a -> aa").derive(3, max_length=7)
