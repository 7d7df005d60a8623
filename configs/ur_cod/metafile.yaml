Collections:
  - Name: UR-COD
    Paper:
      Title: Improving Camouflaged Object Detection with the Uncertainty of Pseudo-edge Labels
      URL: https://arxiv.org/abs/2110.15606
    Code:
      URL: https://github.com/nobukatsu-kajiura/UR-COD
      Version: 8911af2a5389
    License: None stated
    README: configs/ur_cod/README.md
Models:
  - Name: ur-cod_resnet50_cod10k-camo
    In Collection: UR-COD
    Config: configs/ur_cod/ur-cod_resnet50_cod10k-camo.py
    Converted From:
      Weights: https://drive.google.com/drive/folders/140Z5ugoAOFQw3vWDeIP_wL4XlWBE33rV
    Results:  # as published
      - Task: Camouflaged Object Detection
        Dataset: COD10K
        Metrics: {S: 0.816, Weighted F: 0.708, MAE: 0.033}
