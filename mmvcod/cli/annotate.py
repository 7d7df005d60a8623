"""Label a video for training with SAM 2, from boxes, clicks, masks or a detector."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from mmvcod.cli.predict import seconds
from mmvcod.cli.refine import add_encoder_argument, add_sam_arguments
from mmvcod.errors import InputError, some

if TYPE_CHECKING:
    from mmvcod.annotation import AnnotationFolder

_PROMPTS = {
    "box": ("LEFT,TOP,RIGHT,BOTTOM", "around the object, in pixels"),
    "click": ("X,Y", "a point on the object"),
    "not-click": ("X,Y", "a point off it"),
    "mask": ("PATH", "a mask, or a folder of masks named like the frames"),
    "absent": ("FRAME[-LAST]", "frames that do not show the object"),
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "video",
        type=Path,
        metavar="VIDEO",
        help="a video, a folder of frames, or a sequence that is being labelled",
    )
    add("--out", type=Path, metavar="DIR", help="the dataset to add the sequence to")
    add("--name", help="the sequence's name (default: the video's)")
    add(
        "--start",
        type=seconds,
        metavar="TIME",
        help="where to start, in seconds or m:ss",
    )
    add("--end", type=seconds, metavar="TIME", help="where to stop")
    add("--step", type=int, metavar="N", help="take every N-th frame")
    add_sam_arguments(parser)
    add_encoder_argument(parser)
    add = parser.add_argument_group(
        "prompts",
        "Repeat them as needed. A value may start with OBJECT= and then FRAME:, as in "
        "--box fox=120:40,60,200,180. The default is the first frame.",
    ).add_argument
    for kind, (form, meaning) in _PROMPTS.items():
        add(f"--{kind}", dest=kind, action="append", metavar=form, help=meaning)
    add("--labelme", type=Path, metavar="DIR", help="import LabelMe JSON files")
    add(
        "--weights",
        nargs="?",
        const="default",
        metavar="FILE_OR_NAME",
        help="start from a detector's masks; with no value, the default detector's",
    )
    add(
        "--forget",
        action="store_true",
        help="drop earlier runs' prompts and detector, but no correction",
    )


def run(args: argparse.Namespace) -> None:
    from mmvcod.media.records import claim_folder

    folder = _open(args)
    with claim_folder(folder.path, "annotate"):
        _label(type(folder)(folder.path), args)  # as the last writer left it


def _label(folder: "AnnotationFolder", args: argparse.Namespace) -> None:
    from mmvcod.annotation import annotate
    from mmvcod.annotation.corrections import FrameFiles, import_labels
    from mmvcod.annotation.given import parse_prompts

    typed = [(kind, text) for kind in _PROMPTS for text in getattr(args, kind) or []]
    prompts = parse_prompts(folder, typed)
    if args.labelme:
        import_labels(folder, args.labelme)
    if args.forget:
        folder.given, folder.detector = {}, None
    overruled = []
    for position, found in prompts.items():
        folder.given.setdefault(position, {}).update(found)
        if not found.items() <= FrameFiles(folder, position).prompts.items():
            overruled.append(folder.frames[position].number)
    folder.save()
    if overruled:
        print(f"What is drawn on frame {some(overruled)} overrules the prompt there.")

    summary = annotate(folder, args.weights, args.sam, args.device, args.encoder)
    images = folder.path / "Imgs"
    if summary is None:
        print(
            f"{len(folder.frames)} frames are in {images}. Draw on one in "
            "X-AnyLabeling and run again, give a prompt such as --box, or let the "
            "default detector start with --weights default."
        )
        return
    sources = ", ".join(f"{count} {name}" for name, count in summary.sources.items())
    print(f"{folder.path}: masks of {some(summary.objects)} ({sources})")
    for number, doubt in summary.review.items():
        print(f"  look at frame {number}: {doubt.reason} (doubt {doubt.level:.2f})")
    print(f"Watch {folder.path / 'review.mp4'}, correct in {images}, and run again.")


def _open(args: argparse.Namespace) -> "AnnotationFolder":
    from mmvcod.annotation.folder import AnnotationFolder
    from mmvcod.data.footage import ANNOTATION_RECORD, FrameChoice

    chosen = {key: getattr(args, key) for key in ("start", "end", "step")}
    chosen = {key: value for key, value in chosen.items() if value is not None}
    if (args.video / ANNOTATION_RECORD).exists():
        elsewhere = args.out and args.out.resolve() != args.video.resolve().parent
        if elsewhere or args.name or chosen:
            raise InputError(
                f"{args.video}: is labelled in place. "
                "Leave out --out, --name, --start, --end and --step."
            )
        return AnnotationFolder(args.video)
    if args.out is None:
        raise InputError("Give --out, the dataset's folder, for a new sequence")
    choice = FrameChoice(**chosen) if chosen else None
    return AnnotationFolder.create(args.video, args.out, args.name, choice)
