"""Circuits as Verilog and as binary AIGER."""

import json

from jingpac.export.netlist import Netlist
from jingpac.export.parts import Parts
from jingpac.gp.builder import FALSE, Builder
from jingpac.gp.planes import XOR

# Those that a file might be named after; a module cannot be.
KEYWORDS = """
always and assign automatic begin bit buf byte case cell class config const default design disable edge else end
event final for force fork function generate genvar if include initial inout input instance int integer interface
join large library local logic medium module nand new nor not or output package parameter primitive program
property real realtime ref reg release repeat return sequence signed small specify static string table task time
tri type unsigned use var void wait wand while wire wor xnor xor
"""


def to_verilog(parts: Parts) -> str:
    netlist, labels = Netlist.of(parts), parts.labels or []
    *decision, resolved, accepted = map(netlist.wire, netlist.outputs)
    ports = [f"input wire [{max(1, len(netlist.ports)) - 1}:0] x", f"output wire [{len(labels) - 1}:0] decision"]
    ports += ["output wire resolved"] + ["output wire known"] * bool(parts.min_confidence)
    lines = ["// Made by jingpac. Combinational logic only."]
    lines += [f"// x[{index}] is {json.dumps(name)}" for index, name in enumerate(netlist.port_names)]
    lines += [f"// decision[{index}] is {json.dumps(label)}" for index, label in enumerate(labels)]
    lines += [f"module {parts.name}{'_model' * (parts.name in KEYWORDS.split())} (", "  " + ",\n  ".join(ports), ");"]
    wires = netlist.wires([f"x[{port}]" for port in netlist.port_of_test], netlist.outputs, "1'b0")
    lines += [f"  wire {name} = {expression};" for name, expression in wires]
    lines += [f"  assign decision[{index}] = {wire};" for index, wire in enumerate(decision)]
    lines += [f"  assign resolved = {resolved};"] + [f"  assign known = {accepted};"] * bool(parts.min_confidence)
    return "\n".join([*lines, "endmodule", ""])


def to_aiger(parts: Parts) -> tuple[bytes, int]:
    """The file, and its number of AND gates: an XOR takes three."""
    netlist, builder = Netlist.of(parts), Builder()
    ports = [builder.test(port) for port in range(len(netlist.ports))]
    signals = [FALSE, *(ports[port] for port in netlist.port_of_test)]
    for kind, *operands in netlist.circuit.gates.tolist():
        a, b = (signals[signal >> 1] ^ signal & 1 for signal in operands)
        both = builder.and_(a, b)
        signals.append(builder.and_(both ^ 1, builder.or_(a, b)) if kind == XOR else both)
    outputs = [signals[signal >> 1] ^ signal & 1 for signal in netlist.outputs][: None if parts.min_confidence else -1]
    gates = builder.nodes[1 + len(ports) :]  # The builder numbers signals just as AIGER does.

    body = bytearray()
    for node, (_, low, high) in enumerate(gates, 1 + len(ports)):
        for delta in (2 * node - high, high - low):
            while delta > 0x7F:
                body.append(delta & 0x7F | 0x80)
                delta >>= 7
            body.append(delta)
    names = [*(f"decision={label}" for label in parts.labels or []), "resolved", "known"][: len(outputs)]
    symbols = [f"i{index} {_symbol(name)}" for index, name in enumerate(netlist.port_names)]
    symbols += [f"o{index} {_symbol(name)}" for index, name in enumerate(names)]
    header = [f"aig {len(ports) + len(gates)} {len(ports)} 0 {len(outputs)} {len(gates)}", *map(str, outputs), ""]
    return "\n".join(header).encode() + body + "\n".join([*symbols, "c", "Made by jingpac", ""]).encode(), len(gates)


def _symbol(name: str) -> str:
    return json.dumps(name)[1:-1]
