"""UR-COD as a whole: a conditional variational autoencoder, and its loss."""

from typing import Any

import torch
import torch.nn.functional as F
from mmseg.registry import MODELS
from mmseg.utils import SampleList
from torch import Tensor
from torch.distributions import Normal, kl_divergence

from mmvcod.errors import InputError
from mmvcod.models.layers.sampling import aligned_bilinear
from mmvcod.models.losses.terms import labelled_mean, recipe_epoch
from mmvcod.models.methods.ur_cod.backbone import Gaussian, URCODBackbone
from mmvcod.models.methods.ur_cod.head import URCODHead
from mmvcod.models.segmentors.clip_segmentor import ClipSegmentor

_EPOCHS = 100  # over which the divergence's weight rises
_FLOOD = 0.01  # the edge loss is pushed back up when it falls below this


@MODELS.register_module()
class URCOD(ClipSegmentor):
    """Train a ``URCODBackbone`` and a ``URCODHead`` with two latent codes.

    One code comes from the posterior, which sees the true mask, and one from the
    prior, which testing uses. The samples need ``gt_edge_map``.

    Args:
        posterior_share: The posterior's share of the loss; the prior has the rest.
        smoothness_weight: Of the penalty on gradients where the mask has none.
        reconstruction_weight: Of the squared error of the side output.
        divergence_weight: The final weight of the posterior's distance to the prior.
        edge_weight: Of the edge network's cross-entropy.
        **kwargs: For ``ClipSegmentor``.
    """

    backbone: URCODBackbone
    decode_head: URCODHead

    def __init__(
        self,
        posterior_share: float = 0.4,
        smoothness_weight: float = 0.1,
        reconstruction_weight: float = 0.1,
        divergence_weight: float = 10.0,
        edge_weight: float = 10.0,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.posterior_share = posterior_share
        self.smoothness_weight = smoothness_weight
        self.reconstruction_weight = reconstruction_weight
        self.divergence_weight = divergence_weight
        self.edge_weight = edge_weight
        self._imagenet_sources = [each.pretrained for each in self._encoders()]

    def from_stage_one(self, weights: dict[str, Tensor]) -> dict[str, Tensor]:
        """Another model's weights become the guide's, and the rest starts afresh."""
        if any(key.startswith("backbone.prior.") for key in weights):
            return weights
        # A run that starts from a checkpoint has skipped the ImageNet weights.
        for encoder, source in zip(
            self._encoders(), self._imagenet_sources, strict=True
        ):
            encoder.pretrained = source
            encoder.init_weights()
        guide = "backbone.guide.model."
        own = {k: v for k, v in self.state_dict().items() if not k.startswith(guide)}
        return own | {guide + key: tensor for key, tensor in weights.items()}

    def _encoders(self) -> list[Any]:
        return [self.backbone.edge_net.encoder, self.backbone.encoder]

    def loss(self, inputs: Tensor, data_samples: SampleList) -> dict:
        if "gt_edge_map" not in data_samples[0]:
            raise InputError("UR-COD needs EdgeTarget in its training pipeline")
        labels = torch.stack([each.gt_sem_seg.data for each in data_samples])
        edges = torch.stack([each.gt_edge_map.data for each in data_samples])
        mask, edge = (labels == 1).float(), (edges == 1).float().expand_as(inputs)
        labelled = labels != self.decode_head.ignore_index

        stack, edge_logits = self.backbone.with_guesses(inputs)
        posterior = self.backbone.posterior(torch.cat([stack, mask], 1))
        prior = self.backbone.prior(stack)
        with_posterior, with_prior = (
            self._decoding_loss(self.backbone.encode(stack, latent), labels, edge)
            for latent in (posterior, prior)
        )
        entropy = F.binary_cross_entropy_with_logits(
            edge_logits, edge, reduction="none"
        )
        flooded = (labelled_mean(entropy, labelled) - _FLOOD).abs() + _FLOOD
        rise = self.divergence_weight * recipe_epoch(_EPOCHS) / _EPOCHS
        return dict(
            loss_posterior=self.posterior_share * with_posterior,
            loss_prior=(1 - self.posterior_share) * with_prior,
            loss_divergence=self.posterior_share * rise * _divergence(posterior, prior),
            loss_edge=self.edge_weight * flooded,
        )

    def _decoding_loss(self, pyramid: Any, labels: Tensor, edge: Tensor) -> Tensor:
        head, size = self.decode_head, labels.shape[2:]
        mask, labelled = (labels == 1).float(), labels != head.ignore_index
        logits = aligned_bilinear(head(pyramid).float(), size)
        rebuilt = aligned_bilinear(head.reconstruct(pyramid).float(), size).sigmoid()
        error = (rebuilt - torch.cat([mask.expand_as(edge), edge], 1)).square()
        per_frame = head.loss_decode(
            logits, labels[:, 0], ignore_index=head.ignore_index
        )
        roughness = _roughness(logits.sigmoid(), mask)
        return (
            len(labels) * per_frame  # the authors sum this term over the batch
            + self.smoothness_weight * labelled_mean(roughness, labelled)
            + self.reconstruction_weight * labelled_mean(error, labelled)
        )


def _roughness(probability: Tensor, mask: Tensor) -> Tensor:
    """A Charbonnier penalty on Sobel gradients, which fades at the mask's outline."""
    sobel = mask.new_tensor([[-1, 0, 1], [-2, 0, 2], [-1, 0, 1]])
    kernels = torch.stack([sobel, sobel.T])[:, None]
    found, true = (F.conv2d(x, kernels, padding=1).float() for x in (probability, mask))
    penalty = ((found * (-10 * true.abs()).exp()).square() + 1e-6).sqrt()
    return 10 * penalty.sum(1, keepdim=True)


def _divergence(posterior: Gaussian, prior: Gaussian) -> Tensor:
    # Here alone, the authors take the variance for the standard deviation.
    first, second = (Normal(mean, log.exp()) for mean, log in (posterior, prior))
    return kl_divergence(first, second).sum(1).mean()
