"""A circuit in C: a statement for each gate."""

from jingpac.export.c_syntax import function, strings
from jingpac.export.netlist import Netlist
from jingpac.export.parts import Parts

UNRESOLVED = -2


def circuit_code(parts: Parts) -> list[str]:
    """Defines `$_predict`, and the entries for packed bits. Any fallback is `$_fallback`."""
    netlist = Netlist.of(parts)
    n_ports, takes_bits = len(netlist.ports), netlist.circuit.bits_only
    outputs = list(map(netlist.wire, netlist.outputs))
    may_be_open = parts.has_fallback or not parts.decides_every_row
    used = (
        netlist.outputs[1:-2] + netlist.outputs[-2:-1] * may_be_open + netlist.outputs[-1:] * bool(parts.min_confidence)
    )

    def gates(word: str, inputs: list[str]) -> list[str]:
        wires = [f"const {word} {name} = {value};" for name, value in netlist.wires(inputs, used)]
        return [*wires, "(void)x;"]

    def answer(bit: str) -> list[str]:
        """Sets `answer` from bit `bit` of the outputs."""
        *decision, resolved, accepted = (f"({wire}{bit} & 1)" for wire in outputs)
        lines = [
            "int answer = 0;",
            *(f"answer += {index} * (int){wire};" for index, wire in enumerate(decision) if index),
        ]
        if may_be_open:
            lines.append(f"if (!{resolved}) answer = {UNRESOLVED if parts.has_fallback else -1};")
        return lines + [f"if (!{accepted}) answer = -1;"] * bool(parts.min_confidence)

    def fallback_on_bits(bit: str) -> list[str]:
        return [
            f"if (answer == {UNRESOLVED}) {{",
            "    @_REAL row[@_N_FEATURES];",
            f"    for (int i = 0; i < @_N_FEATURES; i++) row[i] = (@_REAL)({bit} & 1);",
            "    answer = $_fallback(row);",
            "}",
        ] * parts.has_fallback

    last = f"return answer == {UNRESOLVED} ? $_fallback(x) : answer;" if parts.has_fallback else "return answer;"
    body = [*gates("unsigned", netlist.comparisons("(@_REAL){!r}")), *answer(""), last]
    code = [function("int $_predict(const @_REAL *x)", body, "The index of the class of one row.")]
    if parts.has_fallback and not takes_bits:  # The comparisons' results would not be enough for the fallback.
        return code
    code.append(f"#define @_N_BITS {n_ports}")
    if n_ports and not takes_bits:
        code.append("/* What the bits of the next two functions are. */\n" + strings("bits", netlist.port_names))
    body = gates("unsigned", [f"x[{port // 8}] >> {port % 8}" for port in netlist.port_of_test])
    body += [*answer(""), *fallback_on_bits("x[i / 8] >> i % 8"), "return answer;"]
    code.append(function("int $_predict_packed(const uint8_t *x)", body, "One row: bit i is bit i % 8 of x[i / 8]."))
    each_row = [*answer(" >> r"), *fallback_on_bits("x[i] >> r"), "classes[r] = answer;"]
    body = gates("uint64_t", [f"x[{port}]" for port in netlist.port_of_test])
    body += ["for (int r = 0; r < 64; r++) {", *(f"    {line}" for line in each_row), "}"]
    signature = "void $_predict_64(const uint64_t *x, int *classes)"
    return [*code, function(signature, body, "64 rows at once: bit r of x[i] is bit i of row r.")]
