"""Export a checkpoint as ONNX, or slimmed down for sharing."""

import argparse


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("checkpoint", metavar="CKPT")
    parser.add_argument("--out", required=True, metavar="FILE", help=".onnx or .pth")
    parser.add_argument("--config", help="only for a checkpoint that carries none")


def run(args: argparse.Namespace) -> None:
    from mmvcod.apis import export_model

    export_model(args.checkpoint, args.out, args.config)
    print(f"Wrote {args.out}")
