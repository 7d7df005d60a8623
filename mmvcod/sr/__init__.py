"""Super-resolution, and what it wins back for a detector."""

from typing import TYPE_CHECKING

from mmvcod.errors import require_framework

if TYPE_CHECKING:
    from mmvcod.sr.upscalers import Upscaler


def load_upscaler(spec: str, device: str | None = None) -> "Upscaler":
    """Load a callable that enlarges RGB uint8 frames, ``(H, W, 3)``.

    Args:
        spec: A checkpoint of EDSR, ART, CAT or any network that spandrel knows, or
            ``bicubic``, which enlarges four times.
        device: Such as ``cpu`` or ``cuda:1``. By default a GPU if there is one.
    """
    require_framework()  # not on import: downsampling needs no framework
    from mmvcod.sr.upscalers import Bicubic, Checkpoint

    if spec == "bicubic":
        return Bicubic()
    upscaler = Checkpoint(spec, device=device)
    _ = upscaler.network  # a bad file fails here, not at the first frame
    return upscaler
