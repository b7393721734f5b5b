"""Adding keypoints to pictures that were indexed without them."""

import os

from lookalike.indexing.crew import Crew, Workers
from lookalike.indexing.ledger import Ledger
from lookalike.indexing.task import Described, Outcome
from lookalike.results import Progress, ProgressCallback
from lookalike.store.store import Store


def fill_in_keypoints(store: Store, ledger: Ledger, workers: Workers, progress: ProgressCallback) -> None:
    """A picture that is offline, or has changed since, is left for a later run."""
    with store.read() as view:
        missing = view.content_ids_without_keypoints().tolist()
    in_flight: dict[bytes, tuple[int, bytes]] = {}
    passed = 0

    def deliver(outcomes: dict[bytes, Outcome]) -> None:
        for path, outcome in outcomes.items():
            content_id, digest = in_flight.pop(path)
            if isinstance(outcome, Described) and outcome.keypoints is not None and outcome.content.hash == digest:
                ledger.record_keypoints(content_id, outcome.keypoints)
        ledger.commit_if_due()
        progress(Progress("keypoints", passed - len(in_flight), len(missing)))

    with Crew(workers, deliver, rows=False, keypoints=True) as crew:
        for content_id in missing:
            passed += 1
            with store.read() as view:
                content, entries = view.content(content_id), view.entries_of(content_id)
            if path := next((entry.path for entry in entries if os.path.exists(entry.path)), None):
                in_flight[path] = content_id, content.hash
                crew.add(path, content.size, content.width * content.height)
        crew.finish()
    ledger.commit()
