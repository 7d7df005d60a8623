Collections:
  - Name: ZoomNeXt
    Paper:
      Title: "ZoomNeXt: A Unified Collaborative Pyramid Network for Camouflaged Object Detection"
      URL: https://arxiv.org/abs/2310.20208
    Code:
      URL: https://github.com/lartpang/ZoomNeXt
      Version: e742cc33f353
    License: No licence is stated
    README: configs/zoomnext/README.md
Models:
  - Name: zoomnext_pvtv2-b2_cod10k
    In Collection: ZoomNeXt
    Config: configs/zoomnext/b2_cod10k.py
    Converted From:
      Weights: https://drive.google.com/drive/folders/1Hp3GIqossOrJYs3bRzJICujMKbZy4WxO
    Results:  # as published
      - Task: Camouflaged Object Detection
        Dataset: COD10K
        Metrics: {S: 0.887, Weighted F: 0.818, MAE: 0.019}
  - Name: zoomnext_pvtv2-b5_cod10k
    In Collection: ZoomNeXt
    Config: configs/zoomnext/b5_cod10k.py
    Converted From:
      Weights: https://drive.google.com/drive/folders/1Hp3GIqossOrJYs3bRzJICujMKbZy4WxO
    Results:  # as published
      - Task: Camouflaged Object Detection
        Dataset: COD10K
        Metrics: {S: 0.898, Weighted F: 0.827, MAE: 0.018}
  - Name: zoomnext_pvtv2-b5_moca-mask
    In Collection: ZoomNeXt
    Config: configs/zoomnext/b5_moca_mask.py
    Converted From:
      Weights: https://drive.google.com/drive/folders/1Hp3GIqossOrJYs3bRzJICujMKbZy4WxO
    Results:  # as published
      - Task: Video Camouflaged Object Detection
        Dataset: MoCA-Mask
        Metrics: {S: 0.734, Weighted F: 0.476, MAE: 0.010}
