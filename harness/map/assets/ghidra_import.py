# Brings the names and cross-references of the map.json beside this file into the open program.
# It runs in PyGhidra. For Jython 2.7, put Jython in place of PyGhidra in the runtime line below.
# @category godmom
# @runtime PyGhidra
# ruff: noqa: F401, UP032
import json
import os

from ghidra.app.cmd.disassemble import DisassembleCommand
from ghidra.app.util import PseudoDisassembler
from ghidra.program.model.address import Address, AddressSet
from ghidra.program.model.symbol import RefType, SourceType, SymbolUtilities
from ghidra.util.exception import UsrException

# Ghidra defines these names as it runs the script. Jython has no `typing`, so the types are in comments.
MYPY = False
if MYPY:
    from ghidra.ghidra_builtins import createFunction, currentProgram, getSourceFile, monitor, printerr, println

memory, listing = currentProgram.getMemory(), currentProgram.getListing()


def image_start():  # type: () -> Address
    """Where the load image begins. A block that was added for the PSP or the BIOS may come before it."""
    for block in memory.getBlocks():
        if block.getSourceInfos().get(0).getFileBytes().isPresent():
            return block.getStart()
    return memory.getMinAddress()


def address(text):  # type: (str) -> Address
    segment, offset = (int(part, 16) for part in text.split(":"))
    start = image_start()
    return start.add(segment * 16 + offset).normalize(start.getSegment() + segment)


def is_in_file(routine):  # type: (dict) -> bool
    """An overlay, or a driver that the program loads, is not in the load image."""
    return not routine["overlay"] and memory.getLoadedAndInitializedAddressSet().contains(address(routine["at"]))


def fits(routine):  # type: (dict) -> bool
    """Whether the bytes at the routine's place are instructions that end where the routine's do."""
    decoder, count = PseudoDisassembler(currentProgram), 0
    for stretch in routine["extent"]:
        start, size = address(stretch["at"]), 0
        while size < stretch["bytes"]:
            try:
                size += decoder.disassemble(start.add(size)).getLength()
            except (UsrException, AttributeError):  # For bytes that are no instruction, Ghidra raises or gives None.
                return False
            count += 1
        if size != stretch["bytes"]:
            return False
    return count == routine["instructions"]


def in_place(routines):  # type: (list) -> list
    """Leaves out the segments whose code was moved or unpacked before it ran, as a linked BGI driver's is."""
    kept = []
    for segment in sorted({it["at"][:4] for it in routines}):
        group = [it for it in routines if it["at"].startswith(segment)]
        # A segment is judged as a whole, because a short routine may fit by chance, and one that is patched may not.
        if sum(fits(it) for it in group) * 2 > len(group):
            kept += group
        else:
            printerr("Segment {} is left out, because this file has other code there than ran.".format(segment))
    return kept


def add_function(routine):  # type: (dict) -> None
    entry, name = address(routine["at"]), SymbolUtilities.replaceInvalidChars(routine["name"], True)
    # A name that is given to createFunction counts as the user's, and a later map could not replace it.
    if listing.getFunctionAt(entry) is None and listing.getInstructionAt(entry) is not None:
        createFunction(entry, None)
    function = listing.getFunctionAt(entry)
    if function is None:
        printerr("No function for {} at {}. Clear the code or data there, and run this again.".format(name, entry))
    elif function.getSymbol().getSource() != SourceType.USER_DEFINED:
        try:
            function.setName(name, SourceType.IMPORTED)
        except UsrException as error:
            printerr("The function at {} keeps its name: {}".format(entry, error))


def add_reference(reference):  # type: (dict) -> None
    source, target = address(reference["from"]), address(reference["to"])
    instruction, references = listing.getInstructionAt(source), currentProgram.getReferenceManager()
    if instruction is None or any(it.getToAddress() == target for it in references.getReferencesFrom(source)):
        return
    kind = {"call": instruction.getFlowType(), "read": RefType.READ, "write": RefType.WRITE}[reference["kind"]]
    # The map also counts it as a call when a routine jumps or runs on into another.
    if kind.isFlow() and (not kind.isCall() or target == instruction.getFallThrough()):
        return
    # On the operand in brackets, the listing shows the target's name. The mnemonic is operand -1.
    operands = range(instruction.getNumOperands())
    operand = next((it for it in operands if "[" in instruction.getDefaultOperandRepresentation(it)), -1)
    # Ghidra's own target for a near call is 64 KB out when the call crosses a multiple of 64 KB.
    for old in references.getReferencesFrom(source):
        if old.getReferenceType().isCall() and abs(old.getToAddress().getOffset() - target.getOffset()) == 0x10000:
            operand = old.getOperandIndex()
            references.delete(old)
    references.addMemoryReference(source, target, kind, SourceType.IMPORTED, operand)


def main():  # type: () -> None
    path = os.path.join(getSourceFile().getParentFile().getAbsolutePath(), "map.json")
    if not os.path.isfile(path):
        printerr("There is no map.json beside this script. Run it from the folder that `godmom map` wrote.")
        return
    if "Real Mode" not in currentProgram.getLanguageID().getIdAsString():
        printerr("Import the program with the language x86:LE:16:Real Mode, and run this again.")
        return
    with open(path, "rb") as file:
        everything = json.loads(file.read().decode("utf-8"))["routines"]
    routines = in_place([it for it in everything if is_in_file(it)])
    # Left to itself, Ghidra misses the code behind a jump table, and takes data after a call for code.
    code = AddressSet()
    for stretch in (stretch for it in routines for stretch in it["extent"]):
        code.add(address(stretch["at"]), address(stretch["at"]).add(stretch["bytes"] - 1))
    command = DisassembleCommand(code, code, True)
    # Analysis has to wait for the references, or it makes functions at the wrong targets of near calls.
    command.enableCodeAnalysis(False)
    command.applyTo(currentProgram, monitor)
    entries = {it["at"] for it in routines}
    for routine in routines:
        for reference in routine["references"]:
            if reference["kind"] != "call" or reference["to"] in entries:
                add_reference(reference)
    for routine in routines:
        add_function(routine)
    println("{} of the map's {} routines are in this file.".format(len(routines), len(everything)))


main()
