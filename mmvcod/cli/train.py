"""Train a model from a config."""

import argparse

from mmvcod.cli.options import add_run_arguments, config_from


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_run_arguments(parser)
    parser.add_argument(
        "--resume",
        action="store_true",
        help="go on from the work folder's last checkpoint",
    )
    parser.add_argument(
        "--load-from",
        metavar="CKPT",
        help="the weights to start from, such as stage one; a head that does not fit "
        "starts afresh",
    )
    parser.add_argument(
        "--pretrained",
        metavar="FILE",
        help="the encoder's ImageNet weights, or 'none' (default: download by name)",
    )
    parser.add_argument(
        "--max-iters", type=int, metavar="N", help="train for N steps, not for epochs"
    )
    parser.add_argument(
        "--grad-checkpointing", action="store_true", help="trade time for memory"
    )
    parser.add_argument(
        "--cache-dir", metavar="DIR", help="keep resized frames here, 1.3 MB each"
    )
    parser.add_argument(
        "--no-validate", action="store_true", help="train on the validation split too"
    )
    parser.add_argument(
        "--tensorboard", action="store_true", help="log losses, scores and overlays"
    )


def run(args: argparse.Namespace) -> None:
    cfg = config_from(args, "train_dataloader")
    from mmengine.dist import is_main_process

    from mmvcod.apis import train_model
    from mmvcod.engine.precision import use_mixed_precision
    from mmvcod.zoo import config_edits

    config_edits.set_data(cfg, ("train_dataloader",), cache_dir=args.cache_dir)
    if args.amp:
        use_mixed_precision(cfg)
    if args.resume:
        cfg.resume = True
    if args.load_from:
        cfg.load_from = args.load_from
    if args.pretrained:
        random_start = args.pretrained.lower() == "none"
        config_edits.set_encoder(
            cfg, pretrained=False if random_start else args.pretrained
        )
    if args.grad_checkpointing:
        config_edits.set_encoder(cfg, with_cp=True)
    if args.max_iters is not None:
        config_edits.set_max_iters(cfg, args.max_iters)
        timing = ("train_cfg.", "default_hooks.")  # the user's intervals win over ours
        config_edits.set_options(
            cfg, [o for o in args.cfg_options if o.startswith(timing)]
        )
    if args.no_validate:
        config_edits.drop_validation(cfg)
    if args.tensorboard:
        config_edits.add_tensorboard(cfg)
    last = train_model(cfg)
    if is_main_process():
        print(f"Last checkpoint: {last}")
