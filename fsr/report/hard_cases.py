"""What did not go the plain way: as a table, and as caveats."""

from collections import Counter
from collections.abc import Collection

from fsr.core.phrases import some_of
from fsr.evaluation.results import HardCases
from fsr.report.tables import Table
from fsr.text.letters import format_label

_MOST_COUNTS = 4


def as_tables(cases: HardCases, shown: Collection[str]) -> list[Table]:
    """One table, or none if all went the plain way. Systems with equal counts share a row."""
    systems_of: dict[tuple[str, str], list[str]] = {}
    for system in shown:
        tally = cases.by_system[system]
        for case in sorted({case for case, _ in tally}):
            counts = sorted((signer, n) for (what, signer), n in tally.items() if what == case)
            text = some_of([f"{signer}: {n}" for signer, n in counts], 5)
            systems_of.setdefault((case, text), []).append(system)
    rows = [
        ["all" if len(systems) == len(shown) else "; ".join(systems), counts, case]
        for (case, counts), systems in sorted(systems_of.items(), key=lambda item: item[0][0])
    ]
    return [Table("Hard cases, by signer.", ["Systems", "Count", "Case"], rows)] if rows else []


def caveats_of(cases: HardCases, shown: Collection[str] = ()) -> list[str]:
    """A sentence for each kind of hard case, with its count in each system that has it."""
    systems_of: dict[str, dict[int, list[str]]] = {}
    for system in shown:
        for what, count in Counter(case for case, _ in cases.by_system[system].elements()).items():
            systems_of.setdefault(what, {}).setdefault(count, []).append(system)
    caveats = []
    for what, by_count in sorted(systems_of.items()):
        if len(by_count) > _MOST_COUNTS:
            names = some_of([name for systems in by_count.values() for name in systems], 4)
            caveats.append(f"{what}: {min(by_count):,} to {max(by_count):,}, in {names}.")
            continue
        counts = (
            f"{count:,}" if len(systems) == len(shown) else f"{count:,} in {some_of(systems, 4)}"
            for count, systems in by_count.items()
        )
        caveats.append(f"{what}: {'; '.join(counts)}.")
    if cases.unspellable:
        words = some_of([format_label(word) for word in cases.unspellable], 8)
        caveats.append(f"Labels that need an untrained letter or transition: {words}.")
    return caveats
