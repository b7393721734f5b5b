"""Results as rows of a table, for the command line and the web page alike."""

import json
from collections.abc import Iterator, Sequence

from lookalike import (
    DuplicateGroup,
    Flaw,
    FolderOverlap,
    GroupFile,
    Label,
    Location,
    Match,
    MergeReport,
    Tidy,
    TidyReport,
    printable,
)

Row = Sequence[object]

_FACTS = ("width", "height", "bytes", "taken", "camera", "page", "time", "key", "attributes")


def match_rows(matches: Sequence[Match]) -> Iterator[Row]:
    yield "rank", "score", "path", "offline", *_FACTS
    for rank, match in enumerate(matches, 1):
        yield rank, round(match.score, 6), printable(match.path or ""), _yes_or_no(match.offline), *_facts(match)


def location_rows(locations: Sequence[Location]) -> Iterator[Row]:
    boxes = [("kind", "box_x", "box_y", "box_width", "box_height"), *((each.kind, *each.box) for each in locations)]
    return ((*row[:4], *box, *row[4:]) for row, box in zip(match_rows(locations), boxes, strict=True))


def label_rows(labels: Sequence[Label]) -> Iterator[Row]:
    yield "label", "confidence", "path", "offline", *_FACTS
    for each in labels:
        lead = printable(each.label or ""), round(each.confidence, 4), printable(each.path or "")
        yield *lead, _yes_or_no(each.offline), *_facts(each)


def group_rows(groups: Sequence[DuplicateGroup]) -> Iterator[Row]:
    yield "group", "kind", "best", "score", "path", "offline", "link", "relation", "spare", "reason", *_FACTS, "mark"
    for number, group in enumerate(groups, 1):
        for place, (file, score) in enumerate(zip(group.files, group.scores, strict=True)):
            lead = number, group.kind, _yes_or_no(not place), round(score, 4), printable(file.path or "")
            advice = file.relation, _yes_or_no(file.spare), printable(file.reason)
            yield *lead, _yes_or_no(file.offline), _yes_or_no(file.link), *advice, *_facts(file), file.mark


def tidy_rows(report: TidyReport) -> Iterator[Row]:
    yield "action", "path", "target", "reason", "kept"
    for move in report.moves:
        yield "moved" if report.applied else "move", *_texts(*move, move.reason, move.kept)
    yield from (("sidecar", *_texts(path, "", "", "")) for path in report.sidecars)
    yield from (("stays", *_texts(path, "", reason, "")) for path, reason in report.left)


def tidies_rows(tidies: Sequence[Tidy]) -> Iterator[Row]:
    yield "id", "when", "files", "bytes", "folders", "target"
    for each in tidies:
        yield each.id, each.when, each.files, each.bytes, *_texts(", ".join(map(str, each.folders)), each.target)


def flaw_rows(flaws: Sequence[Flaw]) -> Iterator[Row]:
    yield "kind", "score", "path", "offline", "reason", *_FACTS
    for each in flaws:
        yield each.kind, each.score, *_texts(each.path, _yes_or_no(each.offline), each.reason), *_facts(each)


def overlap_rows(folders: Sequence[FolderOverlap]) -> Iterator[Row]:
    yield "folder", "files", "bytes", "lacking", "spare", "held_in", "reason"
    for each in folders:
        counts = each.files, each.bytes, len(each.lacking), _yes_or_no(each.spare)
        yield printable(each.path), *counts, *_texts(next(iter(each.held_in), None), each.reason)


def merge_rows(report: MergeReport) -> Iterator[Row]:
    yield "action", "path", "target", "reason"
    yield from (("copied" if report.applied else "copy", *_texts(*each)) for each in report.copies)
    yield from (("sidecar", *_texts("", path, "")) for path in report.sidecars)
    yield from (("held", *_texts(*each, "")) for each in report.held)
    yield from (("skipped", *_texts(path, "", reason)) for path, reason in report.skipped)


def _texts(*values: object) -> Iterator[str]:
    return (printable(each or "") for each in values)


def _facts(result: Match | Label | GroupFile | Flaw) -> Iterator[object]:
    attributes = json.dumps(dict(result.attributes), ensure_ascii=False) if result.attributes else None
    values = (*(getattr(result, name) for name in _FACTS[:-1]), attributes)
    return (printable(value) if isinstance(value, str) else value for value in values)


def _yes_or_no(value: bool) -> str:
    return "yes" if value else "no"
