"""`lookalike info`."""

from lookalike import IndexInfo, StoreError
from lookalike.cli import options
from lookalike.cli.opening import open_existing
from lookalike.cli.terminal import print_json, say
from lookalike.frontend.wording import byte_size, counted


def info(
    method: options.MethodOption = None, index_path: options.IndexOption = None, as_json: options.JsonOption = False
) -> None:
    """Show what an index holds, and check that it is sound.

    \b
    Example:
      lookalike info --index photos.index
    """
    with open_existing(index_path, method) as index:
        facts = index.info()
    if as_json:
        print_json(facts)
    else:
        for label, value in _lines(facts):
            say(f"{label:<11} {value}")
    if not facts.sound:
        raise StoreError(f"the index {facts.path} is damaged; restore it, or move it away and index again")


def _lines(facts: IndexInfo) -> list[tuple[str, object]]:
    keypoints = f"on, up to {facts.points:,} a picture" if facts.keypoints else "off"
    if facts.pictures_without_keypoints:
        keypoints += f"; missing for {counted(facts.pictures_without_keypoints, 'picture')} (`index --keypoints`)"
    newer = f"; version {facts.newer_version} exists: `index --upgrade`" if facts.newer_version else ""
    items = f"{counted(facts.items, 'item')}, " if facts.items else ""
    lines = [
        ("index", f"{facts.path} (format {facts.format_version}, {byte_size(facts.bytes_on_disk)})"),
        ("method", f"{facts.method} (version {facts.method_version}{newer})"),
        ("vocabulary", facts.vocabulary),
        ("model", facts.model and f"{facts.model} ({facts.model_digest})"),
        ("keypoints", keypoints),
        (
            "text search",
            facts.text_model and f"{facts.text_model}, for {'every picture' if facts.text else 'what is asked'}",
        ),
        ("holds", f"{counted(facts.files, 'file')}, {items}{counted(facts.pictures, 'distinct picture')}"),
        ("described", ", ".join(f"{count:,} for {name}" for name, count in facts.described.items())),
        *(("folder", f"{path}{' (offline)' if path in facts.offline_folders else ''}") for path in facts.folders),
        *(("forgotten", path) for path in facts.forgotten),
        *(("problem", problem) for problem in facts.problems),
        ("state", "sound" if facts.sound else "damaged"),
    ]
    return [(label, value) for label, value in lines if value]
