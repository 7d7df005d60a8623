Collections:
  - Name: CamoFormer
    Paper:
      Title: "CamoFormer: Masked Separable Attention for Camouflaged Object Detection"
      URL: https://arxiv.org/abs/2212.06570
    Code:
      URL: https://github.com/HVision-NKU/CamoFormer
      Version: 5f924a91a137
    License: Non-commercial use only
    README: configs/camoformer/README.md
Models:
  - Name: camoformer_pvtv2-b4_cod10k-camo
    In Collection: CamoFormer
    Config: configs/camoformer/camoformer_pvtv2-b4_cod10k-camo.py
    Converted From:
      Weights: https://github.com/HVision-NKU/CamoFormer
    Results:  # as published
      - Task: Camouflaged Object Detection
        Dataset: COD10K
        Metrics: {S: 0.869, Weighted F: 0.786, MAE: 0.023}
