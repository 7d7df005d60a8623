"""Scoring several methods on the same frames."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from mmvcod.data.splits import default_split, select_split
from mmvcod.errors import InputError
from mmvcod.evaluation.folders import read_dataset, score_folder
from mmvcod.evaluation.result import Result


@dataclass(frozen=True)
class Dataset:
    """A test set's name and folder, with ``score_folder``'s options for it."""

    name: str
    root: Path
    protocol: str | None = None
    split: str | None = None
    splits: str | None = None
    attributes: str | None = None

    def check(self) -> None:
        """Raise now what scoring would raise about the dataset later."""
        read_dataset(self.root, self.protocol, self.attributes)

    def settled(self) -> "Dataset":
        """The same with its protocol and split filled in, as for testing a model."""
        sequences, protocol, _ = read_dataset(self.root, self.protocol, self.attributes)
        lists = Path(self.splits) if self.splits else None
        split = self.split or default_split(sequences, self.root, lists)
        select_split(sequences, self.root, split, lists)  # it may be refused
        return replace(self, protocol=protocol.name, split=split)


def score_methods(
    methods: Mapping[str, Path],
    dataset: Dataset,
    backend: str = "fast",
    workers: int | None = None,
) -> list[Result]:
    """Score each named folder of maps, making sure that all cover one split."""
    results: list[Result] = []
    for name, folder in methods.items():
        result = score_folder(
            folder,
            dataset.root,
            dataset.protocol,
            dataset.split,
            dataset.splits,
            dataset.attributes,
            backend,
            workers,
        )
        if results and result.split != results[0].split:
            raise InputError(
                f"{results[0].method} and {name} cover different parts of "
                f"{dataset.root}. Choose one with --split."
            )
        results.append(replace(result, method=name, dataset=dataset.name))
    return results
