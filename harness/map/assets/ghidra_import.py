# Brings the names and cross-references of the map.json beside this file into the open program.
# It runs in Jython 2.7 as well as in PyGhidra, so its types are in comments.
# @category godmom
# ruff: noqa: F821, UP032
import json
import os

from ghidra.program.model.symbol import RefType, SourceType

KINDS = {"call": RefType.UNCONDITIONAL_CALL, "read": RefType.READ, "write": RefType.WRITE}


def address(text):  # type: (str) -> Address
    """The address of a place in the map, whose segment counts from the start of the load image."""
    segment, offset = (int(part, 16) for part in text.split(":"))
    image = currentProgram.getMinAddress().getOffset() // 16
    return toAddr("{:04x}:{:04x}".format((image + segment) & 0xFFFF, offset))


def add_routine(routine):  # type: (dict) -> None
    entry = address(routine["at"])
    # An overlay, or a driver that the program loads, is not in its load image.
    if routine["overlay"] or not currentProgram.getMemory().contains(entry):
        return
    disassemble(entry)
    function = getFunctionAt(entry) or createFunction(entry, routine["name"])
    if function is not None and function.getSymbol().getSource() != SourceType.USER_DEFINED:
        function.setName(routine["name"], SourceType.IMPORTED)
    references = currentProgram.getReferenceManager()
    for reference in routine["references"]:
        source, target = address(reference["from"]), address(reference["to"])
        references.addMemoryReference(source, target, KINDS[reference["kind"]], SourceType.IMPORTED, -1)


def main():  # type: () -> None
    folder = os.path.dirname(getSourceFile().getAbsolutePath())
    with open(os.path.join(folder, "map.json"), "rb") as file:
        routines = json.loads(file.read().decode("utf-8"))["routines"]
    for routine in routines:
        add_routine(routine)


main()
