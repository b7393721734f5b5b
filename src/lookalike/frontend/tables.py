"""Results as rows of a table, for the command line and the web page alike."""

import json
from collections.abc import Iterator, Sequence

from lookalike import DuplicateGroup, GroupFile, Label, Location, Match, TidyReport, printable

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
    yield "group", "kind", "best", "score", "path", "offline", "link", "relation", "spare", "reason", *_FACTS
    for number, group in enumerate(groups, 1):
        for place, (file, score) in enumerate(zip(group.files, group.scores, strict=True)):
            lead = number, group.kind, _yes_or_no(not place), round(score, 4), printable(file.path or "")
            advice = file.relation, _yes_or_no(file.spare), file.reason
            yield *lead, _yes_or_no(file.offline), _yes_or_no(file.link), *advice, *_facts(file)


def tidy_rows(report: TidyReport) -> Iterator[Row]:
    yield "action", "path", "target", "reason"
    for source, target in report.moves:
        yield "moved" if report.applied else "move", printable(source), printable(target or ""), ""
    for path, reason in report.left:
        yield "stays", printable(path), "", printable(reason)


def _facts(result: Match | Label | GroupFile) -> Iterator[object]:
    attributes = json.dumps(dict(result.attributes), ensure_ascii=False) if result.attributes else None
    values = (*(getattr(result, name) for name in _FACTS[:-1]), attributes)
    return (printable(value) if isinstance(value, str) else value for value in values)


def _yes_or_no(value: bool) -> str:
    return "yes" if value else "no"
