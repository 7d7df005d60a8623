"""How the field writes each score, in our tables and in those that users bring."""

import re
from unicodedata import normalize

from mmvcod.data.table_formats import Symbol

SUCCESS_LEVELS = (0.5, 0.6, 0.7, 0.8, 0.9)
LOWER_IS_BETTER = ("mae", "flicker", "false_alarms", "misses")

_ALPHA, _BETA, _OMEGA = "\u03b1", "\u03b2", "\u03c9"
# For each key: Markdown, LaTeX, and other spellings in letters and digits.
_WRITTEN = {
    "sm": (f"S<sub>{_ALPHA}</sub>", r"$S_\alpha$", "s salpha smeasure"),
    "wfm": (
        f"F<sub>{_BETA}</sub><sup>{_OMEGA}</sup>",
        r"$F_\beta^\omega$",
        "wf fw fbetaw fwbeta fomegabeta weightedf wfmeasure",
    ),
    "mae": ("M", "$M$", "mathcalm"),
    "em_mean": ("E<sub>m</sub>", "$E_m$", "e ephi exi meane meanem emeasure"),
    "em_max": ("E<sub>max</sub>", r"$E_{\max}$", "maxe maxem"),
    "em_adp": ("E<sub>adp</sub>", r"$E_\mathrm{adp}$", "adpe adpem"),
    "fm_max": (f"F<sub>{_BETA}</sub>", r"$F_\beta$", "fm fmax maxf maxfm"),
    "fm_mean": ("F<sub>mean</sub>", r"$F_\mathrm{mean}$", "meanf meanfm"),
    "fm_adp": ("F<sub>adp</sub>", r"$F_\mathrm{adp}$", "adpf adpfm"),
    "dice_mean": ("mDice", "mDice", "mdic meandice"),
    "dice_max": ("maxDice", "maxDice", ""),
    "dice_bin": ("Dice<sub>0.5</sub>", "Dice$_{0.5}$", ""),
    "iou_mean": ("mIoU", "mIoU", "meaniou"),
    "iou_max": ("maxIoU", "maxIoU", ""),
    "iou_bin": ("IoU<sub>0.5</sub>", "IoU$_{0.5}$", ""),
    "flicker": ("Flicker", "Flicker", ""),
    "false_alarms": ("False alarms", "False alarms", ""),
    "misses": ("Misses", "Misses", ""),
    "box_iou": ("J", r"$\mathcal{J}$", ""),
    **{
        f"sr_{level}": (f"SR<sub>{level}</sub>", f"SR$_{{{level}}}$", "")
        for level in SUCCESS_LEVELS
    },
    "sr_mean": ("SR<sub>mean</sub>", r"SR$_\mathrm{mean}$", ""),
}
SYMBOLS = {
    key: Symbol(f"{markdown} ↓", rf"{latex}\,$\downarrow$")
    if key in LOWER_IS_BETTER
    else Symbol(f"{markdown} ↑", rf"{latex}\,$\uparrow$")
    for key, (markdown, latex, _) in _WRITTEN.items()
}


def _letters(heading: str) -> str:
    text = normalize("NFKC", heading).casefold()
    for letter, name in zip(
        (_ALPHA, _BETA, _OMEGA, "\u03c6", "\u03be"),
        ("alpha", "beta", "omega", "phi", "xi"),
        strict=True,
    ):
        text = text.replace(letter, name)
    return re.sub(r"</?su[bp]>|(up|down)arrow|[\W_]", "", text)


_KEYS = {
    _letters(spelling): key
    for key, (markdown, latex, others) in _WRITTEN.items()
    for spelling in (key, markdown, latex, *others.split())
}


def key_of(heading: str) -> str | None:
    """The score that a heading such as ``S_alpha``, ``MAE`` or ``mIoU`` stands for."""
    return _KEYS.get(_letters(heading))
