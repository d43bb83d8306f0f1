"""Gene sets: GMT files, GO from a GAF and an OBO file, and Reactome's table for any species."""

import re
from collections import defaultdict
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from genedial.errors import InputError
from genedial.readers.table import split
from genedial.readers.text import read_text

TERM_ID = re.compile(r"(GO:\d+|R-[A-Z]{3}-\d+(\.\d+)?)$")
GO_ASPECTS = {"BP": "P", "MF": "F", "CC": "C"}


@dataclass(frozen=True)
class Collection:
    terms: list[str]
    names: list[str]
    members: pa.ListArray
    aliases: dict[str, str]  # other ids of the members, such as a GAF's symbols


def _collection(
    path: Path, names: dict[str, str], members: dict[str, list[str]], aliases: dict[str, str]
) -> Collection:
    terms = sorted(term for term, genes in members.items() if genes)
    if not terms:
        raise InputError(
            f"{path}: holds no gene set. A GMT line has a name, a description and genes, parted by tabs."
        )
    lists = pa.array([members[term] for term in terms], pa.list_(pa.string()))
    lists = pa.ListArray.from_arrays(lists.offsets, pc.utf8_trim_whitespace(lists.values))
    return Collection(terms, [names.get(term, term) for term in terms], lists, aliases)


def read_gmt(path: Path) -> Collection:
    """Lines with the same name and description are one set; with another description, separate sets."""
    text = read_text(path)
    delimiter = next((mark for mark in "\t;," if mark in text), "\t")
    names: dict[str, str] = {}
    members: dict[str, list[str]] = defaultdict(list)
    for line in text.split("\n"):
        cells = split(line, delimiter) if '"' in line and len(line) < 100_000 else line.split(delimiter)
        if len(cells) < 3 or not cells[0].strip() or line.startswith("# "):
            continue
        term, name = cells[0].strip(), cells[1].strip()
        if TERM_ID.match(name) and not TERM_ID.match(term):
            term, name = name, term
        if name.lower() in ("", "na") or name.startswith("http"):
            name = term
        if names.setdefault(term, name) != name:
            names[term := f"{term} ({name})"] = name
        members[term] += filter(None, cells[2:])
    return _collection(path, names, members, {})


def read_obo(path: Path) -> tuple[dict[str, str], dict[str, set[str]], dict[str, str]]:
    """Names, parents over is_a and part_of, and the current id of each alt_id."""
    names, parents, current = {}, {}, dict[str, str]()
    for stanza in re.split(r"(?m)^(?=\[)", read_text(path)):
        term = re.search(r"(?m)^id: *(\S+)", stanza)
        if not stanza.startswith("[Term]") or not term or re.search(r"(?m)^is_obsolete: *true", stanza):
            continue
        names[term[1]] = "".join(re.findall(r"(?m)^name: *(.*)", stanza)[:1]).strip()
        parents[term[1]] = set(re.findall(r"(?m)^(?:is_a:|relationship: *part_of) *(\S+)", stanza))
        current |= dict.fromkeys(re.findall(r"(?m)^alt_id: *(\S+)", stanza), term[1])
    if not names:
        raise InputError(f"{path}: holds no [Term], so it is not an OBO file.")
    return names, parents, current


def read_go(gaf: Path, obo: Path, aspect: str) -> Collection:
    """Each gene, by symbol, in its terms and all their ancestors; `NOT` rows are dropped."""
    names, parents, current = read_obo(obo)
    genes: dict[str, set[str]] = defaultdict(set)
    aliases: dict[str, str] = {}
    for line in read_text(gaf).split("\n"):
        cells = line.split("\t")
        if (
            line.startswith("!")
            or len(cells) < 11
            or cells[8] != GO_ASPECTS[aspect]
            or "NOT" in cells[3].upper().split("|")
        ):
            continue
        if (term := current.get(cells[4], cells[4])) in names:
            genes[term].add(cells[2])
            aliases[cells[1]] = aliases[cells[10].partition("|")[0]] = cells[
                2
            ]  # yeast's ORF is the first synonym
    if not genes:
        raise InputError(f"{gaf}: no annotation of aspect {aspect} names a term of {obo}. Is it a GAF file?")
    try:
        children_first = reversed(list(TopologicalSorter(parents).static_order()))
    except CycleError:
        raise InputError(f"{obo}: its terms form a cycle. Use go-basic.obo.") from None
    for term in children_first:
        for parent in parents.get(term, ()):
            genes[parent] |= genes[term]
    aliases.pop("", None)
    return _collection(gaf, names, {term: sorted(genes[term]) for term in names}, aliases)


def read_reactome_table(path: Path, species: str) -> Collection:
    """NCBI2Reactome_All_Levels.txt: Entrez id, pathway id, link, name, evidence, species."""
    rows = [
        cells
        for line in read_text(path).split("\n")
        if len(cells := line.split("\t")) >= 6 and cells[5].strip() == species
    ]
    if not rows:
        raise InputError(f"{path}: Reactome has no pathways for {species}.")
    members: dict[str, list[str]] = defaultdict(list)
    for gene, term, *_ in rows:
        members[term].append(gene)
    return _collection(path, {cells[1]: cells[3].strip() for cells in rows}, members, {})
