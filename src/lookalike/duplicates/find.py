"""Grouping the files that show the same picture: propose, read, decide, list."""

from numbers import Real

import numpy as np

from lookalike.common.paths import Folders, Scope
from lookalike.common.threads import worker_count
from lookalike.duplicates.contents import Contents, Proposals
from lookalike.duplicates.findings import Findings
from lookalike.duplicates.grouping import Grouper, Groups
from lookalike.duplicates.judging import MOST_THREADS, estimate
from lookalike.duplicates.linking import Links
from lookalike.duplicates.listing import Listed, Lister
from lookalike.duplicates.preferred import Preferred
from lookalike.duplicates.presence import Presence
from lookalike.duplicates.question import Question
from lookalike.duplicates.rules import CopyRules, RulesFor, SimilarRules
from lookalike.duplicates.similar import resemblance
from lookalike.errors import ArgumentError
from lookalike.filters import Filter, conditions_of
from lookalike.matching.verification import BEST_COPY_SCORE
from lookalike.results import ProgressCallback
from lookalike.search.scope import Selection, resolve_scope
from lookalike.store.decisions import kept_apart
from lookalike.store.opening import OpenIndex
from lookalike.store.view import View, entry_order


def duplicates(
    index: OpenIndex,
    *,
    within: Folders | None,
    against: Folders | None,
    prefer: Folders,
    progress: ProgressCallback,
    where: Filter | None = None,
    items: bool = True,
    min_score: float | None = None,
    similar: bool = False,
    confirm: bool = True,
) -> list[Listed]:
    if min_score is not None and not (isinstance(min_score, Real) and 0 <= min_score <= 1):
        raise ArgumentError(f"min_score must be a number from 0 to 1, not {min_score!r}")
    with (store := index.store).read() as view:
        scope, reference = resolve_scope(view, within), resolve_scope(view, against)
        preferred = Preferred.of(view, prefer)
    both = Scope.of(scope.directories + reference.directories) if scope and reference else scope
    selection = Selection(both, conditions_of(where))
    contents = Contents(store, selection, preferred, progress, items=items)
    findings = Findings(store.folder, store.writable)
    question = Question(contents, Presence(contents, read=confirm), findings, kept_apart(), reference, min_score or 0)
    try:
        copies, alike = _groups(question, similar, index)
    finally:
        findings.save(None if any(selection) else {files[0].hash for files in contents.files})
    with store.read() as view:
        lister = Lister(question, view)
        found = [[lister.copies(*each) for each in copies.items()], [lister.similar(*each) for each in alike.items()]]
    return [each for kind in found for each in sorted(filter(None, kind), key=lambda each: entry_order(each.files[0]))]


def _groups(question: Question, similar: bool, index: OpenIndex) -> tuple[Groups, Groups]:
    """Of copies, where identical files make a group without members; and of similar pictures."""
    contents, reference = question.contents, question.reference
    repeated = [number for number, files in enumerate(contents.files) if len(files) > 1]
    question.presence.look_at(repeated)
    copies: Groups = {}
    alike: Groups = {}
    if similar or question.least_score <= BEST_COPY_SCORE:
        numbered = enumerate(contents.files)
        proposals = contents.proposals(
            n for n, files in numbered if any(f.path not in (reference or ()) for f in files)
        )
        copies = _split(question, contents.linked(proposals, estimate), CopyRules, "confirming")
        if similar:
            alike = _split(
                question, contents.linked(_among_firsts(proposals, copies), resemblance), SimilarRules, "ranking"
            )
        if len(contents.videos) > 1:
            from lookalike.duplicates.videos.find import linked_videos

            with index.store.read() as view:
                method = index.method(view.search_set)
            copies |= _split(question, *linked_videos(question, method), "grouping videos")
    members = {member for group in copies.values() for member in group}
    return {number: {} for number in repeated if number not in members} | copies, alike


def _split(question: Question, sets: list[Links], rules: RulesFor, stage: str) -> Groups:
    def split(view: View, links: Links) -> Groups:
        return Grouper(links, rules(question, view, links)).groups()

    question.presence.look_at(number for links in sets for number in links)
    found = question.contents.each(stage, split, sets, 2, min(worker_count(), MOST_THREADS))
    return {leader: members for groups in found for leader, members in groups.items()}


def _among_firsts(proposals: Proposals, copies: Groups) -> Proposals:
    """Each group of copies takes part once, through its first."""
    firsts = np.append(np.arange(len(proposals), dtype=np.int32), np.int32(-1))
    for leader, members in copies.items():
        firsts[list(members)] = leader
    numbers, mapped = np.arange(len(proposals)), firsts[proposals]
    mapped[(mapped == numbers[:, None]) | (firsts[:-1] != numbers)[:, None]] = -1
    return mapped
