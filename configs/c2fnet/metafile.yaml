Collections:
  - Name: C2FNet
    Paper:
      Title: Context-aware Cross-level Fusion Network for Camouflaged Object Detection
      URL: https://arxiv.org/abs/2105.12555
    Code:
      URL: https://github.com/thograce/C2FNet
      Version: 712bae74f08a
    License: Research and education only
    README: configs/c2fnet/README.md
Models:
  - Name: c2fnet_res2net50_cod10k-camo
    In Collection: C2FNet
    Config: configs/c2fnet/c2fnet_res2net50_cod10k-camo.py
    Converted From:
      Weights: https://drive.google.com/file/d/1zG7FjmYwpSagjXG3yhLUA5sjlvEvQvJl
    Results:  # as published
      - Task: Camouflaged Object Detection
        Dataset: COD10K
        Metrics: {S: 0.813, Weighted F: 0.686, MAE: 0.036}
