"""Planning the XMP sidecars that carry a copy's annotations over to the file that is kept."""

from collections import defaultdict

from lookalike.common.text import os_reason
from lookalike.duplicates.annotations import annotations_of
from lookalike.duplicates.held import Loss, is_in_photo_library
from lookalike.files.companions import Companions
from lookalike.files.sidecar_names import is_xmp_name
from lookalike.media.metadata.annotations import Annotation
from lookalike.media.metadata.sidecars import compose_xmp


class Carrier:
    """It writes nothing. The files in `barred` get no sidecar."""

    def __init__(self, companions: Companions, barred: frozenset[bytes] = frozenset()) -> None:
        self._companions, self.barred = companions, barred
        self.planned = defaultdict[bytes, set[Annotation]](set)
        """What the new sidecar of each kept file is to hold."""

    def copy(self) -> "Carrier":
        other = Carrier(self._companions, self.barred)
        other.planned.update((holder, {*annotations}) for holder, annotations in self.planned.items())
        return other

    def carry(self, loss: Loss, holder: bytes) -> str | None:
        """Plan to make up for the loss, or else give the reason why the copy must stay."""
        if not loss.annotations:
            return loss.reason
        try:
            obstacle = self._obstacle(loss.annotations, holder)
        except OSError as error:
            obstacle = f"that file cannot be read: {os_reason(error)}"
        if obstacle:
            return f"{loss.reason}, and {obstacle}"
        self.planned[holder] |= loss.annotations
        return None

    def _obstacle(self, annotations: frozenset[Annotation], holder: bytes) -> str | None:
        together = annotations | self.planned.get(holder, set())
        known = annotations_of(holder, self._companions) | together
        if disputed := [each.kind for each in annotations if any(map(each.contradicts, known))]:
            return f"the copies disagree on the {min(disputed)}"
        if holder in self.barred or any(map(is_xmp_name, self._companions.sidecars(holder))):
            return "that file has a sidecar already, which is never rewritten"
        if is_in_photo_library(holder):
            return "that file is inside a photo library, which only its own program may change"
        return None if compose_xmp(together) else "an XMP sidecar cannot hold it"
