"""One block for each chosen level of a feature pyramid."""

from collections.abc import Callable, Sequence

from torch import Tensor, nn

from mmvcod.errors import InputError


class PerLevel(nn.ModuleDict):
    """Apply a block of its own to each of ``levels``, and pass the others through.

    Args:
        make_block: Builds a block from a level's channel count.
        in_channels: Channels of each level.
        levels: Indices into the pyramid, which may be negative.
    """

    def __init__(
        self,
        make_block: Callable[[int], nn.Module],
        in_channels: Sequence[int],
        levels: Sequence[int],
    ) -> None:
        count = len(in_channels)
        if not all(-count <= level < count for level in levels):
            raise InputError(f"levels={levels} are not all in a pyramid of {count}")
        super().__init__(
            {str(level % count): make_block(in_channels[level]) for level in levels}
        )
        self.in_channels = list(in_channels)

    def forward(self, pyramid: Sequence[Tensor], *args: Tensor) -> tuple[Tensor, ...]:
        channels = [level.shape[1] for level in pyramid]
        if channels != self.in_channels:
            raise InputError(
                f"A neck with in_channels={self.in_channels} was given {channels}"
            )
        return tuple(
            self[str(index)](level, *args) if str(index) in self else level
            for index, level in enumerate(pyramid)
        )
