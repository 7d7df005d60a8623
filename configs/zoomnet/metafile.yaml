Collections:
  - Name: ZoomNet
    Paper:
      Title: "Zoom In and Out: A Mixed-scale Triplet Network for Camouflaged Object Detection"
      URL: https://arxiv.org/abs/2203.02688
    Code:
      URL: https://github.com/lartpang/ZoomNet
      Version: 9c65e6ca8c5e
    License: MIT
    README: configs/zoomnet/README.md
Models:
  - Name: zoomnet_resnet50_cod10k-camo
    In Collection: ZoomNet
    Config: configs/zoomnet/zoomnet_resnet50_cod10k-camo.py
    Weights: https://github.com/lartpang/ZoomNet/releases/download/v0.0.1/cod_zoomnet_r50_bs8_e40_2022-03-04.pth
    Results:  # as published
      - Task: Camouflaged Object Detection
        Dataset: COD10K
        Metrics: {S: 0.838, Weighted F: 0.729, MAE: 0.029}
