"""The upscalers that spandrel lacks. Importing adds them to its main registry."""

from spandrel import MAIN_REGISTRY, ArchSupport

from mmvcod.sr.architectures.art import ARTArchitecture
from mmvcod.sr.architectures.cat import CATArchitecture
from mmvcod.sr.architectures.edsr import EDSRArchitecture

MAIN_REGISTRY.add(
    ArchSupport.from_architecture(EDSRArchitecture()),
    ArchSupport.from_architecture(ARTArchitecture()),
    ArchSupport.from_architecture(CATArchitecture()),
    ignore_duplicates=True,
)
