"""Write a method's published weights as a checkpoint that carries its config."""

import argparse


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("source", metavar="CKPT", help="the file, as downloaded")
    parser.add_argument("--out", required=True, metavar="FILE", help="the new .pth")


def run(args: argparse.Namespace) -> None:
    from mmvcod.apis.convert import convert_weights

    done = convert_weights(args.source, args.out)
    kind = f"clips of {done.num_frames}" if done.num_frames > 1 else "images"
    print(f"{args.out}: {done.title} for {kind}, {done.converted} tensors")
    for reason, keys in done.left_out.items():
        print(f"Left out {len(keys)}: {reason}")
