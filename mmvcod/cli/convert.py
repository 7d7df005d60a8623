"""Convert one of ZoomNeXt's published checkpoints."""

import argparse


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("source", metavar="CKPT", help="PVTv2 B2 to B5, image or video")
    parser.add_argument("--out", required=True, metavar="FILE")


def run(args: argparse.Namespace) -> None:
    from mmvcod.apis import convert_zoomnext

    done = convert_zoomnext(args.source, args.out)
    kind = f"clips of {done.num_frames}" if done.num_frames > 1 else "images"
    print(f"{args.out}: {done.model_name} for {kind}, {done.converted} tensors")
    for reason, keys in done.left_out.items():
        print(f"Left out {len(keys)}: {reason}")
