"""Scores, protocols and reports. Only ``evaluation.metric`` imports torch."""

from mmvcod.evaluation.boxes import score_boxes
from mmvcod.evaluation.folders import score_folder
from mmvcod.evaluation.scorer import score_frame
from mmvcod.evaluation.scores import SCORE_KEYS, Scores

__all__ = ["SCORE_KEYS", "Scores", "score_boxes", "score_folder", "score_frame"]
