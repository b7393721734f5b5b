"""Reading frames from a video, through PyAV."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from itertools import chain, islice
from typing import Any, BinaryIO, NamedTuple

import numpy as np

from lookalike.common.text import one_line
from lookalike.errors import PictureError
from lookalike.files.errors import UnknownFormatError, UnreachableError, check_size
from lookalike.files.formats import VIDEO, video_container_of
from lookalike.media.colour import nclx
from lookalike.media.metadata.facts import Metadata, camera_name
from lookalike.media.picture import Pixels
from lookalike.media.video.cuts import packets_to_last_cut

NEEDS_EXTRA = "video files need the extra `video`: pip install av"

_MOST_WAITING_BYTES = 2**26
_HOLE = bytes(256)
_MISSING_SECONDS = 0.5  # Containers round their length, and sound may end a little later than its last packet says.
_STEPS_BACK = 0, 2, 12, 1e9  # Seconds. A stream without an index lands on no key frame.
_DATE_TAGS = "com.apple.quicktime.creationdate", "creation_time", "date"  # Only Apple's is in local time.
_DATE = re.compile(r"(?!19[07][04]-01-01)(\d{4})-(\d\d)-(\d\d)[T ](\d\d:\d\d:\d\d)")


class Orientation(NamedTuple):
    """A rotation by quarters, or a mirroring."""

    swaps_axes: bool = False
    across: int = 1
    down: int = 1

    @staticmethod
    def of(a: float, b: float, c: float, d: float) -> "Orientation":
        """Of the map from (x, y) to (ax + cy, bx + dy)."""
        swaps = abs(b) > abs(a)
        return Orientation(swaps, -1 if (c if swaps else a) < 0 else 1, -1 if (b if swaps else d) < 0 else 1)

    def apply(self, pixels: Pixels) -> Pixels:
        """To one picture, or to a stack of them."""
        swapped = pixels.swapaxes(-3, -2) if self.swaps_axes else pixels
        return np.ascontiguousarray(swapped[..., :: self.down, :: self.across, :])


UPRIGHT = Orientation()


class Frame(NamedTuple):
    time: float
    """In seconds from the start."""
    decoded: Any


@contextmanager
def open_video(file: BinaryIO, max_pixels: int) -> Iterator["Video"]:
    """FFmpeg is told the container, so it never takes a file for a playlist; nor may it open another."""
    try:
        import av
    except ImportError:
        raise UnreachableError(NEEDS_EXTRA) from None
    if not (kind := video_container_of(file)):
        raise UnknownFormatError("not a video in a supported container, or its header is damaged")
    file.seek(0)
    try:
        container = av.open(file, "r", kind, {"protocol_whitelist": "none"}, metadata_errors="replace")
    except (av.FFmpegError, ValueError) as error:
        lack = "its index (moov) is missing or damaged" if kind == "mov" else "its header cannot be read"
        raise PictureError(f"damaged or cut off ({lack})") from error
    with container:
        yield Video(container, max_pixels)


class Video:
    """Damaged frames are passed over."""

    def __init__(self, container: Any, max_pixels: int) -> None:
        import av

        streams = [
            each for each in container.streams.video if av.stream.Disposition.attached_pic not in each.disposition
        ]
        if not streams:
            raise PictureError("it holds only sound" if container.streams.audio else "it holds no video")
        self._container, self._stream, self._error = container, streams[0], av.FFmpegError
        if not (codec := self._stream.codec_context):
            raise PictureError("its video codec is unknown")
        check_size((codec.width, codec.height), max_pixels)
        codec.thread_count, codec.options = 1, {"max_pixels": str(min(2 * max_pixels + 2**16, 2**31 - 1))}
        self._codec, self._scaler = codec, av.video.reformatter.VideoReformatter()
        self._start = (container.start_time or 0) / av.time_base
        self.stated_seconds: float = (container.duration or 0) / av.time_base
        """0 if it is not known."""
        self.stored_size: tuple[int, int] = codec.width, codec.height
        self.seconds_read = 0.0
        self._end_of_any_stream = 0.0

    @property
    def metadata(self) -> Metadata:
        tags: Mapping[str, str] = {name.lower(): value for name, value in self._container.metadata.items()}
        date = next(filter(None, (_DATE.match(tags.get(name, "")) for name in _DATE_TAGS)), None)
        make = tags.get("com.apple.quicktime.make") or tags.get("com.android.manufacturer") or tags.get("make")
        model = tags.get("com.apple.quicktime.model") or tags.get("com.android.model") or tags.get("model")
        return Metadata(VIDEO, date and "{}:{}:{} {}".format(*date.groups()), camera_name(make, model))

    @property
    def is_cut_off(self) -> bool:
        """Once all its packets have been read."""
        stated = self.stated_seconds
        if self._container.format.name == "avi" and self._stream.average_rate:  # FFmpeg shortens it to fit the file.
            stated = self._stream.frames / self._stream.average_rate
        if "matroska" in self._container.format.name:  # It states where it ends.
            stated -= max(self._start, 0)
        return self._end_of_any_stream < stated - _MISSING_SECONDS

    @property
    def sound_tracks(self) -> int:
        return len(self._container.streams.audio)

    def damage(self, *, decode_all: bool) -> str:
        """In the words of a reason; empty if none is found. By default only stretches that look odd are decoded."""
        for packets, is_whole in self._runs(np.inf):
            is_odd = is_whole and any(each.is_corrupt or _HOLE in bytes(each) for each in packets)
            if decode_all or is_odd:
                try:
                    if any(frame.is_corrupt for each in filter(None, packets) for frame in self._codec.decode(each)):
                        return "some of its frames have errors"
                except self._error:
                    return "some of its frames cannot be decoded"
                if not decode_all:
                    self._codec.flush_buffers()
        return "it is cut off" if self.is_cut_off else ""

    def glimpses(self, longest_gap: float, shortest_gap: float) -> Iterator[Frame]:
        """From start to end: key frames, and the frames between two that are far apart or have a cut between them."""
        self._codec.skip_frame, due = "NONREF", -np.inf
        for packets, is_whole in self._runs(longest_gap):
            if not is_whole:
                frames = self._decoded(packets)
            elif (end := self._time(max(packets, key=lambda each: each.pts or 0))) >= due:
                frames, due = self._scenes_of(packets, end - self._time(packets[0])), -np.inf
            else:  # The next key frame comes soon enough.
                continue
            last = None
            for last in frames:
                if last.time >= due:
                    yield last
                    due, last = last.time + shortest_gap, None
            if last and is_whole:  # It shows the scene after the last cut.
                yield last

    def frames_from(self, time: float) -> Iterator[Frame]:
        """Every frame, from a key frame at or before `time`."""
        self._codec.skip_frame = "DEFAULT"
        for step in _STEPS_BACK:
            with suppress(self._error):
                target = max(time - step, -1) + self._start
                self._container.seek(round(target / self._stream.time_base), stream=self._stream)
            frames = self._decoded(chain(self._own_packets(), [None]))
            if (first := next(frames, None)) and (first.time <= time + 0.001 or time < step):
                return chain([first], frames)
        return iter(())

    def frame_at(self, time: float) -> Frame:
        """The one that is shown then."""
        shown = None
        for frame in self.frames_from(time):
            if shown and frame.time > time + 0.001:
                break
            shown = frame
        if not shown:
            raise PictureError("none of its frames can be decoded")
        return shown

    def size_of(self, frame: Frame) -> tuple[int, int]:
        """Upright, in square pixels."""
        width, height = self.stored_size if all(self.stored_size) else (frame.decoded.width, frame.decoded.height)
        width = max(1, round(width * min(max(self._stream.sample_aspect_ratio or 1, 1 / 4), 4)))
        return (height, width) if _orientation_of(frame).swaps_axes else (width, height)

    def pixels(self, frame: Frame, size: tuple[int, int]) -> Pixels:
        """Upright sRGB, scaled to `size`."""
        orientation = _orientation_of(frame)
        width, height = size[::-1] if orientation.swaps_axes else size
        try:
            scaled = self._scaler.reformat(frame.decoded, width, height, "rgb24", interpolation="AREA", threads=1)
        except self._error as error:
            raise PictureError(f"its frames cannot be converted ({one_line(error)})") from error
        pixels = orientation.apply(np.asarray(scaled.to_ndarray(), np.uint8))
        colours = int(frame.decoded.color_primaries), int(frame.decoded.color_trc)
        return pixels if nclx.is_srgb(colours) else nclx.to_srgb(pixels, colours)

    def _runs(self, longest_gap: float) -> Iterator["_Run"]:
        waiting: list[Any] = []
        is_long, size = False, 0
        for packet in chain(self._own_packets(), [None]):
            if packet is None or packet.is_keyframe:
                if is_long or waiting:
                    yield _Run([None], False) if is_long else _Run(waiting, True)
                waiting, is_long, size = [], False, 0
            if packet is not None:
                waiting.append(packet)
                size += packet.size
                if is_long or self._time(packet) - self._time(waiting[0]) > longest_gap or size > _MOST_WAITING_BYTES:
                    yield _Run(waiting, False)
                    waiting, is_long = [], True

    def _own_packets(self) -> Iterator[Any]:
        with suppress(self._error, IndexError):  # PyAV's, for a stream that first shows up in the middle.
            for packet in self._container.demux():
                if not packet.size:
                    continue
                if packet.pts is None:
                    packet.pts = packet.dts
                if packet.pts is not None:
                    end = self._time(packet) + float((packet.duration or 0) * packet.time_base)
                    self._end_of_any_stream = max(self._end_of_any_stream, end)
                    if packet.stream_index == self._stream.index:
                        self.seconds_read = max(self.seconds_read, end)
                        yield packet

    def _scenes_of(self, packets: Sequence[Any], seconds: float) -> Iterator[Frame]:
        """The key frame, and as much after it as its cuts call for."""
        if count := packets_to_last_cut([each.size for each in packets], seconds):
            return self._decoded([*packets[:count], None])
        return iter(self._first_of(packets))

    def _first_of(self, packets: Sequence[Any]) -> list[Frame]:
        """A key frame that an edit list hides gives nothing alone."""
        found = list(self._decoded([packets[0], None]))
        if not found:
            found = [*islice(self._decoded(packets), 1), *self._decoded([None])]
        return found[:1]

    def _decoded(self, packets: Iterable[Any]) -> Iterator[Frame]:
        """None drains the decoder, and makes it ready for another key frame."""
        for packet in packets:
            frames = []
            with suppress(self._error):
                frames = self._codec.decode(packet)
            if packet is None:
                self._codec.flush_buffers()
            yield from (Frame(self._time(frame), frame) for frame in frames)

    def _time(self, timed: Any) -> float:
        return float((timed.pts or 0) * self._stream.time_base) - self._start


class _Run(NamedTuple):
    packets: list[Any]
    is_whole: bool
    """All from one key frame to the next. Otherwise they are a part of a long stretch, whose end None marks."""


def _orientation_of(frame: Frame) -> Orientation:
    if not (matrix := frame.decoded.side_data.get("DISPLAYMATRIX")):
        return UPRIGHT
    a, b, _, c, d = np.frombuffer(bytes(matrix), np.int32)[:5].tolist()
    return Orientation.of(a, b, c, d)


def reduced(size: tuple[int, int], factor: int) -> tuple[int, int]:
    """Rounded up, as Pillow's `reduce` does."""
    return -(-size[0] // factor), -(-size[1] // factor)
