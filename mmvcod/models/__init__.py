"""Model components. Importing registers them, the dataset and the metric."""

import mmvcod.datasets  # first, for its message when mmseg is missing
import mmvcod.evaluation.metric
import mmvcod.models.methods  # noqa: F401
from mmvcod.models.backbones.multi_scale import MultiScaleBackbone
from mmvcod.models.backbones.timm_encoder import TimmEncoder
from mmvcod.models.data_preprocessor import ClipDataPreProcessor
from mmvcod.models.decode_heads.binary_head import BinaryHead
from mmvcod.models.decode_heads.zoomnext_head import ZoomNeXtHead
from mmvcod.models.losses.soft_iou import SoftIoULoss
from mmvcod.models.losses.structure import HybridLoss, StructureLoss
from mmvcod.models.losses.uncertainty import UncertaintyLoss
from mmvcod.models.necks.mfs import MFSNeck
from mmvcod.models.necks.receptive_field import ReceptiveFieldNeck
from mmvcod.models.necks.taa import TAANeck
from mmvcod.models.segmentors.clip_segmentor import ClipSegmentor
from mmvcod.models.segmentors.frozen import FrozenModel

__all__ = [
    "BinaryHead",
    "ClipDataPreProcessor",
    "ClipSegmentor",
    "FrozenModel",
    "HybridLoss",
    "MFSNeck",
    "MultiScaleBackbone",
    "ReceptiveFieldNeck",
    "SoftIoULoss",
    "StructureLoss",
    "TAANeck",
    "TimmEncoder",
    "UncertaintyLoss",
    "ZoomNeXtHead",
]
