"""The values that Warchoł, Kapuściński and Wysocki (2019) print, in percent."""

from collections.abc import Mapping
from dataclasses import dataclass

MEAN = "Mean"
DEVIATION = "Standard deviation"
AUTHORS_RECORDINGS = "the authors' recordings"
LETTERS = frozenset("ABCEILMNOPRSTUWY")
ACRONYMS = "ABW ASL CBOS CEA EUR MOPS MSW NATO NBP NCBIR NCN PAN PAP PIS OBOP PLN PO PRL RP WYO"
LIKE_THE_PAPER = "like_the_paper"
"""The key under which a result's record says whether its data is of the authors' kind."""


@dataclass(frozen=True, slots=True)
class Published:
    """Each system's values, one for each of `persons`."""

    source: str
    persons: tuple[str, ...]
    systems: Mapping[str, tuple[float, ...]]
    measured_on: str = AUTHORS_RECORDINGS

    def value(self, system: str, person: str) -> float | None:
        if system in self.systems and person in self.persons:
            return self.systems[system][self.persons.index(person)]
        return None


_WITH_MEAN = ("I", "II", "III", MEAN)
_WITH_DEVIATION = (*_WITH_MEAN, DEVIATION)

TABLE2 = Published(
    "Table 2",
    _WITH_MEAN,
    {
        "E": (50.8, 31.5, 58.4, 46.9),
        "O": (47.5, 18.7, 50.0, 38.7),
        "C": (38.8, 25.7, 50.6, 38.4),
        "L": (38.4, 27.8, 41.4, 35.9),
        "S": (33.4, 22.5, 48.4, 34.9),
        "A": (33.4, 22.5, 48.4, 34.9),
        "P": (30.4, 26.2, 28.2, 28.3),
    },
)
TABLE3 = Published(
    "Table 3",
    _WITH_MEAN,
    {
        "FS1": (68.3, 38.6, 69.6, 58.8),
        "FS2": (89.9, 60.4, 79.1, 76.5),
        "FS2 + E": (90.3, 65.9, 79.5, 78.6),
        "FS2 + (E,O)": (87.8, 66.0, 79.6, 77.8),
        "FS2 + (E,O,C)": (87.8, 66.4, 80.6, 78.3),
        "FS2 + (E,O,C,L)": (87.5, 67.2, 79.5, 78.1),
        "FS2 + (E,O,C,L,S)": (88.1, 67.1, 80.2, 78.5),
        "FS2 + (E,O,C,L,S,A)": (87.3, 66.6, 80.3, 78.1),
        "FS2 + (E,O,C,L,S,A,P)": (86.3, 66.7, 80.2, 77.7),
        "FS2 + (E,C,L,S)": (88.7, 67.4, 81.3, 79.1),
    },
)
TABLE4 = Published(
    "Table 4",
    _WITH_DEVIATION,
    {
        "B1": (84.8, 69.0, 71.7, 75.2, 6.9),
        "B2": (88.7, 67.4, 81.3, 79.1, 8.8),
        "B3": (64.6, 61.2, 48.3, 58.0, 7.0),
    },
)
TABLE5 = Published(
    "Table 5",
    _WITH_DEVIATION,
    {
        "B1": (97.5, 92.3, 100.0, 96.6, 3.2),
        "B2": (99.6, 87.3, 100.0, 95.6, 5.9),
        "B3": (99.6, 90.5, 100.0, 96.7, 4.4),
    },
)
TABLE6 = Published(
    "Table 6",
    _WITH_DEVIATION,
    {
        "B1": (85.0, 83.6, 97.3, 88.6, 6.2),
        "B2": (88.2, 80.7, 96.4, 88.4, 6.4),
        "B3": (76.8, 77.5, 92.3, 82.2, 7.1),
    },
)
TABLE7 = Published(
    "Table 7",
    (MEAN,),
    {"SVM": (78.8,)},
    "all five signers of Pugeault and Bowden's recordings, leaving one out",
)
TABLES = {table.source: table for table in (TABLE2, TABLE3, TABLE4, TABLE5, TABLE6, TABLE7)}
UNSEEN_SIGNER = Published("Section 3.3", ("IV",), {"Dictionary, topology not stated": (81.8,)})

FREE_STATES = {"B1": 11, "B2": 7, "B3": 9}
DICTIONARY_STATES = {"B1": 6, "B2": 8, "B3": 3}

MILLISECONDS_A_FRAME = "55"
MILLISECONDS_A_SEQUENCE = "10–13"
TIMING_MACHINE = "an Intel Core i7-4710HQ at 2.5 GHz"
