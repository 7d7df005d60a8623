"""How a model wants its frames, read from its config in one place."""

from dataclasses import dataclass

from mmengine.config import ConfigDict

from mmvcod.engine.stored_config import LOADING_STEPS
from mmvcod.zoo.configs import RESIZES


@dataclass(frozen=True)
class Preprocessing:
    """The test pipeline's steps, which the data preprocessor then normalises.

    They stay in the pipeline so that loader workers and mmseg's tools run them too.

    Attributes:
        steps: The test pipeline from a BGR frame in memory onwards.
    """

    steps: list[dict]

    @classmethod
    def of(cls, config: ConfigDict) -> "Preprocessing":
        steps = config.test_dataloader.dataset.pipeline
        return cls([step for step in steps if step["type"] not in LOADING_STEPS])

    @property
    def size(self) -> tuple[int, int] | None:
        """The input's height and width, if they are the same for every frame."""
        resizes = [step for step in self.steps if step["type"] in RESIZES]
        if len(resizes) != 1 or resizes[0].get("keep_ratio"):
            return None
        width, height = resizes[0]["scale"]
        return height, width
