"""Prompts as they are typed: ``[OBJECT=][FRAME:]VALUE``."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from mmvcod.annotation.corrections import read_sized_mask
from mmvcod.annotation.folder import AnnotationFolder
from mmvcod.data.pairing import image_folders, pair_names
from mmvcod.errors import InputError, some
from mmvcod.sam.prompts import Prompt, to_runs

_PARTS = re.compile(r"(?:([^=/\\]+)=)?(?:\s*([0-9]+)\s*:)?(.*)", re.DOTALL)


def parse_prompts(
    folder: AnnotationFolder, typed: Iterable[tuple[str, str]]
) -> dict[int, dict[str, Prompt]]:
    """Read (kind, text) pairs into prompts by position and object.

    The kinds are ``box``, ``click``, ``not-click``, ``mask`` and ``absent``.
    """
    found: dict[int, dict[str, Prompt]] = {}
    for kind, text in typed:
        try:
            for position, name, new in _parse(folder, kind, text):
                old = found.setdefault(position, {}).setdefault(name, new)
                if old is not new:
                    _merge(old, new, name)
        except InputError as error:
            raise InputError(f"--{kind} {text}: {error}") from error
    for position, prompts in found.items():
        for name, prompt in prompts.items():
            prompt.check(f"'{name}' on frame {folder.frames[position].number}")
    return found


def _parse(
    folder: AnnotationFolder, kind: str, text: str
) -> Iterator[tuple[int, str, Prompt]]:
    parts = _PARTS.fullmatch(text)
    assert parts is not None
    name, number, value = (None, None, text) if _is_path(kind, text) else parts.groups()
    name = (name or "").strip() or folder.main
    position = _position(folder, number) if number else 0
    if kind == "absent":
        if number or not re.fullmatch(r"[0-9]+(-[0-9]+)?", value):
            raise InputError("expected FRAME or FIRST-LAST")
        ends = [_position(folder, end) for end in value.split("-")]
        for position in range(min(ends), max(ends) + 1):
            yield position, name, Prompt(runs="")
    elif kind == "mask":
        path = Path(value).expanduser()
        files = _mask_files(folder, path) if path.is_dir() else {position: path}
        for position, file in files.items():
            yield position, name, Prompt(to_runs(read_sized_mask(file, folder.shape)))
    elif kind == "box":
        left, top, right, bottom = _numbers(
            value, "LEFT,TOP,RIGHT,BOTTOM", folder.shape
        )
        if right - left < 1 or bottom - top < 1:
            raise InputError("expected LEFT,TOP,RIGHT,BOTTOM, a pixel or more apart")
        yield position, name, Prompt(box=[left, top, right, bottom])
    else:
        click = [*_numbers(value, "X,Y", folder.shape), int(kind == "click")]
        yield position, name, Prompt(clicks=[click])


def _is_path(kind: str, text: str) -> bool:
    return kind == "mask" and Path(text).exists()


def _position(folder: AnnotationFolder, number: str) -> int:
    numbers = [frame.number for frame in folder.frames]
    if int(number) not in numbers:
        known = f"{some(numbers, 3)}, up to {numbers[-1]}"
        raise InputError(f"there is no frame {number}. The frames are {known}.")
    return numbers.index(int(number))


def _numbers(text: str, form: str, shape: tuple[int, int]) -> list[float]:
    words = re.split(r"[\s,;]+", text.strip(" []()"))
    is_number = re.compile(r"-?[0-9]*\.?[0-9]+").fullmatch
    if len(words) != form.count(",") + 1 or not all(map(is_number, words)):
        raise InputError(f"expected [OBJECT=][FRAME:]{form}")
    values = [float(word) for word in words]
    if min(values) < 0 or max(values[::2]) > shape[1] or max(values[1::2]) > shape[0]:
        raise InputError(f"lies outside the frame of {shape[1]}x{shape[0]} pixels")
    return values


def _mask_files(folder: AnnotationFolder, masks: Path) -> dict[int, Path]:
    images = [frame.image for frame in folder.frames]
    paired = pair_names(images, image_folders(masks).get(masks, []), masks)
    if not paired:
        raise InputError("no mask in it is named like a frame")
    return {
        at: masks / paired[name] for at, name in enumerate(images) if name in paired
    }


def _merge(old: Prompt, new: Prompt, name: str) -> None:
    if old.runs is not None or new.runs is not None or (old.box and new.box):
        raise InputError(
            f"'{name}' already has a prompt on that frame. "
            "Name a second object, as in other=VALUE."
        )
    old.box = old.box or new.box
    old.clicks = (old.clicks or []) + (new.clicks or [])
