"""The networks that mmvcod ships, read from ``configs/<method>/metafile.yaml``."""

from dataclasses import dataclass
from functools import cache

import yaml

from mmvcod.zoo.configs import shipped_configs


@dataclass(frozen=True)
class Entry:
    """One network of the index.

    Attributes:
        name: What ``--weights`` takes.
        method: Its folder in ``configs/``.
        title: The method's name in its paper.
        config: Its shipped config, as commands take it.
        weights: A direct link to its weights, or their path in the package.
        weights_page: Where a person can get weights that have no such link.
        license: The terms of the weights.
        published_scores: The authors' figures, by test set.
    """

    name: str
    method: str
    title: str
    config: str
    weights: str | None
    weights_page: str | None
    license: str | None
    published_scores: dict[str, dict[str, float]]


@cache
def model_index() -> dict[str, Entry]:
    """Every entry by its name, in the order of the methods' folders."""
    entries = {}
    for file in sorted(shipped_configs().glob("*/metafile.yaml")):
        content = yaml.safe_load(file.read_text("utf-8"))
        collections = {each["Name"]: each for each in content["Collections"]}
        for model in content["Models"]:
            entries[model["Name"]] = Entry(
                name=model["Name"],
                method=file.parent.name,
                title=model["In Collection"],
                config=model["Config"].removeprefix("configs/"),
                weights=model.get("Weights"),
                weights_page=model.get("Converted From", {}).get("Weights"),
                license=collections[model["In Collection"]].get("License"),
                published_scores={
                    result["Dataset"]: result["Metrics"]
                    for result in model.get("Results", ())
                },
            )
    return entries
